package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class MemberFolderTest {
    private static final String PLAIN = "/etc/etcdtls/a";

    private static String folder(String line, Map<String, String> others) {
        Map<String, String> files = new HashMap<>(others);
        files.put("/etc/systemd/system/etcd.service", "[Service]\nExecStart=/bin/etcd --name a\n" + line + "\n");
        return MemoryHosts.host("a", MemoryHosts.files(files), Optional.empty(), Instant.now())
                .folder("")
                .path();
    }

    private static String peers(String address) {
        return "Environment=ETCD_LISTEN_PEER_URLS=http://" + address;
    }

    @Test
    void twoClustersNeverChooseOneFolder() {
        Map<String, String> taken = Map.of(PLAIN + "/peer.pem", "");

        assertThat(folder(peers("192.0.2.1:2380"), Map.of())).isEqualTo(PLAIN);
        assertThat(folder(peers("192.0.2.1:2480"), Map.of())).startsWith(PLAIN + "-");
        assertThat(folder(peers("192.0.2.2:2380"), taken))
                .startsWith(PLAIN + "-")
                .isNotEqualTo(folder(peers("192.0.2.3:2380"), taken));
    }

    @Test
    void aMemberKeepsTheFolderThatItUses() {
        for (String used : new String[] {PLAIN, PLAIN + "-0123abcd"}) {
            String port = peers("192.0.2.1:2480") + "\n";
            assertThat(folder(port + "EnvironmentFile=" + used + "/etcdtls.env", Map.of(used + "/etcdtls.env", "")))
                    .isEqualTo(used);
            assertThat(folder(
                            port + "Environment=ETCD_CERT_FILE=" + used + "/server.pem",
                            Map.of(used + "/server.pem", "")))
                    .isEqualTo(used);
        }
    }

    @Test
    void borrowingAnothersCertificateDoesNotMakeTheFolderOnesOwn() {
        assertThat(folder(
                        "Environment=ETCD_CERT_FILE=" + PLAIN + "/server.pem",
                        Map.of(PLAIN + "/server.pem", "", PLAIN + "/etcdtls.env", "")))
                .startsWith(PLAIN + "-");
    }
}
