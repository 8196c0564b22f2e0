package io.etcdtls.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.survey.OfflineSurvey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Wanted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A plan's settings, through the planner and the audit. */
class PlannedSettingsTest {
    private static final String GCM = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";

    private static Wanted setting(Wanted wanted, MemoryCluster cluster, String settings) {
        return wanted.setting(
                cluster.survey().nodes(),
                PlanReader.parse(
                                Path.of("plan.yaml"),
                                "version: 1\ncluster-id: '1'\nmembers: [{name: m1, host: m1}]\nsettings: {"
                                        + settings.replace("GCM", GCM) + "}")
                        .settings());
    }

    private static Wanted setting(MemoryCluster cluster, String settings) {
        return setting(TlsMembers.asObserved(cluster.survey()), cluster, settings);
    }

    private static long run(MemoryCluster cluster, Wanted wanted) {
        Schedule schedule = Planner.plan(cluster.survey(), wanted);
        schedule.steps().forEach(step -> cluster.apply(schedule, step, true));
        return schedule.restarts();
    }

    private static List<String> errors(MemoryCluster cluster, Wanted wanted) {
        return Audit.of(new Outlook(cluster.survey(), Optional.of(wanted)), Set.of())
                .only(Finding::error)
                .findings()
                .stream()
                .map(finding -> finding.id().id() + " " + finding.message())
                .toList();
    }

    private static MemoryCluster migrated(String version) {
        MemoryCluster cluster = new MemoryCluster(3, version, "http");
        run(cluster, cluster.want("migrate close"));
        return cluster;
    }

    @Test
    void aFirstMigrationTakesThemWithNoMoreRestartsAndARevertKeepsOnlyTheMetrics() {
        MemoryCluster cluster = new MemoryCluster(3, "3.5.16", "http");
        String settings =
                "tls-min-version: TLS1.3, peer-cert-allowed-cn: [m1, m2, m3], listen-metrics-urls: 'https://{address}:2381'";
        List<String> without = errors(cluster, cluster.want("migrate close"));
        Wanted wanted = setting(cluster.want("migrate close"), cluster, settings);

        assertThat(errors(cluster, wanted)).isSubsetOf(without);
        assertThat(run(cluster, wanted)).isEqualTo(5);
        assertThat(run(cluster, setting(cluster, settings))).isZero();
        assertThat(run(cluster, cluster.want("revert"))).isEqualTo(5);
        assertThat(MemberTls.of(cluster.survey().nodes().get(1)).policy().settings())
                .isEqualTo(Map.of("listen-metrics-urls", "http://192.0.2.2:2381"));
    }

    @Test
    void versionsThatDoNotOverlapGoThroughAStateWithBothAndWhatIsNotNamedStays() {
        MemoryCluster cluster = migrated("3.5.16");

        assertThat(run(cluster, setting(cluster, "tls-max-version: TLS1.2, cipher-suites: [GCM], metrics: extensive")))
                .isEqualTo(3);
        assertThat(run(cluster, setting(cluster, "tls-min-version: TLS1.3, tls-max-version: '', cipher-suites: []")))
                .isEqualTo(5);
        assertThat(MemberTls.of(cluster.survey().nodes().get(0)).policy().settings())
                .isEqualTo(Map.of("tls-min-version", "TLS1.3", "metrics", "extensive"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            3.5.16 | cipher-suites: [TLS_MADE_UP]                        | no cipher suite
            3.5.16 | tls-min-version: TLS1.3, cipher-suites: GCM         | beside a tls-min-version
            3.5.16 | tls-min-version: TLS1.1                             | will not start
            3.5.16 | peer-cert-allowed-cn: [m1, m2]                      | admits only m1 or m2
            3.5.16 | client-cert-allowed-hostname: app                   | the server's own certificate
            3.5.16 | client-cert-allowed-cn: app                         | has no client-cert-allowed-cn
            3.5.16 | listen-metrics-urls: 'http://{address}:2379'        | is in use
            3.5.16 | listen-metrics-urls: 'http://192.0.2.1:2381'        | an address of this host
            3.5.7  | tls-min-version: TLS1.3                             | has no tls-min-version
            3.5.14 | peer-cert-allowed-cn: [m1, m2, m3]                  | as one name
            """)
    void whatWouldNotWorkOnThisReleaseIsAnError(String version, String settings, String cause) {
        MemoryCluster cluster = migrated(version);

        assertThat(errors(cluster, setting(cluster, ""))).noneMatch(error -> error.contains(cause));
        assertThat(errors(cluster, setting(cluster, settings))).anyMatch(error -> error.contains(cause));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            data-dir: /tmp                            | not one of the TLS and metrics settings
            tls-min-versoin: TLS1.3                   | is unknown here
            tls-min-version:                          | takes a value
            peer-cert-allowed-cn: '$(id)'             | has a character
            listen-metrics-urls: 'http://a:1/metrics' | not a URL to listen on
            """)
    void thePlanTakesNothingElse(String settings, String cause) {
        assertThatThrownBy(() -> setting(new MemoryCluster(1, "3.5.16", "http"), settings))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aConfigFileGetsListsInTheirSections(@TempDir Path root) throws IOException, NotInControl {
        Files.createDirectories(root.resolve("etc/systemd/system"));
        Files.writeString(
                root.resolve("etc/systemd/system/etcd.service"),
                "[Service]\nExecStart=/usr/bin/etcd --config-file /etc/etcd.yml\n");
        Files.writeString(root.resolve("etc/etcd.yml"), "name: a\ncipher-suites:\n- OLD\n- OLDER\ndata-dir: /data\n");
        Editor editor = OfflineSurvey.of(List.of(root), Version.find("3.5.16"))
                .nodes()
                .get(0)
                .editor("");

        Editor.Edit edit = editor.set(Map.of("cipher-suites", "", "peer-cert-allowed-cn", "a,b"));

        assertThat(edit.written().get("/etc/etcd.yml").text())
                .containsPattern("cipher-suites:\\s+\\[]\n")
                .contains("peer-transport-security:\n  allowed-cn: [");
        assertThat(edit.after().deployment().settings().value("peer-cert-allowed-cn"))
                .isEqualTo("a,b");
    }
}
