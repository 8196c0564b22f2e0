package io.etcdtls.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.host.Output;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EtcdProcessTest {
    private static final String ID = "0123456789abcdef".repeat(4);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/docker/%s",
                "/system.slice/docker-%s.scope",
                "/machine.slice/libpod-%s.scope/container",
                "/system.slice/etcd.service/libpod-payload-%s",
                "/kubepods/burstable/pod3c1d0e4f5a6b7c8d9e0f1a2b3c4d5e6f/%s",
                "/kubepods.slice/kubepods-pod3c1d.slice/cri-containerd-%s.scope"
            })
    void knowsItsContainerByItsControlGroup(String group) {
        EtcdProcess process = listed("own", group.formatted(ID));

        assertThat(process.containerId()).isEqualTo(ID);
        assertThat(process.ownNetwork()).isTrue();
    }

    @Test
    void aServiceIsInNoContainer() {
        EtcdProcess process = listed("host", "/system.slice/etcd.service");

        assertThat(process.containerId()).isEmpty();
        assertThat(process.ownNetwork()).isFalse();
    }

    private static EtcdProcess listed(String network, String group) {
        String row =
                String.join(" ", "process 7 1 0:0 own ", encoded("/"), encoded("etcd\0"), "", network, encoded(group));
        return EtcdProcess.parse(new Output(0, row + "\n", "")).get(0);
    }

    private static String encoded(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
