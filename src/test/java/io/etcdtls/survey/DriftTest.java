package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.host.HostFiles;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DriftTest {
    private static final String SOUND = """
            ETCD_NAME=m1
            ETCD_LISTEN_PEER_URLS=https://192.0.2.1:2380
            ETCD_LISTEN_CLIENT_URLS=https://192.0.2.1:2379
            ETCD_PEER_CERT_FILE=/pki/peer.pem
            ETCD_CERT_FILE=/pki/server.pem
            ETCD_CLIENT_CERT_AUTH=true
            """;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ETCD_LISTEN_PEER_URLS=http://192.0.2.1:2380|be cut off from its peers|listen-peer-urls",
                "ETCD_LISTEN_CLIENT_URLS=http://192.0.2.1:2379|serve its clients plaintext only|listen-client-urls",
                "ETCD_LISTEN_CLIENT_URLS=https://192.0.2.1:2379,http://127.0.0.1:2379|open plaintext on its client port|listen-client-urls",
                "ETCD_PEER_CERT_FILE=|have no certificate on its peer port|peer-cert-file",
                "ETCD_CLIENT_CERT_AUTH=false|let anybody in on its client port|client-cert-auth"
            })
    void anEditThatLosesTlsIsNamedByWhatItWouldDo(String edit, String effect, String key) {
        Node node = edited(edit + "\nETCD_SNAPSHOT_COUNT=7");

        Drift drift = Drift.of(node).orElseThrow();

        assertThat(drift.effects()).containsExactly(effect);
        assertThat(drift.running()).isEqualTo(Map.of(key, node.settings().value(key)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ETCD_SNAPSHOT_COUNT=7",
                "ETCD_CERT_FILE=/pki/other.pem",
                "ETCD_LISTEN_CLIENT_URLS=https://0.0.0.0:2379"
            })
    void anyOtherEditIsTheOperatorsToApply(String edit) {
        assertThat(Drift.of(edited(edit))).isEmpty();
    }

    private static Node edited(String edit) {
        return MemoryHosts.host(
                "m1",
                files(SOUND + edit + "\n"),
                MemoryHosts.deployment(files(SOUND)).command(),
                Instant.EPOCH);
    }

    private static HostFiles files(String settings) {
        return MemoryHosts.files(Map.of(
                "/usr/lib/systemd/system/etcd.service",
                "[Service]\nEnvironmentFile=/etc/default/etcd\nExecStart=/usr/bin/etcd\n",
                "/etc/default/etcd",
                settings));
    }
}
