package io.etcdtls.deployment;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.survey.MemoryHosts;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class InPlaceSwapTest {
    private static final String POD = """
            kind: Pod
            metadata: {name: etcd}
            spec:
              hostNetwork: true
              containers:
              - {name: etcd, image: etcd, command: [etcd, --name=a]}
            """;

    @Test
    void aPodThatWeDoNotControlIsRefused() {
        Deployment own = first(Map.of("/etc/kubernetes/manifests/etcd.yaml", POD));
        Deployment doubled = first(
                Map.of("/etc/kubernetes/manifests/etcd.yaml", POD, "/etc/kubernetes/manifests/etcd.yaml.bak", POD));

        assertThatCode(() -> InPlaceSwap.require(own, Optional.empty())).doesNotThrowAnyException();
        assertThatThrownBy(() -> InPlaceSwap.require(doubled, Optional.empty())).isInstanceOf(NotInControl.class);
    }

    @Test
    void aSandboxedServiceIsNot() {
        Deployment sandboxed = first(Map.of(
                "/etc/systemd/system/etcd.service", "[Service]\nRootDirectory=/srv/jail\nExecStart=/usr/bin/etcd\n"));

        assertThatThrownBy(sandboxed::requireControl).isInstanceOf(NotInControl.class);
        assertThatCode(() -> InPlaceSwap.require(sandboxed, Optional.empty())).doesNotThrowAnyException();
    }

    private static Deployment first(Map<String, String> files) {
        return Deployments.find(MemoryHosts.files(files)).get(0);
    }
}
