package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One cluster whose members run in Docker from a unit, in a Podman quadlet, and as a plain service. */
class ContainerIT {
    private static final String DETACHED_WRAPPER = """
            set -e
            systemctl stop etcd
            chown -R 1003:1003 /var/lib/etcd
            cat >/usr/local/bin/start-etcd <<END
            #!/bin/sh
            docker rm -f etcd
            docker run -d --name etcd --network host -u 1003 --env-file /etc/etcd.env \\\\
              -v /var/lib/etcd:/var/lib/etcd $(docker images --format '{{.Repository}}:{{.Tag}}' | grep etcd) "\\$@"
            END
            chmod 755 /usr/local/bin/start-etcd
            printf '%s\\n' '[Service]' Type=oneshot RemainAfterExit=yes ExecStart=/usr/local/bin/start-etcd \\
              'ExecStop=/usr/bin/docker stop etcd' >/etc/systemd/system/etcd.service
            systemctl daemon-reload
            """;

    @TempDir
    Path folder;

    @Test
    void migratesRotatesRollsBackAndRescues() throws IOException {
        try (Lab lab = Lab.builder()
                .layout(Layout.DOCKER, Layout.QUADLET, Layout.DEBIAN)
                .customize(ContainerIT::putIntoPod)
                .start()) {
            List<String> before = lab.fingerprint();
            Desk desk = new Desk(lab, folder);
            OpensslPki pki = OpensslPki.sound(desk.pki(), 3);
            desk.adopt("quadlet.yaml");
            String plan = desk.planFile().toString();
            assertThat(Tool.run("migrate", "-f", plan, "--dry-run").expect(0).out())
                    .contains("etcd.container.d");
            Files.delete(desk.planFile());
            desk.adopt("docker.yaml");
            desk.edit("plaintext: keep", "plaintext: close\ncanary: 1s");

            // The witness tries plaintext whenever a member restarts, so it stays away from the canary.
            desk.run("migrate").expect(0);
            try (Witness witness = Witness.switching(lab, desk.pki())) {
                lab.assertMutualTls(desk.pki());
                assertKeysAreOnlyFor(lab, 1, 0);
                assertKeysAreOnlyFor(lab, 2, 1002);

                Path next = folder.resolve("next");
                desk.shell("cp -r pki next").expect(0);
                IntStream.rangeClosed(1, 3).forEach(n -> pki.member(n).issue());
                desk.shell("mv pki new && mv next pki && mv new next").expect(0);
                desk.run("rotate", "--certs", next.toString()).expect(0);
                assertServed(desk, "next");
                desk.run("rollback").expect(0);
                assertServed(desk, "pki");
                // The witness is on TLS, and goes back to plaintext by itself.
                desk.assertRollsBackTo(before, "--ignore-check", "tls-client");
                assertThat(witness.finish().lost()).isZero();
            }
            restartsWithEdits(desk);
            rescuesStoppedContainers(desk);
        }
    }

    /** Podman ends the pod each time that etcd, its only container, stops. */
    private static void putIntoPod(int n, Path root) throws IOException {
        if (n == 2) {
            Path quadlet = root.resolve("etc/containers/systemd/etcd.container");
            Files.writeString(quadlet.resolveSibling("store.pod"), "[Pod]\nNetwork=host\n");
            Files.writeString(quadlet, Files.readString(quadlet).replace("Network=host", "Pod=store.pod"));
        }
    }

    private static void restartsWithEdits(Desk desk) {
        Lab lab = desk.lab();
        String unit = "/etc/systemd/system/etcd.service";
        lab.must(1, "mkdir /var/lib/other; sed -i.old 's#/var/lib/etcd:#/var/lib/other:#' " + unit);
        assertThat(desk.run("restart").expect(3).words()).contains("config-unsafe", "/var/lib/other");
        lab.must(1, "mv " + unit + ".old " + unit + "; echo ETCD_SNAPSHOT_COUNT=7777 >>/etc/etcd.env");
        lab.must(2, "systemctl stop etcd");

        assertThat(desk.run("restart").expect(0).words()).contains("m1: snapshot-count=7777", "m2: down");
        lab.awaitHealthy();
        assertThat(lab.must(1, "cat /proc/" + lab.pid(1) + "/environ")).contains("ETCD_SNAPSHOT_COUNT=7777");
    }

    /** With no process to ask, a key's owner has to come from the files. */
    private static void rescuesStoppedContainers(Desk desk) {
        Lab lab = desk.lab();
        for (String row : lab.etcdctl("member", "list").expect(0).out().lines().toList()) {
            String[] fields = row.split(", ", -1);
            lab.changeMembers("update", fields[0], "--peer-urls=" + fields[3].replace("http:", "https:"));
        }
        lab.must(1, DETACHED_WRAPPER);
        lab.must(
                2,
                "systemctl stop etcd store-pod; cd /etc/containers/systemd; rm store.pod; sed -i s/^Pod=.*/Network=host/ etcd.container; systemctl daemon-reload");
        Tool.run(
                        "rescue",
                        "--host",
                        "m1",
                        "--host",
                        "m2",
                        "--host",
                        "m3",
                        "--certs",
                        desk.pki().toString(),
                        "--yes")
                .expect(0);
        desk.etcdctl(desk.url("http", 1), "put", "after", "rescue").expect(0);
        assertThat(lab.must(1, "cat /usr/local/bin/start-etcd")).contains("/etc/etcdtls/m1:ro");
        assertKeysAreOnlyFor(lab, 1, 1003);
        assertKeysAreOnlyFor(lab, 2, 1002);
    }

    private static void assertKeysAreOnlyFor(Lab lab, int n, int user) {
        assertThat(lab.must(n, "stat -c '%a %u' /etc/etcdtls/*/*-key.pem").lines())
                .containsOnly("600 " + user);
    }

    private static void assertServed(Desk desk, String certificates) {
        for (int n = 1; n <= 3; n++) {
            for (int port : List.of(2379, 2380)) {
                String served = desk.shell(
                                "openssl s_client -connect " + desk.lab().address(n) + ":" + port
                                        + " -cert pki/m1.pem -key pki/m1-key.pem </dev/null 2>/dev/null | openssl x509")
                        .expect(0)
                        .out();
                assertThat(served)
                        .isEqualTo(desk.shell("openssl x509 -in " + certificates + "/m" + n + ".pem")
                                .out());
            }
        }
    }
}
