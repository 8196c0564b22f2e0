package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Disruption;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Small clusters, learners, and migrations of one side. */
class ClusterShapesIT {
    @TempDir
    Path folder;

    @Test
    void oneVoterNeedsConsentToDowntime() {
        try (Lab lab = Lab.builder().members(1).start()) {
            Desk desk = new Desk(lab, folder);
            List<String> before = lab.fingerprint();
            Disruption atFirst = Disruption.of(lab.useTls(desk.pki()));
            desk.plan("--plaintext", "close", "--canary", "0s");
            desk.assertRefused("error quorum", "--allow-downtime");
            desk.run("migrate", "--allow-downtime").expect(0);
            lab.assertMutualTls(desk.pki());
            // A lone voter has nobody to hand over to, and elects itself at each start.
            Disruption.of(lab).since(atFirst).assertRestarts(1).assertTerms(0, 1);
            desk.assertRollsBackTo(before);
        }
    }

    @Test
    void twoVotersMoveOnlyTheirPeers() throws IOException {
        try (Lab lab = Lab.builder().members(2).start();
                Witness witness = Witness.plain(lab)) {
            Desk desk = new Desk(lab, folder);
            List<String> before = lab.fingerprint();
            Disruption atFirst = Disruption.of(lab);
            desk.plan("--only", "peers", "--allow-downtime");
            desk.run("migrate").expect(0);
            // Each restart takes quorum away, so the leader may step down and have to be elected again.
            Disruption.of(lab).since(atFirst).assertRestarts(3).assertTerms(2, 3);
            assertThat(desk.peerUrls()).containsExactlyInAnyOrder("https://10.77.0.11:2380", "https://10.77.0.12:2380");
            assertThat(lab.must(1, "tr '\\0' '\\n' </proc/" + lab.pid(1) + "/environ"))
                    .doesNotContain("ETCD_CERT_FILE", "https://10.77.0.11:2379");
            desk.assertRollsBackTo(before);
            assertThat(witness.finish().lost()).isZero();
        }
    }

    @Test
    void aLearnerAllowsOnlyTheClientSideHereWithoutClientCertificates() throws IOException {
        try (Lab lab = Lab.builder()
                .members(4)
                .settings((n, settings) -> settings.put("strict-reconfig-check", "false"))
                .start()) {
            Desk desk = new Desk(lab, folder);
            makeLearner(desk);
            List<String> before = lab.fingerprint();
            Disruption atFirst = Disruption.of(lab);
            desk.plan();
            desk.assertRefused("error member-learner", "Promote or remove it first");

            desk.plan("--only", "clients", "--no-client-certificates", "--canary", "1s");
            assertThat(desk.run("migrate").expect(0).out()).contains("TLS without client certificates");
            Disruption.of(lab).since(atFirst).assertRestarts(4).assertTerms(1);
            for (int n = 1; n <= 4; n++) {
                lab.etcdctl(
                                "--endpoints=" + desk.url("https", n),
                                "--cacert=" + desk.pki().resolve("ca.pem"),
                                "endpoint",
                                "status")
                        .expect(0);
            }
            assertThat(desk.peerUrls()).hasSize(4).allMatch(url -> url.startsWith("http://"));
            assertThat(fourth(desk)).endsWith("true");
            assertCertificatesAreNotDemandedUnasked(desk);
            desk.assertRollsBackTo(before);
        }
    }

    private static void assertCertificatesAreNotDemandedUnasked(Desk desk) throws IOException {
        Lab lab = desk.lab();
        Files.copy(desk.pki().resolve("ca.pem"), lab.root(2).resolve("root/ca.pem"));
        lab.must(
                2,
                "systemd-run -u anonymous etcdctl watch key --cacert /root/ca.pem --endpoints " + desk.url("https", 1));
        desk.edit("client-certificates: false", "client-certificates: true");
        desk.assertRefused("error tls-client", "anonymous.service");
        desk.edit("client-certificates: true", "client-certificates: false");
        lab.must(2, "systemctl stop anonymous");
    }

    private static void makeLearner(Desk desk) {
        String id = fourth(desk).replaceFirst(",.*", "");
        desk.lab().must(4, "systemctl stop etcd && rm -r /var/lib/etcd/data");
        desk.etcdctl(desk.url("http", 1), "member", "remove", id).expect(0);
        desk.etcdctl(desk.url("http", 1), "member", "add", "m4", "--learner", "--peer-urls=http://10.77.0.14:2380")
                .expect(0);
        desk.lab().must(4, "sed -i 's/\"new\"/\"existing\"/' /etc/default/etcd && systemctl start etcd");
        Desk.await("the learner has started", () -> fourth(desk).contains(", started,"));
    }

    private static String fourth(Desk desk) {
        return desk.etcdctl(desk.url("http", 1), "member", "list")
                .expect(0)
                .out()
                .lines()
                .filter(line -> line.contains("10.77.0.14"))
                .findFirst()
                .orElseThrow();
    }
}
