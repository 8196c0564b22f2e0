package io.etcdtls.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.audit.Judge;
import io.etcdtls.audit.Outlook;
import io.etcdtls.certificates.NameReissue;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.MemoryStore;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Wanted;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressingTest {
    private static final Addressing MOVED = new Addressing(List.of(), Map.of("m2", "192.0.2.22"));
    private static final Addressing NAMED = new Addressing(List.of("etcd.example.test"), Map.of());

    private MemoryCluster cluster = new MemoryCluster(3, "3.5.16", "http");

    private Schedule run(Wanted wanted) {
        Schedule schedule = Planner.plan(cluster.survey(), wanted);
        schedule.steps().forEach(step -> cluster.apply(schedule, step, true));
        return schedule;
    }

    /** The folder is a copy, since MemoryCluster's are shared between tests. */
    private Wanted want(Addressing planned, String source) {
        CertificateFolder original = MemoryCluster.folder(source);
        CertificateFolder folder = new CertificateFolder(place, Map.of(), new MemoryStore());
        Pair authority = original.authority(Side.CLIENT);
        folder.store().write(place.resolve("ca.pem"), Certificate.pem(authority.chain()), false);
        authority.key().key().ifPresent(key -> folder.store().write(place.resolve("ca-key.pem"), key.pem(), true));
        Survey survey = cluster.survey();
        Wanted asked = cluster.want("migrate close").addressed(survey.nodes(), planned);
        return new NameReissue(survey, new Plan.Certificates(folder, true, false), asked)
                .issue(MemoryCluster.NOW, false)
                .wanted();
    }

    @TempDir
    Path place;

    private Certificate leaf(String member, Side side) {
        return cluster.survey()
                .node(member)
                .orElseThrow()
                .runtime()
                .credentials(side)
                .chain()
                .get(0);
    }

    @Test
    void aNameIsSwappedInOnceAndOutlastsItsPlaceInThePlan() {
        run(cluster.want("migrate close"));

        Schedule schedule = run(want(NAMED, "first"));

        assertThat(schedule.steps()).hasSize(3).noneMatch(Step::restart);
        assertThat(leaf("m2", Side.CLIENT).names()).contains("etcd.example.test", "192.0.2.2");
        assertThat(run(want(NAMED, "first")).steps()).isEmpty();
        assertThat(run(want(Addressing.NONE, "first")).steps()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"first-keyless", "second"})
    void withoutTheKeyOfItsOwnCaACertificateStaysAndIsReported(String folder) {
        run(cluster.want("migrate close"));

        Wanted wanted = want(NAMED, folder);

        assertThat(wanted.changed()).isEmpty();
        assertThat(Audit.of(new Outlook(cluster.survey(), Optional.of(wanted)), Set.of())
                        .findings())
                .anyMatch(finding -> finding.error()
                        && finding.id() == FindingId.CERT_SAN
                        && finding.message().contains("lacks DNS:etcd.example.test"));
    }

    @Test
    void kubeadmsKeySignsTheServersPairAlone() {
        cluster = new MemoryCluster(3, "3.5.16", "kubeadm");
        Certificate peer = leaf("m2", Side.PEER);

        assertThat(run(want(NAMED, "first-keyless")).restarts()).isZero();

        assertThat(leaf("m2", Side.CLIENT).isFor("etcd.example.test")).isTrue();
        assertThat(leaf("m2", Side.PEER)).isEqualTo(peer);
    }

    @Test
    void aMoveIsOneRestartOfOneMemberAndLosesOnlyItsOldAddress() {
        run(cluster.want("migrate close"));
        Wanted wanted = want(MOVED, "first");

        List<Step> steps = run(wanted).steps();

        assertThat(steps).extracting(Step::title).containsExactly("move to 192.0.2.22");
        assertThat(Url.join(steps.get(0).after().peerUrls())).isEqualTo("https://192.0.2.22:2380");
        assertThat(steps.get(0).after().settings())
                .containsEntry("listen-client-urls", "https://192.0.2.22:2379")
                .containsEntry("initial-cluster", "m2=https://192.0.2.22:2380");
        assertThat(leaf("m2", Side.PEER).names()).contains("192.0.2.2", "192.0.2.22");
        assertThat(wanted.impact().lost()).extracting(Caller::kind).containsExactly(Caller.Kind.AT_THE_OLD_ADDRESS);
        assertThat(run(want(MOVED, "first")).steps()).isEmpty();
    }

    @Test
    void inAFirstMigrationTheMoveComesFirstAndCostsNoRestart() {
        Schedule schedule = run(want(MOVED, "first"));

        assertThat(schedule.steps().get(0).title()).startsWith("move to 192.0.2.22, trust");
        assertThat(schedule.restarts()).isEqualTo(5);
        assertThat(leaf("m2", Side.PEER).isFor("192.0.2.22")).isTrue();
    }

    @Test
    void anotherMembersAddressIsRefused() {
        Wanted wanted = want(new Addressing(List.of(), Map.of("m2", "192.0.2.3")), "first");

        assertThat(Audit.of(new Outlook(cluster.survey(), Optional.of(wanted)), Set.of())
                        .findings())
                .anyMatch(finding -> finding.error()
                        && finding.id() == FindingId.MEMBER_ADDRESS
                        && finding.message().contains("an address of m3"));
    }

    @Test
    void aMoveExcusesOnlyWhatItCuresAndOnlyOfItsOwnMember() {
        Survey survey = cluster.survey();
        Audit audit = new Audit(Stream.of(FindingId.QUORUM, FindingId.DISK_SPACE)
                .flatMap(id -> Stream.of("m2", "m3")
                        .map(member -> new Finding(id, Finding.Severity.ERROR, member, member, "", "")))
                .toList());

        Audit judged = Judge.of(survey, want(MOVED, "first"), Optional.empty(), Cure.NONE)
                .excusing(audit);

        assertThat(judged.findings())
                .filteredOn(finding -> !finding.error())
                .extracting(finding -> finding.id().id() + " " + finding.member())
                .containsExactly("quorum m2");
    }
}
