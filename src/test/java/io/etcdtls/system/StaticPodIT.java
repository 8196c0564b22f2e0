package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Static pods under a real kubelet. */
class StaticPodIT {
    private static final String FOLDER = "/etc/kubernetes/manifests";
    private static final String MANIFEST = FOLDER + "/etcd.yaml";

    @TempDir
    Path folder;

    @Test
    void podsBesideAServiceMigrateRotateAndRollBack() throws IOException {
        try (Lab lab = Lab.builder()
                .layout(Layout.STATIC_POD, Layout.STATIC_POD, Layout.DEBIAN)
                .customize((n, root) -> {
                    if (n == 2) {
                        runAsUser1001(root);
                    }
                })
                .start()) {
            Desk desk = new Desk(lab, folder);
            desk.adopt("static-pod.yaml");
            desk.edit("plaintext: keep", "plaintext: close\ncanary: 0s");
            List<String> before = lab.fingerprint();

            try (Witness witness = Witness.switching(lab, desk.pki())) {
                killWithTheManifestOut(desk, 2);
                Files.delete(folder.resolve("plan.yaml.journal"));
                desk.run("resume").expect(0);
                lab.useTls(desk.pki()).assertMutualTls(desk.pki());
                lab.assertProbesPass();
                assertThat(lab.must(2, "ls -A " + FOLDER)).isEqualTo("etcd.yaml\n");
                assertThat(lab.must(2, "stat -c '%a %u' /etc/etcdtls/m2/*-key.pem")
                                .lines())
                        .containsOnly("600 1001");

                Tool.run("certs", "issue", "-f", desk.planFile().toString(), "--client", "billing")
                        .expect(0);
                desk.shell("cp -r pki first").expect(0);
                long process = lab.pid(2);
                String leaf = served(desk, 2);
                desk.run("rotate").expect(0);
                assertThat(served(desk, 2)).isNotEqualTo(leaf);
                assertThat(lab.pid(2)).isEqualTo(process);
                aRevocationShutsOutEveryPairOfOneApplication(desk);
                desk.run("rollback").expect(0);
                assertThat(served(desk, 2)).isEqualTo(leaf);

                assertAPodMovesAndComesBack(desk);

                desk.assertRollsBackTo(before);
                assertThat(witness.finish().lost()).isZero();
            }
        }
    }

    @Test
    void whatGoesWrongIsExplainedAndLeavesThePodAsItWas() throws IOException {
        try (Lab lab = Lab.builder().members(1).layout(Layout.STATIC_POD).start()) {
            Desk desk = new Desk(lab, folder);
            desk.plan("--allow-downtime", "--plaintext", "close", "--canary", "2s");
            List<String> before = lab.fingerprint();

            killWithTheManifestOut(desk, 1);
            desk.assertRollsBackTo(before);

            // A port that is bound and does not listen looks free.
            lab.must(
                    1,
                    "systemd-run -q -u squatter perl -MIO::Socket::INET -e 'my $s = IO::Socket::INET->new(LocalAddr => q(127.0.0.1:2381)); sleep'");
            // The runtime makes a missing mount source when it retries the container. Here it always does, at the
            // worst moment: the undo has removed the folder, and the failing pod is not yet gone.
            lab.must(
                    1,
                    "systemd-run -q -u retry sh -c 'until [ -d /etc/etcdtls/m1 ]; do sleep 0.1; done;"
                            + " while [ -d /etc/etcdtls ]; do sleep 0.1; done; mkdir -p /etc/etcdtls/m1'");
            assertThat(Desk.words(desk.run("migrate").expect(5)))
                    .containsPattern("m1 (did not start|has not started)")
                    .contains("address already in use");
            lab.must(1, "systemctl stop squatter");
            lab.assertUnchanged(before);

            // This client comes only once the port has closed, so nothing but the log can show it.
            lab.must(
                    1,
                    "systemd-run -q -u latecomer bash -c 'while sleep 0.2; do grep -qs metrics " + MANIFEST
                            + " && echo GET /health HTTP/1.0 >/dev/tcp/10.77.0.11/2379; done'");
            assertThat(Desk.words(desk.run("migrate").expect(5)))
                    .contains("a plaintext client was rejected, from 10.77.0.11");
            lab.assertUnchanged(before);

            lab.must(1, "systemctl stop latecomer");
            settingsReachThePodAndItsProbes(desk);
            desk.assertRollsBackTo(before, "--ignore-check", "tls-client");

            // A kubelet that sees the copy replaces the pod with it, at a moment of its own. So it is frozen first.
            lab.must(1, "systemctl kill --kill-whom=main -s STOP kubelet; cp " + MANIFEST + " " + MANIFEST + ".bak");
            desk.assertRefused("etcd.yaml.bak defines the same pod");
        }
    }

    private static void settingsReachThePodAndItsProbes(Desk desk) throws IOException {
        desk.edit(
                "canary: 2s",
                "canary: 2s\nsettings:\n  tls-min-version: TLS1.3\n  listen-metrics-urls: https://{address}:2391");
        desk.assertRefused("leave them no http listener");

        desk.edit("https://{address}", "http://{address}");
        desk.run("migrate").expect(0);
        desk.lab().assertProbesPass();
        String address = desk.lab().address(1);
        String health = "curl -sf --cacert pki/ca.pem --cert pki/client.pem --key pki/client-key.pem https://" + address
                + ":2379/health";
        desk.shell(health + " && ! " + health + " --tls-max 1.2 && curl -sf http://" + address + ":2391/metrics")
                .expect(0);
    }

    /** A frozen kubelet holds the host's script between moving the manifest out and in. */
    private static void killWithTheManifestOut(Desk desk, int n) {
        Lab lab = desk.lab();
        lab.must(n, "systemctl kill --kill-whom=main -s STOP kubelet");
        try (Running migration = Tool.start("migrate", "-f", desk.planFile().toString(), "--yes")) {
            Desk.await(
                    "the manifest is out",
                    () -> lab.on(n, "test -e " + MANIFEST).exit() != 0);
            migration.kill();
        }
        lab.must(
                n,
                "for lock in /proc/[0-9]*/fd/8; do [ ! $lock -ef " + FOLDER + " ] || echo $lock; done | cut -d/ -f3"
                        + " | while read -r pid; do [ \"$(cat /proc/$pid/comm)\" != sh ] || kill -KILL $pid; done;"
                        + " systemctl kill --kill-whom=main -s CONT kubelet");
        Desk.await("etcd has stopped", () -> lab.pid(n) == 0);
        lab.must(n, "test ! -e " + MANIFEST);
    }

    private static void runAsUser1001(Path root) throws IOException {
        Path manifest = root.resolve(MANIFEST.substring(1));
        Files.writeString(
                manifest,
                Files.readString(manifest).replace("\nspec:\n", "\nspec:\n  securityContext: {runAsUser: 1001}\n"));
        Files.setAttribute(Files.createDirectories(root.resolve("var/lib/etcd")), "unix:uid", 1001);
    }

    private static String served(Desk desk, int n) {
        return desk.shell("openssl s_client -connect " + desk.lab().address(n)
                        + ":2379 -cert pki/client.pem -key pki/client-key.pem </dev/null 2>/dev/null | openssl x509")
                .expect(0)
                .out();
    }

    private static void aRevocationShutsOutEveryPairOfOneApplication(Desk desk) {
        desk.shell("cp -r pki second").expect(0);
        assertThat(admitting(desk, "first/billing")).isEqualTo(3);

        Result revoked = Tool.run("certs", "revoke", "-f", desk.planFile().toString(), "billing", "--yes")
                .expect(0);
        assertThat(Desk.words(revoked))
                .contains("billing is revoked, with 2 certificates", "TLS ports refused a handshake");
        assertThat(admitting(desk, "first/billing")).isZero();
        assertThat(admitting(desk, "second/billing")).isZero();
        assertThat(admitting(desk, "first/client")).isEqualTo(3);
        assertThat(desk.pki().resolve("billing-key.pem")).doesNotExist();

        desk.run("rollback").expect(0);
        assertThat(admitting(desk, "pki/billing")).isEqualTo(3);
    }

    /** How many members answer a client that shows this pair. */
    private static long admitting(Desk desk, String pair) {
        return desk.shell("for n in 1 2 3; do curl -sf -m 10 --noproxy '*' --cacert pki/ca.pem --cert " + pair
                        + ".pem --key " + pair + "-key.pem https://10.77.0.1$n:2379/version || :; echo; done")
                .expect(0)
                .out()
                .lines()
                .filter(line -> line.contains("etcdserver"))
                .count();
    }

    private static void assertAPodMovesAndComesBack(Desk desk) throws IOException {
        Lab lab = desk.lab();
        String address = lab.address(2).replaceFirst("\\d+$", "42");
        String plan = Files.readString(desk.planFile());
        List<Long> others = List.of(lab.pid(1), lab.pid(3));
        Files.writeString(desk.planFile(), plan.replaceFirst("(?m)^( +)host: m2$", "$0\n$1address: " + address));
        assertThat(Desk.words(desk.run("migrate").expect(3))).contains("member-address", "its host has only");

        lab.must(2, "ip address add " + address + "/24 dev eth0");
        desk.run("migrate").expect(0);

        assertThat(desk.etcdctl("https://" + address + ":2379", "member", "list")
                        .expect(0)
                        .out())
                .contains("m2, https://" + address + ":2380, https://" + address + ":2379");
        assertThat(List.of(lab.pid(1), lab.pid(3))).isEqualTo(others);
        lab.assertProbesPass();
        desk.run("rollback").expect(0);
        desk.etcdctl(desk.url("https", 2), "endpoint", "health").expect(0);
        lab.must(2, "ip address del " + address + "/24 dev eth0");
        Files.writeString(desk.planFile(), plan);
    }
}
