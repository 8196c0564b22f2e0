package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What stops etcd from starting. The rows for 3.6 and 3.7 follow their source, and no binary. */
class StartupCheckTest {
    private HostCopy host;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        host = new HostCopy(root);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3.5.16 | ETCD_LISTEN_PEER_URLS=http://a.example.test:2380 | error url-invalid
            3.1.20 | ETCD_LISTEN_PEER_URLS=http://a.example.test:2380 |
            3.5.16 | ETCD_LISTEN_METRICS_URLS=http://a.example.test:2381 | error url-invalid
            3.5.16 | ETCD_LISTEN_METRICS_URLS=http://localhost:2381 |
            3.5.16 | ETCD_LISTEN_METRICS_URLS=http://192.0.2.1:2379 | error url-invalid
            3.5.16 | ETCD_LISTEN_METRICS_URLS=http://[::]:2380 | error url-invalid
            3.5.16 | ETCD_LISTEN_METRICS_URLS=http://127.0.0.1:2379 |
            3.5.16 | ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379,http://127.0.0.1:2379 | error url-invalid
            3.5.16 | ETCD_LISTEN_METRICS_URLS=http://localhost:2381,http://127.0.0.1:2381 | error url-invalid
            3.5.16 | ETCD_TLS_MIN_VERSION=TLS1.3 |
            3.5.16 | ETCD_TLS_MIN_VERSION=TLS1.3;ETCD_CIPHER_SUITES=TLS_AES_128_GCM_SHA256 | error cipher-suites
            3.5.16 | ETCD_TLS_MAX_VERSION=TLS1.3;ETCD_CIPHER_SUITES=TLS_AES_128_GCM_SHA256 |
            3.5.7  | ETCD_TLS_MIN_VERSION=TLS1.3;ETCD_CIPHER_SUITES=TLS_AES_128_GCM_SHA256 | warning config-ignored
            3.5.16 | ETCD_INITIAL_CLUSTER=a=http://192.0.2.1:2380 |
            3.5.16 | ETCD_SNAPSHOT_COUNT= |
            3.5.16 | ETCD_SNAPSHOT_COUNT=;DAEMON_ARGS=--snapshot-count=5 | error config-conflict
            3.2.21 | ETCD_SNAPSHOT_COUNT=;DAEMON_ARGS=--snapshot-count=5 |
            """)
    void listenersSuitesAndVariables(String version, String lines, String verdict) {
        host.debian(HostCopy.PLAIN + lines.replace(';', '\n') + "\n");
        assertGives(host.audit(version), verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3.5.16 | --max-learners=2 | config-malformed | upgrade to 3.6
            3.6.0  | --max-learners=2 --log-format=console | |
            3.5.16 | --corrupt-check-time=1h | config-malformed | Use experimental-corrupt-check-time
            3.6.0  | --experimental-corrupt-check-time=1h | |
            3.6.0  | --experimental-corrupt-check-time=1h --corrupt-check-time=1h | config-conflict | Keep only corrupt-check-time
            3.7.0  | --experimental-corrupt-check-time=1h | config-removed | Use corrupt-check-time
            3.7.0  | --corrupt-check-time=1h | |
            3.7.0  | --compact-hash-check-time=0s | config-malformed | Give it a time
            3.6.0  | --proxy=off | config-removed | Remove it
            3.6.0  | --discovery-fallback=proxy | config-removed | Remove it
            3.7.0  | --discovery-proxy=http://192.0.2.9 | config-removed | Remove it
            3.6.0  | --discovery-proxy=http://192.0.2.9 --discovery-user=a | config-malformed | Remove discovery-proxy
            3.6.0  | --discovery-token=t | config-malformed | Set both
            3.6.0  | --discovery-token=t --discovery-endpoints=192.0.2.9:2379 | |
            3.7.1  | --discovery-token=t --discovery-endpoints=192.0.2.9:2379, | config-malformed | comma
            3.5.16 | --v2-deprecation=not-yet --auto-compaction-mode= | |
            3.6.0  | --v2-deprecation=not-yet | config-malformed | write-only
            3.6.0  | --auto-compaction-mode= | config-malformed | periodic or revision
            3.5.16 | --feature-gates=InitialCorruptCheck=true | config-malformed | upgrade to 3.6
            3.6.0  | --feature-gates=InitialCorruptCheck=true,AllBeta=0 | |
            3.6.0  | --feature-gates=InitialCorruptCheck | config-malformed | InitialCorruptCheck=true
            3.6.0  | --feature-gates=InitialCorruptCheck=true --experimental-initial-corrupt-check | config-conflict | only the gate
            3.7.0  | --experimental-initial-corrupt-check | config-removed | feature-gates=InitialCorruptCheck=true
            3.6.0  | --feature-gates=PriorityRequest=true | config-malformed | correct its name
            3.7.0  | --feature-gates=PriorityRequest=true | |
            3.7.0  | --feature-gates=LeaseCheckpointPersist=true | config-malformed | Turn both on
            3.7.0  | --feature-gates=AllAlpha=true | |
            3.7.0  | --feature-gates=AllAlpha=true,LeaseCheckpoint=false | config-malformed | Turn both on
            3.6.0  | --feature-gates=LeaseCheckpointPersist=true --experimental-enable-lease-checkpoint | config-conflict | only the gate
            3.5.0  | --tls-min-version=TLS1.3 | config-malformed | upgrade to 3.5.8
            3.5    | --tls-min-version=TLS1.3 | |
            3.5    | --log-format=json | config-malformed | upgrade to 3.6
            """)
    void eachReleaseHasItsOwnFlags(String version, String flags, String error, String remedy) {
        List<Finding> findings = withFlags(flags).audit(version);
        assertGives(findings, error == null ? null : "error " + error);
        assertThat(findings)
                .filteredOn(Finding::error)
                .allSatisfy(finding -> assertThat(finding.remedy()).contains(remedy));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --no-such-flag=1 | error config-malformed
            --election-timeout=1s | error config-malformed
            --max-learners=2 | warning config-malformed
            --ca-file= | warning config-removed
            --enable-v2 |
            """)
    void withNoVersionOnlyWhatEveryReleaseRefusesIsAnError(String flags, String verdict) {
        assertGives(withFlags(flags).audit(""), verdict);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a=https://192.0.2.1:2380",
                "a=http://192.0.2.9:2380",
                "a=http://192.0.2.1:2390",
                "b=http://192.0.2.1:2380"
            })
    void aWrongInitialClusterStopsOnlyAMemberWithNoData(String cluster) throws IOException {
        host.debian(HostCopy.PLAIN + "ETCD_DATA_DIR=/data\nETCD_INITIAL_CLUSTER=" + cluster + "\n");
        assertGives(host.audit(), "warning url-scheme");

        Files.createDirectory(host.local("/data"));
        assertGives(host.audit(), "error url-scheme");

        Files.createDirectory(host.local("/data/member"));
        assertGives(host.audit(), "warning url-scheme");
    }

    @ParameterizedTest
    @CsvSource({"3.4.18, 2e6, error config-malformed", "3.4.18, 2e+6,", "3.4.19, 2e6,"})
    void anOldYamlParserWantsASignInAnExponent(String version, String number, String verdict) {
        host.service(HostCopy.UNIT, "ExecStart=/usr/bin/etcd --config-file /etc/etcd.yml")
                .put("/etc/etcd.yml", "max-wals: " + number);
        assertThat(HostCopy.verdicts(host.audit(version)))
                .filteredOn(found -> found.contains("config-"))
                .isEqualTo(Stream.ofNullable(verdict).toList());
    }

    private HostCopy withFlags(String flags) {
        return host.debian(HostCopy.PLAIN + "DAEMON_ARGS=" + flags + "\n");
    }

    private static void assertGives(List<Finding> findings, String verdict) {
        assertThat(HostCopy.verdicts(findings))
                .as(findings.toString())
                .filteredOn(found -> !found.matches("warning (plaintext-open|discovery-url)"))
                .isEqualTo(Stream.ofNullable(verdict).toList());
    }
}
