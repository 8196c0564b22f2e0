package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Disruption;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Self-made certificates give way to a real CA in one run, with no plaintext in between. */
class AutoTlsIT {
    private static final String FIXTURES =
            "cd /var/lib/etcd/data/fixtures && find . -printf '%p %M %u\\n' | sort && sha256sum */*";

    @Test
    void migratesResumesAndRollsBack(@TempDir Path folder) throws IOException {
        try (Site site = new Site(lab(), folder)) {
            Lab lab = site.lab();
            Desk desk = new Desk(lab, folder);
            List<String> selfMade = fixtures(lab);
            desk.plan("--canary", "3s");

            // A client with no certificate is seen beforehand. If that is waived, the canary sees it locked out.
            lab.must(
                    2,
                    "systemd-run --unit stranger bash -c 'while :; do etcdctl --endpoints=" + desk.url("https", 1) + ","
                            + desk.url("https", 2) + "," + desk.url("https", 3)
                            + " --insecure-skip-tls-verify --command-timeout=1s endpoint health; sleep 0.5; done'");
            desk.assertRefused("error tls-client", lab.address(2));
            assertThat(desk.run("migrate", "--ignore-check", "tls-client")
                            .expect(5)
                            .words())
                    .contains("a TLS client was rejected, from " + lab.address(2));
            site.assertAsAtFirst();
            assertThat(fixtures(lab)).isEqualTo(selfMade);
            lab.must(2, "systemctl stop stranger");
            desk.edit("canary: 3s", "canary: 0s");
            Disruption before = site.disruption();

            Running interrupted = site.start("migrate");
            Desk.await(
                    "one member shows its real certificate",
                    () -> !fixtures(lab).equals(selfMade));
            interrupted.kill();
            // With no journal, the hosts' files alone must tell how far the run came.
            Files.delete(site.journal());
            site.run("resume").expect(0);

            assertThat(site.run("migrate").expect(0).words()).doesNotContain("auto-tls");
            site.disruption().since(before).assertRestarts(3);
            assertThat(fixtures(lab)).isEqualTo(selfMade);
            for (int n = 1; n <= 3; n++) {
                desk.etcdctl(desk.url("https", n), "put", "verified", "1").expect(0);
                assertThat(admitsStrangers(lab, n, 2379))
                        .as("client port of m%d", n)
                        .isFalse();
                assertThat(admitsStrangers(lab, n, 2380))
                        .as("peer port of m%d", n)
                        .isFalse();
            }

            site.run("rollback").expect(0);

            site.assertAsAtFirst();
            assertThat(fixtures(lab)).isEqualTo(selfMade);
            assertThat(admitsStrangers(lab, 1, 2380)).isTrue();
            for (int n = 1; n <= 3; n++) {
                assertThat(lab.must(n, "journalctl -q -o cat -u " + lab.unit(n)))
                        .contains("https://" + lab.address(n) + ":2380")
                        .doesNotContainPattern("http://[\\d.]+:2380");
            }
            site.assertNoWriteLost();
        }
    }

    /** A wildcard listener leaves the member's address out of its certificate. Plain http is for the witness. */
    private static Lab lab() {
        return Lab.builder()
                .layout(Layout.DEBIAN, Layout.FLAGS, Layout.CONFIG_FILE)
                .settings((n, settings) -> {
                    settings.replaceAll((flag, value) -> value.replaceAll("http(://[\\d.]+:2380)", "https$1"));
                    settings.put("listen-peer-urls", "https://0.0.0.0:2380");
                    settings.put("listen-client-urls", "http://0.0.0.0:2379,https://0.0.0.0:2379");
                    settings.put("peer-auto-tls", "true");
                    settings.put("auto-tls", "true");
                })
                .start();
    }

    private static List<String> fixtures(Lab lab) {
        return IntStream.rangeClosed(1, 3)
                .mapToObj(n -> lab.on(n, FIXTURES).out())
                .toList();
    }

    private static boolean admitsStrangers(Lab lab, int n, int port) {
        return lab.on(n, """
                python3 -c 'import ssl, urllib.request as web
                web.urlopen("https://%s:%d/version", context=ssl._create_unverified_context(), timeout=10)'
                """.formatted(lab.address(n), port)).exit() == 0;
    }
}
