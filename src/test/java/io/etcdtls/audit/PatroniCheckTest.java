package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Version;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.OfflineSurvey;
import io.etcdtls.survey.Patroni;
import io.etcdtls.survey.Stops;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatroniCheckTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({
        "3.3.27,false",
        "3.4.31,false",
        "3.4.32,true",
        "3.5.2,false",
        "3.5.13,false",
        "3.5.14,true",
        "3.6.0,true",
        "unknown,false"
    })
    void onlyAReleaseThatSurvivesItIsKilled(String version, boolean killed) {
        assertThat(Stops.of(survey(version, List.of("shop")), Stop.AUTO).killed())
                .hasSize(killed ? 3 : 0);
    }

    @ParameterizedTest
    @CsvSource({
        "ExecStop=/bin/kill $MAINPID,ExecStop=",
        "KillMode=process,KillMode=",
        "KillMode=none,KillMode=",
        "Environment=ETCD_UNSAFE_NO_FSYNC=true,unsafe-no-fsync",
        "RootImage=/etcd.raw,runs directly"
    })
    void aMemberThatCannotBeKilledNeedsThePause(String line, String reason) {
        new HostCopy(root.resolve("b")).service("/etc/systemd/system/etcd.service.d/own.conf", line);
        Survey survey = survey("3.5.16", List.of("shop"));

        assertThat(Stops.of(survey, Stop.AUTO).killed()).containsExactly("a", "c");
        assertThat(findings(survey)).singleElement().satisfies(finding -> {
            assertThat(finding.severity()).isEqualTo(Finding.Severity.WARNING);
            assertThat(finding.message()).contains("b: ", reason);
            assertThat(finding.remedy()).contains("patronictl pause");
        });
    }

    @Test
    void thePlanDecidesOverWhatIsSeen() {
        Survey without = survey("3.5.16", List.of());
        Survey with = survey("3.5.16", List.of("shop"));

        assertThat(findings(without)).isEmpty();
        assertThat(HostCopy.verdicts(findings(with))).containsExactly("info patroni-pause");
        assertThat(Stops.of(without, Stop.AUTO).killed()).isEmpty();
        assertThat(Stops.of(without, Stop.KILL).killed()).containsExactly("a", "b", "c");
        assertThat(Stops.of(with, Stop.GRACEFUL).killed()).isEmpty();
        assertThat(Stops.of(with, Stop.GRACEFUL).describeObstacles())
                .isEqualTo("a, b, c: the plan says \"stop: graceful\"");
    }

    @Test
    void onlyAutoCutsAGracefulStopShort() {
        Survey unsafeToKill = survey("3.5.2", List.of("shop"));

        assertThat(Stops.of(unsafeToKill, Stop.AUTO).of("a")).isEqualTo(Stop.AUTO);
        assertThat(Stops.of(unsafeToKill, Stop.KILL).of("a")).isEqualTo(Stop.GRACEFUL);
        assertThat(Stops.of(unsafeToKill, Stop.GRACEFUL).of("a")).isEqualTo(Stop.GRACEFUL);
    }

    @Test
    void keysThatCannotBeReadAreReportedAndNobodyIsKilled() {
        Survey survey =
                survey("3.5.16", new Patroni(List.of(), Optional.of("permission denied")), List.of("a", "b", "c"));

        assertThat(Stops.of(survey, Stop.AUTO).killed()).isEmpty();
        assertThat(HostCopy.verdicts(findings(survey))).containsExactly("warning patroni-pause");
        assertThat(findings(survey).get(0).message()).contains("permission denied");
    }

    @Test
    void nobodyIsKilledWhereARestartCostsQuorumAnyway() {
        assertThat(Stops.of(survey("3.5.16", List.of("shop"), List.of("a")), Stop.AUTO)
                        .killed())
                .isEmpty();
        assertThat(Stops.of(survey("3.5.16", List.of("shop"), List.of("a", "b")), Stop.AUTO)
                        .killed())
                .isEmpty();
    }

    @Test
    void twoVotersNeedThePause() {
        assertThat(HostCopy.verdicts(findings(survey("3.5.16", List.of("shop"), List.of("a", "b")))))
                .containsExactly("warning patroni-pause");
    }

    private Survey survey(String version, List<String> scopes) {
        return survey(version, scopes, List.of("a", "b", "c"));
    }

    private Survey survey(String version, List<String> scopes, List<String> names) {
        return survey(version, new Patroni(scopes, Optional.empty()), names);
    }

    private Survey survey(String version, Patroni patroni, List<String> names) {
        names.forEach(name -> new HostCopy(root.resolve(name)).debian("ETCD_NAME=" + name + "\n"));
        List<Node> nodes = OfflineSurvey.of(names.stream().map(root::resolve).toList(), Version.find(version))
                .nodes();
        return new Survey(
                true, nodes, Optional.empty(), List.of(), List.of(), patroni, Optional.empty(), Optional.empty());
    }

    private static List<Finding> findings(Survey survey) {
        List<Finding> findings = new ArrayList<>();
        new PatroniCheck().run(Outlook.of(survey), new Report("", findings::add));
        return findings;
    }
}
