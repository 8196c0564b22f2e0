package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Findings;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Result;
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
        try (Site site = new Site(
                Lab.builder()
                        .settings((n, settings) -> settings.put("enable-v2", "true"))
                        .start(),
                folder)) {
            Lab lab = site.lab();
            site.planWithSuppliedCertificates();
            assertThat(audit().expect(0).out()).doesNotContain("snapshot-v2");
            lab.must(1, "ETCDCTL_API=2 etcdctl set /network/config 1");
            assertThat(audit().expect(0).out()).contains("snapshot-v2");

            withoutSudo(site);

            lab.must(1, "echo ETCD_SNAPSHOT_COUNT=5000 >>/etc/default/etcd");
            lab.must(2, "systemctl stop ssh");
            assertThat(errors(site.pki()))
                    .contains("config-pending m1")
                    .anyMatch(error -> error.startsWith("host-unreachable"));
            lab.must(2, "systemctl start ssh");

            lab.must(3, """
                    systemctl stop etcd
                    head -c 32768 /dev/zero >$(find /var/lib/etcd -name db)
                    ! systemctl start etcd && systemctl stop etcd && journalctl --sync
                    """);
            Result damaged = audit().expect(3);
            assertThat(Findings.errors(damaged)).contains("quorum m3");
            assertThat(damaged.out()).contains("start-failure", "Its data is damaged", "invalid database");

            lab.must(2, "systemctl stop etcd");
            lab.must(1, "systemctl stop etcd");
            lab.must(2, "echo HTTPS_PROXY=http://127.0.0.1:3128 >>/etc/default/etcd");
            assertThat(errors(site.pki()))
                    .contains("proxy-environment m2")
                    .anyMatch(error -> error.startsWith("quorum"));
        }
    }

    @Test
    void whatOnlyAHostsFilesShowIsFound() {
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
            assertThat(audit().out()).doesNotContain("snapshot-v2");
            lab.must(1, """
    echo ETCD_ENABLE_V2=true >>/etc/default/etcd && systemctl restart etcd && ETCDCTL_API=2 etcdctl --no-sync set /a 1 &&
      sed -i /ENABLE_V2/d /etc/default/etcd && systemctl restart etcd
    """);
            assertThat(audit().out()).contains("snapshot-v2", "traces of v2 keys");

            // The log file says that it served, and only the journal why it no longer starts.
            lab.must(3, """
    echo ETCD_LOG_OUTPUTS=/var/lib/etcd/etcd.log >>/etc/default/etcd && systemctl restart etcd &&
      echo ETCD_MAX_WALS=many >>/etc/default/etcd && ! systemctl restart etcd && systemctl stop etcd && journalctl --sync
    """);
            assertThat(audit().out()).contains("start-failure", "invalid value");

            lab.must(
                    1,
                    "printf '[Service]\\nExecStart=/usr/bin/etcd grpc-proxy start --cert /etc/tls/m1.pem\\n' >/etc/systemd/system/front.service");
            assertThat(Findings.errors(audit())).contains("gateway-cn m1");

            lab.must(2, "chmod 600 /etc/tls/m2-key.pem");

            assertThat(Findings.errors(audit().expect(3)))
                    .filteredOn(error -> error.startsWith("cert-unreadable"))
                    .containsOnly("cert-unreadable m2");
        }
    }

    private static void withoutSudo(Site site) {
        Lab lab = site.lab();
        for (int n = 1; n <= 3; n++) {
            lab.must(n, "mv /etc/sudoers.d/ops /root/");
        }
        assertThat(Findings.all(audit().expect(0)))
                .filteredOn(finding -> !finding.matches("plaintext-open.*|snapshot-v2"))
                .containsOnly("host-access m1", "host-access m2", "host-access m3");
        List<Long> pids = site.pids();
        assertThat(site.run("migrate").expect(3).words()).contains("sudo");
        assertThat(site.pids()).isEqualTo(pids);

        // m1 is the way in, and m2 is found through the member list.
        lab.must(1, "chmod 600 /etc/default/etcd");
        lab.must(2, "chmod 600 /etc/default/etcd");
        Result closed = audit().expect(3);
        assertThat(Findings.errors(closed)).as(closed.out()).containsOnly("host-access m1", "host-access m2");
        assertThat(closed.out()).contains("its settings are unknown", "/etc/default/etcd");
        assertThat(Findings.all(closed))
                .contains("plaintext-open m3")
                .allMatch(finding -> finding.matches("(host-access|plaintext-open|snapshot-v2).*"));
        for (int n = 1; n <= 3; n++) {
            lab.must(n, "mv /root/ops /etc/sudoers.d/");
        }
    }

    private static Result audit() {
        return Tool.run("audit", "--host", "m1", "-o", "json");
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
