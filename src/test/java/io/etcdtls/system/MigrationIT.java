package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Disruption;
import io.etcdtls.lab.Faults;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Site;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The main job, from plain HTTP to mutual TLS, under write load. */
class MigrationIT {
    @TempDir
    Path folder;

    @Test
    void debianWithSuppliedCertificates() throws IOException {
        try (Site site = new Site(Lab.builder().start(), folder)) {
            site.planWithSuppliedCertificates();
            assertDryRunIsHarmless(site);

            Result migration = site.run("migrate").expect(0);

            assertThat(migration.err().lines().filter(line -> line.endsWith("and restart")))
                    .hasSize(5);
            site.disruption().assertRestarts(5).assertTerms(2);
            assertThat(migration.err()).contains("gate passed: voters 3/3, quorum 2, links 6/6");
            assertSnapshotIsPrivateAndSound(site);
            assertThat(migration.words() + Files.readString(site.journal()) + Files.readString(site.planFile()))
                    .doesNotContain(keyMaterial(site));
            // Configuration management may write a CA file again, with the same CAs.
            site.lab().must(1, "touch /etc/etcdtls/m1/ca.pem");
            assertThat(Tool.run("audit", "-f", site.planFile().toString())
                            .expect(0)
                            .out())
                    .doesNotContain("ca-newer");
            assertLasting(site);
        }
    }

    @Test
    void dropInsOnAnOlderEtcdWithIssuedCertificates() {
        try (Site site =
                new Site(Lab.builder().etcd("3.4").layout(Layout.DROPIN).start(), folder)) {
            assertThat(plainOnLoopback(site.lab())).isTrue();

            site.plan("--plaintext", "close");
            site.run("migrate").expect(0);
            assertThat(plainOnLoopback(site.lab())).isFalse();
            // 3.4 has no pre-vote, so each member that comes back may call an election.
            site.disruption().assertRestarts(5).assertTerms(2, 5);
            assertLasting(site);
        }
    }

    /** The leader is the last to be given trust and the first to switch, so the three fail at different depths. */
    @ParameterizedTest(name = "{0} after the leader")
    @ValueSource(ints = {0, 1, 2})
    void aMemberThatWillNotStartRollsTheRunBack(int offset) {
        try (Lab lab = Lab.builder().start()) {
            int rigged = (lab.leader() - 1 + offset) % 3 + 1;
            new Faults(lab).refuseToStartWithPeerTls(rigged);
            try (Site site = new Site(lab, folder)) {
                site.planWithSuppliedCertificates();

                Result migration = site.run("migrate").expect(5);

                assertThat(migration.words())
                        .containsPattern("From the log:.* m" + rigged + ": .*site policy forbids this listener")
                        .contains("was rolled back");
                site.assertAsAtFirst();
                // The third, fourth or fifth step fails. Those before it start a member twice, and it does so once.
                site.disruption().assertRestarts(5, 9).assertTerms(2 + 3);
                site.assertNoWriteLost();
            }
        }
    }

    private static void assertDryRunIsHarmless(Site site) throws IOException {
        List<Long> pids = site.pids();

        Result dryRun = Tool.run("migrate", "-f", site.planFile().toString(), "--dry-run")
                .expect(0);

        assertThat(dryRun.out())
                .contains("+++ ", "@@ ", "5 restarts")
                .containsPattern("\\+ETCD_LISTEN_PEER_URLS=.?https://10.77.0.12:2380");
        assertThat(dryRun.words()).doesNotContain("PRIVATE KEY", keyMaterial(site));
        assertThat(site.pids()).isEqualTo(pids);
        assertThat(site.journal()).doesNotExist();
        assertThat(site.lab().root(1).resolve("var/lib/etcdtls")).doesNotExist();
        site.assertAsAtFirst();
    }

    private void assertSnapshotIsPrivateAndSound(Site site) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            Path snapshot = files.filter(file -> file.toString().endsWith(".db"))
                    .findFirst()
                    .orElseThrow();
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(snapshot)))
                    .isEqualTo("rw-------");
            site.lab().etcdctl("snapshot", "status", snapshot.toString()).expect(0);
        }
    }

    private static void assertLasting(Site site) {
        site.assertMigrated();
        site.lab().restartEveryMember();
        site.assertMigrated();

        Disruption settled = site.disruption();
        site.run("migrate").expect(0);
        site.disruption().since(settled).assertNone();
        site.assertNoWriteLost();
    }

    private static String keyMaterial(Site site) throws IOException {
        return Files.readAllLines(site.pki().resolve("m2-key.pem")).get(2);
    }

    private static boolean plainOnLoopback(Lab lab) {
        return lab.on(1, "exec 3<>/dev/tcp/127.0.0.1/4001 && printf 'GET /version HTTP/1.0\\r\\n\\r\\n' >&3 && cat <&3")
                .out()
                .contains("etcdserver");
    }
}
