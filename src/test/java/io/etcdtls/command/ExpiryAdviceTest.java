package io.etcdtls.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Finding;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.planner.RescuePlanner;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way in which certificates end has one command that works. Ends are given in days from now. */
class ExpiryAdviceTest {
    private final Instant now = Instant.now();

    private Pair ca(int end) {
        return new Issuer(Optional.empty(), now.plus(Duration.ofDays(end - 3650))).authority("ca");
    }

    /** It ends with its CA at the latest. */
    private Pair leaf(int end, Pair ca) {
        return new Issuer(Optional.empty(), now.plus(Duration.ofDays(end - 730)))
                .leaf(new Issuer.Subject("peer", "m", List.of()), ca);
    }

    /** Members that run and refuse us. */
    private Survey cluster(int size, String version, Pair leaf, Pair ca) {
        return TlsMembers.cluster(
                "c",
                Optional.empty(),
                IntStream.rangeClosed(1, size)
                        .mapToObj(n -> {
                            Node node = TlsMembers.secure(n, leaf, ca.chain());
                            StartCommand command = node.deployment().command().orElseThrow();
                            return new Node(
                                    node.location(),
                                    node.problem(),
                                    node.member(),
                                    node.files(),
                                    node.deployment(),
                                    MemoryHosts.host(
                                                    node.name(),
                                                    MemoryHosts.files(Map.of(
                                                            "/m.pem",
                                                            Certificate.pem(leaf.chain()),
                                                            "/m-key.pem",
                                                            leaf.key()
                                                                    .key()
                                                                    .orElseThrow()
                                                                    .pem(),
                                                            "/ca.pem",
                                                            Certificate.pem(ca.chain()))),
                                                    Optional.of(command),
                                                    now)
                                            .runtime(),
                                    Version.find(version),
                                    Health.unknown("bad certificate"),
                                    node.facts());
                        })
                        .toArray(Node[]::new));
    }

    @ParameterizedTest
    @CsvSource({
        "20, 900, This certificate expires, rotate -f PLAN\"",
        "10, 20,  Its CA,                   rotate -f PLAN --new-ca",
        "-1, 900, This certificate expired, rescue -f PLAN\"",
        "-9, -1,  expired,                  rescue -f PLAN --new-ca"
    })
    void aFindingSaysWhatEndsAndNamesItsCommand(int leafEnd, int caEnd, String message, String command) {
        Pair ca = ca(caEnd);
        List<Certificate> chain = leaf(leafEnd, ca).chain();
        Verifier verifier = new Verifier(ca.chain(), now, GoRelease.NEWEST);

        List<Defect> defects =
                verifier.endsSoon("", chain).map(List::of).orElseGet(() -> verifier.judge("", chain, Set.of()));

        assertThat(defects).isNotEmpty().allSatisfy(defect -> {
            assertThat(defect.message()).contains(message);
            assertThat(defect.remedy()).contains(command);
        });
    }

    @ParameterizedTest
    @CsvSource({"10, 900, false", "10, 200, false", "10, 20, true", "200, 200, true"})
    void aRenewalIsRefusedWhenItIsTheCaThatEnds(int leafEnd, int caEnd, boolean refused, @TempDir Path folder) {
        Pair ca = ca(caEnd);
        Survey survey = cluster(1, "3.5.16", leaf(leafEnd, ca), ca);
        Plan plan = PlanReader.parse(
                folder.resolve("plan.yaml"), "version: 1\ncluster-id: \"1\"\nmembers: [{name: a, host: a}]\n");

        List<Finding> findings = new EndDates(plan, survey)
                .inVain(TlsMembers.offering(survey, leaf(730, ca), ca.chain()), now)
                .findings();

        assertThat(findings)
                .hasSize(refused ? 1 : 0)
                .allMatch(finding -> finding.remedy().contains("--new-ca"));
    }

    @ParameterizedTest
    @CsvSource({
        "3, 3.5.16, 900, SWAP,        false",
        "3, 3.1.20, 900, ALL_AT_ONCE, true",
        "3, 3.5.16, -1,  ALL_AT_ONCE, true",
        "2, 3.1.20, 900, ALL_AT_ONCE, false"
    })
    void aRescueRestartsRunningMembersOnlyWhereItMust(
            int size, String version, int caEnd, RescuePlanner.Order order, boolean needsFlag) {
        Pair ca = ca(caEnd);
        Pair next = caEnd < 0 ? ca(900) : ca;
        Survey survey = cluster(size, version, leaf(-2, ca), ca);

        assertThat(RescuePlanner.order(
                        survey,
                        TlsMembers.asObserved(survey)
                                .replacing(survey, TlsMembers.offering(survey, leaf(730, next), next.chain()))))
                .isEqualTo(order);
        assertThat(Rescue.needsDowntime(survey)).isEqualTo(needsFlag);
    }

    @Test
    void theRescueThatIsLeftForAnAbsentHostQuotesItsFolder() {
        Pair ca = ca(900);
        Plan plan = PlanReader.parse(
                Path.of("my etcd/plan.yaml"), "version: 1\ncluster-id: \"1\"\nmembers: [{name: a, host: a}]\n");

        assertThat(new RescueAdvice(plan, plan.certificates(), false, true)
                        .allButTheAbsent(cluster(1, "3.5.16", leaf(700, ca), ca)))
                .endsWith("--certs 'my etcd/pki'");
    }

    @Test
    void aBriefLifetimeIsLengthenedExceptByTheTimerAndNeverInheritedFromAnEndingCa() {
        Pair ending = ca(20);
        Pair lasting = ca(3000);
        Optional<Certificate> brief = leaf(730, ending).leaf();
        Issuer.Subject like = new Issuer.Subject("peer", "m", List.of(), brief, false);

        assertThat(List.of(
                        Issuer.renewing(now),
                        Issuer.renewingToLast(now, List.of()),
                        Issuer.renewingToLast(now, ending.chain())))
                .map(issuer -> Duration.between(
                                now.minusSeconds(60),
                                issuer.leaf(like, lasting).chain().get(0).notAfter())
                        .toDays())
                .containsExactly(20L, 90L, 730L);
    }
}
