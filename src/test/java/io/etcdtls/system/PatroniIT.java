package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The how-to in docs/patroni.md, on Debian's Patroni with a primary on m1 and a replica on m2. */
class PatroniIT {
    private static final String CONFIG = """
            scope: shop
            name: pg$n
            restapi: {listen: "$address:8008", connect_address: "$address:8008"}
            bootstrap:
              dcs: {ttl: 30, loop_wait: 1, retry_timeout: 10}
              initdb: [no-sync]
            postgresql:
              listen: "$address:5432"
              connect_address: "$address:5432"
              data_dir: /var/lib/postgresql/shop
              bin_dir: $(echo /usr/lib/postgresql/*/bin)
              basebackup: [no-sync, {checkpoint: fast}]
              pg_hba: [local all all trust, host all all 10.77.0.0/24 trust, host replication all 10.77.0.0/24 trust]
              authentication: {superuser: {username: postgres}, replication: {username: replicator}}
            etcd3:
              hosts: 10.77.0.11:2379,10.77.0.12:2379,10.77.0.13:2379
            """;
    // More than a page of keys before Patroni's own, among them another program's leader and members.
    private static final String OTHER_KEYS = """
            python3 - <<'END'
            import base64, json, urllib.request
            keys = ['leader'] + ['members/%d' % n for n in range(2499)]
            text = lambda plain: base64.b64encode(plain.encode()).decode()
            for first in range(0, len(keys), 100):
                puts = [{'requestPut': {'key': text('/service/api/' + key), 'value': text('7')}} for key in keys[first:first + 100]]
                urllib.request.urlopen('http://10.77.0.13:2379/v3/kv/txn', json.dumps({'success': puts}).encode())
            END
            """;

    private static final String ON_TLS = """
              protocol: https
              use_proxies: true
              cacert: /etc/patroni/etcd/ca.pem
              cert: /etc/patroni/etcd/patroni.pem
              key: /etc/patroni/etcd/patroni-key.pem
            """;
    // Patroni needs no reload, so a second application has one. It fails for as long as /run/broken exists.
    private static final String APPLICATIONS = """
            applications:
              - {name: patroni, hosts: [m2, m1, m3], folder: /etc/patroni/etcd, owner: postgres, common-name: false}
              - {name: billing, hosts: [m1, m2], folder: "/srv/bill's", reload: "! ls /run/broken && echo >>/run/reloads"}
            """;

    private static final String RENEWALS = "/run/renewals";
    private static final String PATRONICTL = "timeout 100 patronictl -c /etc/patroni/config.yml ";

    @Test
    void keepsItsLeaderFromPlaintextThroughARenewalAndANewCa(@TempDir Path folder) throws IOException {
        try (Lab lab = Lab.builder().start()) {
            Desk desk = new Desk(lab, folder);
            start(lab, 1, "the leader with the lock");
            start(lab, 2, "following a leader");
            String reign = reign(desk, "http");
            lab.must(3, OTHER_KEYS);

            // A look has to span a round of Patroni's loop, or its connections stay silent and their scheme unknown.
            desk.plan("--canary", "3s");
            assertThat(Tool.run("audit", "-f", desk.planFile().toString(), "-o", "json")
                            .expect(0)
                            .out())
                    .contains("patroni-pause", "for shop.", "needs no pause");

            String stop = stopSettings(lab);

            startRenewing(lab);
            desk.run("migrate").expect(0);
            assertThat(desk.run("rollback").expect(0).words()).contains("SIGKILL on m1, m2, m3");
            Files.writeString(desk.planFile(), APPLICATIONS, StandardOpenOption.APPEND);
            desk.run("migrate").expect(0);
            assertThat(lab.must(1, "stat -c %U:%a /etc/patroni/etcd/patroni-key.pem"))
                    .isEqualTo("postgres:600\n");
            assertThat(lab.must(1, "openssl x509 -noout -subject -in /etc/patroni/etcd/patroni.pem"))
                    .doesNotContain("CN");
            assertEveryRenewalSucceeded(lab);
            assertThat(reign(desk, "http")).isEqualTo(reign);

            // No etcd restarts during this pause.
            lab.must(1, PATRONICTL + "pause --wait");
            // Patroni reads these settings only when it starts. While paused, it leaves PostgreSQL running.
            switchToTls(lab, 2);
            switchToTls(lab, 1);
            assertThat(desk.run("status", "--check").expect(3).words()).contains("patronictl resume shop");
            lab.must(1, PATRONICTL + "resume --wait");
            assertThat(reign(desk, "https")).isEqualTo(reign);

            startRenewing(lab);
            desk.edit("plaintext: keep", "plaintext: close");
            desk.run("migrate").expect(0);
            desk.run("rollback").expect(0);
            desk.run("migrate").expect(0);
            renewPastAFailingReload(desk);
            changeTheCa(desk);
            assertEveryRenewalSucceeded(lab);
            lab.assertMutualTls(desk.pki());

            assertThat(IntStream.rangeClosed(1, 3)
                            .mapToLong(n -> restarts(lab, n))
                            .sum())
                    .isGreaterThanOrEqualTo(20);
            assertThat(stopSettings(lab)).isEqualTo(stop);
            awaitLoop(lab, 1, "the leader with the lock");
            awaitLoop(lab, 2, "following a leader");
            assertThat(reign(desk, "https")).isEqualTo(reign);
            assertThat(lab.must(1, "journalctl -u patroni")).doesNotContainIgnoringCase("demot");
        }
    }

    /** Patroni renews once a second, so it alone would seldom meet the moment of a stop. */
    private static void startRenewing(Lab lab) throws IOException {
        Files.copy(
                Path.of("src/test/resources/patroni/renew.py"),
                lab.root(3).resolve("etc/patroni/renew.py"),
                StandardCopyOption.REPLACE_EXISTING);
        Files.copy(
                lab.root(2).resolve("etc/patroni/config.yml"),
                lab.root(3).resolve("etc/patroni/config.yml"),
                StandardCopyOption.REPLACE_EXISTING);
        lab.must(
                3,
                ": >" + RENEWALS + "; systemd-run -u renew -p StandardOutput=append:" + RENEWALS
                        + " python3 /etc/patroni/renew.py");
        Desk.await("the renewals begin", () -> !lab.must(3, "cat " + RENEWALS).isEmpty());
    }

    private static void assertEveryRenewalSucceeded(Lab lab) {
        String outcomes = lab.must(3, "systemctl stop renew; cat " + RENEWALS);
        System.out.print(outcomes);
        assertThat(outcomes).matches("started\nrenewals: \\d{3,}\n");
    }

    /** How often etcd has started again. systemd must have taken no end of it for a failure. */
    private static long restarts(Lab lab, int n) {
        String log = lab.must(n, "journalctl -o cat -t systemd -u " + lab.unit(n));
        assertThat(log).doesNotContain("Failed with result", "Scheduled restart");
        long stops = log.lines().filter(line -> line.startsWith("Stopped ")).count();
        System.out.println("restarts of m" + n + ": " + stops);
        return stops;
    }

    private static String stopSettings(Lab lab) {
        return lab.must(
                1,
                "ls /run/systemd/system; systemctl show -p KillSignal -p RestartKillSignal -p SuccessExitStatus -p NeedDaemonReload "
                        + lab.unit(1));
    }

    private static void start(Lab lab, int n, String outcome) {
        lab.must(
                n,
                "n=" + n + " address=" + lab.address(n) + "\ncat >/etc/patroni/config.yml <<END\n" + CONFIG
                        + "END\nsystemctl start patroni");
        awaitLoop(lab, n, outcome);
    }

    private static void switchToTls(Lab lab, int n) throws IOException {
        Files.writeString(lab.root(n).resolve("etc/patroni/config.yml"), ON_TLS, StandardOpenOption.APPEND);
        lab.must(n, "systemctl restart patroni");
        awaitLoop(lab, n, "PAUSE: no action");
    }

    private static void renewPastAFailingReload(Desk desk) throws IOException {
        Lab lab = desk.lab();
        String first = deployed(lab, "patroni.pem");
        lab.must(1, "touch /run/broken");
        assertThat(desk.run("rotate").expect(4).words())
                .contains("m1:/srv/bill's", "reload command failed", "etcdtls resume")
                .doesNotContain("Hand these");
        assertThat(deployed(lab, "patroni.pem"))
                .isNotEqualTo(first)
                .isEqualTo(Files.readString(desk.pki().resolve("patroni.pem")));
        // Only the first delivery has reloaded either host, and the runs that changed no file have not.
        assertThat(List.of(lab.must(1, "cat /run/reloads"), lab.must(2, "cat /run/reloads")))
                .containsOnly("\n");
        lab.must(1, "rm /run/broken");
        desk.run("resume").expect(0);
        assertThat(List.of(lab.must(1, "cat /run/reloads"), lab.must(2, "cat /run/reloads")))
                .containsOnly("\n\n");
    }

    /** Every member restarts in each of these runs, so Patroni has to make new connections with the files as they are then. */
    private static void changeTheCa(Desk desk) throws IOException {
        Lab lab = desk.lab();
        String oldCa = deployed(lab, "ca.pem");
        String oldPair = deployed(lab, "patroni.pem");
        desk.run("rotate", "--new-ca").expect(0);
        assertThat(deployed(lab, "patroni.pem")).isNotEqualTo(oldPair);
        // TLS hides which files a client uses, so undoing a new CA takes the operator's word even for a listed one.
        desk.run("rollback", "--ignore-check", "tls-client").expect(0);
        assertThat(List.of(deployed(lab, "ca.pem"), deployed(lab, "patroni.pem")))
                .containsExactly(oldCa, oldPair);

        desk.run("rotate", "--new-ca").expect(0);
        String newCa = Files.readString(desk.pki().resolve("ca.pem"));
        assertThat(deployed(lab, "ca.pem")).contains(oldCa, newCa);
        desk.run("rotate", "--drop-old-ca").expect(0);
        assertThat(deployed(lab, "ca.pem")).isEqualTo(newCa).isNotEqualTo(oldCa);
        desk.run("status", "--check").expect(0);
    }

    private static String deployed(Lab lab, String file) {
        return lab.must(1, "cat /etc/patroni/etcd/" + file);
    }

    /** Waits for a round of Patroni's loop that comes after this call. */
    private static void awaitLoop(Lab lab, int n, String outcome) {
        String log =
                "journalctl -u patroni --since @" + lab.must(n, "date +%s.%6N").strip();
        try {
            Desk.await("Patroni logs " + outcome, () -> lab.must(n, log).contains(outcome));
        } catch (AssertionError e) {
            throw new AssertionError(lab.must(n, "journalctl -u patroni -n 60"), e);
        }
    }

    /** Changes if the leader key was ever lost, or the primary was restarted or replaced. */
    private static String reign(Desk desk, String scheme) throws IOException {
        JsonNode key = new ObjectMapper()
                .readTree(desk.etcdctl(desk.url(scheme, 3), "get", "/service/shop/leader", "-w", "json")
                        .expect(0)
                        .out())
                .required("kvs")
                .get(0);
        return key.required("value") + " since revision " + key.required("create_revision") + ", "
                + desk.lab().must(1, "psql -U postgres -Atc 'select pg_postmaster_start_time(), pg_is_in_recovery()'");
    }
}
