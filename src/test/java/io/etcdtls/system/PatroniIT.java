package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The how-to in docs/clients.md, on Debian's Patroni with a primary on m1 and a replica on m2. */
class PatroniIT {
    private static final String CONFIG = """
            scope: shop
            name: pg$n
            restapi: {listen: "$address:8008", connect_address: "$address:8008"}
            bootstrap:
              dcs: {ttl: 20, loop_wait: 1, retry_timeout: 9}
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
    private static final String PATRONICTL = "timeout 100 patronictl -c /etc/patroni/config.yml ";

    @Test
    void keepsItsLeaderThroughTheMigrationItsOwnSwitchAndTheClosing(@TempDir Path folder) throws IOException {
        try (Lab lab = Lab.builder().start()) {
            Desk desk = new Desk(lab, folder);
            start(lab, 1, "the leader with the lock");
            start(lab, 2, "following a leader");
            String reign = reign(desk, "http");

            assertThat(desk.plan("--canary", "2s").words()).contains("warning patroni-pause", "for shop.");
            lab.must(1, PATRONICTL + "pause --wait");
            String printed = desk.run("migrate").expect(0).out();
            assertThat(reign(desk, "http")).isEqualTo(reign);

            // Patroni reads these settings only when it starts. While paused, it leaves PostgreSQL running.
            switchToTls(desk, 2, printed);
            switchToTls(desk, 1, printed);

            assertThat(reign(desk, "https")).isEqualTo(reign);

            desk.edit("plaintext: keep", "plaintext: close");
            desk.run("migrate").expect(0);
            lab.assertMutualTls(desk.pki());
            lab.must(1, PATRONICTL + "resume --wait");
            awaitLoop(lab, 1, "the leader with the lock");
            awaitLoop(lab, 2, "following a leader");
            assertThat(reign(desk, "https")).isEqualTo(reign);
            assertThat(lab.must(1, "journalctl -u patroni")).doesNotContainIgnoringCase("demot");
        }
    }

    private static void start(Lab lab, int n, String outcome) {
        lab.must(
                n,
                "n=" + n + " address=" + lab.address(n) + "\ncat >/etc/patroni/config.yml <<END\n" + CONFIG
                        + "END\nsystemctl start patroni");
        awaitLoop(lab, n, outcome);
    }

    /** Installs the very settings that the run printed, with the files moved to the host. */
    private static void switchToTls(Desk desk, int n, String printed) throws IOException {
        Lab lab = desk.lab();
        String settings = printed.lines()
                .dropWhile(line -> !line.equals("  etcd3:"))
                .takeWhile(line -> line.startsWith("  "))
                .map(line -> line.substring(2).replace(desk.pki().toString(), "/etc/patroni") + "\n")
                .collect(Collectors.joining());
        Path there = lab.root(n).resolve("etc/patroni");
        for (String file : List.of("ca.pem", "client.pem", "client-key.pem")) {
            Files.copy(desk.pki().resolve(file), there.resolve(file));
        }
        Path config = there.resolve("config.yml");
        Files.writeString(config, Files.readString(config).replaceFirst("(?s)etcd3:.*", "") + settings);
        lab.must(n, "chown postgres /etc/patroni/*.pem && systemctl restart patroni");
        awaitLoop(lab, n, "PAUSE: no action");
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
