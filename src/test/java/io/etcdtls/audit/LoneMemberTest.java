package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoneMemberTest {
    private static final String CLIENTS_ONLY =
            "ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379\nETCD_ADVERTISE_CLIENT_URLS=http://192.0.2.1:2379\n";

    @Test
    void theDefaultPeerListenerMattersOnlyWithPeers(@TempDir Path root) {
        HostCopy host = new HostCopy(root);

        assertThat(host.debian(CLIENTS_ONLY).places(FindingId.LISTEN_LOOPBACK)).isEmpty();
        assertThat(host.debian(CLIENTS_ONLY + "ETCD_INITIAL_CLUSTER=a=http://192.0.2.1:2380,b=http://192.0.2.2:2380\n")
                        .verdicts())
                .contains("error listen-loopback");
    }
}
