package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Findings;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Site;
import io.etcdtls.lab.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Faults that only a look at the running hosts can find. */
class LiveAuditIT {
    @TempDir
    Path folder;

    @Test
    void faultsOfHostsAndMembersStopAMigrationTogether() {
        try (Site site = new Site(Lab.builder().start(), folder)) {
            Lab lab = site.lab();
            site.planWithSuppliedCertificates();
            lab.must(1, "echo ETCD_SNAPSHOT_COUNT=5000 >>/etc/default/etcd");
            lab.must(2, "ip address add 10.77.0.112/24 dev eth0");
            lab.must(2, "ip route replace 10.77.0.0/24 dev eth0 src 10.77.0.112");
            lab.must(3, "echo HTTPS_PROXY=http://127.0.0.1:3128 >>/etc/default/etcd; systemctl restart etcd");
            lab.awaitHealthy();

            assertRefused(site, "config-pending m1", "peer-source-address m2", "proxy-environment m3");
        }
    }

    @Test
    void theAuditGoesOnWhateverIsDown() {
        OpensslPki.sound(folder, 3);
        try (Lab lab = Lab.builder().start()) {
            lab.must(1, "echo ETCD_SNAPSHOT_COUNT=5000 >>/etc/default/etcd");
            lab.must(2, "systemctl stop ssh");
            assertThat(errors(folder))
                    .contains("config-pending m1")
                    .anyMatch(error -> error.startsWith("host-unreachable"));
            lab.must(2, "systemctl start ssh");

            lab.must(3, "systemctl stop etcd");
            assertThat(errors(folder)).contains("quorum m3");

            lab.must(2, "systemctl stop etcd");
            lab.must(1, "systemctl stop etcd");
            lab.must(2, "echo HTTPS_PROXY=http://127.0.0.1:3128 >>/etc/default/etcd");
            assertThat(errors(folder)).contains("proxy-environment m2").anyMatch(error -> error.startsWith("quorum"));
        }
    }

    @Test
    void aKeyThatTheServiceUserCannotReadIsAnError() {
        try (Lab lab = Lab.builder()
                .customize((n, root) -> {
                    OpensslPki pki = OpensslPki.sound(root.resolve("etc/tls"), 3);
                    Files.setPosixFilePermissions(pki.key("m" + n), PosixFilePermissions.fromString("r--r--r--"));
                })
                .settings((n, settings) -> {
                    settings.put("peer-cert-file", "/etc/tls/m" + n + ".pem");
                    settings.put("peer-key-file", "/etc/tls/m" + n + "-key.pem");
                })
                .start()) {
            lab.must(2, "chmod 600 /etc/tls/m2-key.pem");

            assertThat(Findings.errors(
                            Tool.run("audit", "--host", "m1", "-o", "json").expect(3)))
                    .filteredOn(error -> error.startsWith("cert-unreadable"))
                    .containsOnly("cert-unreadable m2");
        }
    }

    private static void assertRefused(Site site, String... expected) {
        List<String> before = site.lab().fingerprint();
        List<Long> pids = site.pids();

        assertThat(errors(site.pki())).containsOnly(expected);
        assertThat(site.run("migrate").expect(3).words()).contains(expected).contains("Nothing was changed");

        site.lab().assertUnchanged(before);
        assertThat(site.pids()).isEqualTo(pids);
    }

    private static List<String> errors(Path certificates) {
        return Findings.errors(Tool.run("audit", "--host", "m1", "--certs", certificates.toString(), "-o", "json")
                .expect(3));
    }
}
