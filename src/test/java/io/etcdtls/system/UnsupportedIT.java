package io.etcdtls.system;

import io.etcdtls.lab.Lab;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What cannot be migrated is refused with advice, before any change. */
class UnsupportedIT {
    private static final String FLAGS = "--name=m1 --data-dir=/var/lib/etcd/data"
            + " --listen-peer-urls=http://10.77.0.11:2380 --initial-advertise-peer-urls=http://10.77.0.11:2380"
            + " --listen-client-urls=http://10.77.0.11:2379 --advertise-client-urls=http://10.77.0.11:2379";

    @TempDir
    Path folder;

    @Test
    void aStaticPod() {
        try (Lab lab = Lab.builder().members(1).start()) {
            // As under a kubelet, the process has an /etc of its own and belongs to no unit of etcd's.
            Desk desk = replaceUnit(lab, """
                    mkdir -p /etc/kubernetes/manifests
                    cat >/etc/kubernetes/manifests/etcd.yaml <<END
                    apiVersion: v1
                    kind: Pod
                    spec:
                      hostNetwork: true
                      containers:
                      - name: etcd
                        image: etcd:3.5.16
                        command:
                    $(printf '    - %s\\n' etcd $flags)
                    END
                    setsid -f unshare --mount sh -c "mount -t tmpfs tmpfs /etc && exec etcd $flags" &>/dev/null
                    """);
            assertAdvice(desk, "static pod", "/etc/kubernetes/manifests/etcd.yaml:");
        }
    }

    @Test
    void aContainerWrapper() {
        try (Lab lab = Lab.builder().members(1).start()) {
            // This docker starts the command that follows the image.
            Desk desk = replaceUnit(lab, """
                    printf '#!/bin/sh\\nshift 4\\nexec "$@"\\n' | install /dev/stdin /usr/bin/docker
                    cat >/etc/systemd/system/etcd-member.service <<END
                    [Service]
                    ExecStart=/usr/bin/docker run --rm --net=host etcd:3.5.16 /usr/bin/etcd $flags
                    END
                    systemctl start etcd-member
                    """);
            assertAdvice(desk, "container", "/etc/systemd/system/etcd-member.service:2");
        }
    }

    @Test
    void autoTls() {
        try (Lab lab = Lab.builder()
                .settings((n, settings) -> {
                    settings.replaceAll((flag, value) -> value.replaceAll("http(://[\\d.]+:2380)", "https$1"));
                    settings.put("peer-auto-tls", "true");
                })
                .start()) {
            Desk desk = new Desk(lab, folder);
            desk.plan();
            desk.assertRefused("error auto-tls", "no rolling way to a real CA", "remove peer-auto-tls");
        }
    }

    private Desk replaceUnit(Lab lab, String script) {
        lab.must(1, "set -e; systemctl mask --now etcd; flags='" + FLAGS + "'\n" + script);
        Desk.await("etcd is back", () -> lab.etcdctl("endpoint", "health").exit() == 0);
        return new Desk(lab, folder);
    }

    private static void assertAdvice(Desk desk, String kind, String where) {
        desk.plan("--allow-downtime");
        desk.assertRefused(
                "error deployment-unsupported",
                kind,
                where,
                "\"By hand\" in docs/deployments.md",
                "--listen-peer-urls=https://10.77.0.11:2380",
                "--peer-client-cert-auth=true");
    }
}
