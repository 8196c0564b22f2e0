package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcd.jetcd.Client;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Applications go on working while the cluster moves, and none is locked out unnoticed. */
class ClientsIT {
    private static final String OPERATOR = "10.77.0.1";

    @TempDir
    Path folder;

    @Test
    void clientsMoveAtTheirOwnPace() throws Exception {
        try (Lab lab = Lab.builder().start()) {
            Desk desk = new Desk(lab, folder);
            desk.plan("--canary", "1s");
            try (Subscriber subscriber = new Subscriber(
                            Client.builder().endpoints(urls(desk, "http")).build());
                    Witness witness = Witness.plain(lab)) {
                assertThat(connected(desk)).containsOnly(OPERATOR + " http");
                assertThat(desk.run("migrate").expect(0).out())
                        .contains("--etcd-servers=" + String.join(",", urls(desk, "https")), "use_proxies: true");
                assertThat(connected(desk)).contains(OPERATOR + " http").doesNotContain(OPERATOR + " https");
                assertClientsAreNamed(desk);
                assertNeitherIsLockedOut(desk);
                assertCanaryKeepsPlaintextOpen(desk);
                assertThat(witness.finish().lost()).isZero();
                subscriber.assertMissedNothing();
            }

            Client secure = Client.builder()
                    .endpoints(urls(desk, "https"))
                    .authority("localhost")
                    .sslContext((SslContextBuilder tls) -> tls.trustManager(
                                    desk.pki().resolve("ca.pem").toFile())
                            .keyManager(
                                    desk.pki().resolve("client.pem").toFile(),
                                    desk.pki().resolve("client-key.pem").toFile()))
                    .build();
            try (Subscriber subscriber = new Subscriber(secure)) {
                desk.run("migrate").expect(0);
                desk.etcdctl(desk.url("https", 1), "put", "witness/last", "1").expect(0);
                subscriber.assertMissedNothing();
                assertThat(connected(desk)).containsOnly(OPERATOR + " https");
            }
            lab.assertMutualTls(desk.pki());
        }
    }

    /** These releases word their logs differently. */
    @ParameterizedTest
    @ValueSource(strings = {"3.3", "3.4"})
    void theCanaryReadsOlderLogs(String version) throws IOException {
        try (Lab lab = Lab.builder().members(1).etcd(version).start()) {
            Desk desk = new Desk(lab, folder);
            desk.plan("--canary", "1s", "--allow-downtime");
            try (Witness witness = Witness.plain(lab)) {
                assertCanaryKeepsPlaintextOpen(desk);
                assertThat(witness.finish().lost()).isZero();
            }
            desk.run("migrate").expect(0);
            lab.assertMutualTls(desk.pki());
        }
    }

    /** Two watches that were opened before we look, and a connection that stays silent. The witness feeds the watches. */
    private static void assertClientsAreNamed(Desk desk) throws IOException {
        Lab lab = desk.lab();
        for (String file : List.of("ca.pem", "client.pem", "client-key.pem")) {
            Files.copy(desk.pki().resolve(file), lab.root(2).resolve("root/" + file));
        }
        String watch = " etcdctl watch --prefix witness/ --endpoints ";
        lab.must(3, "systemd-run -u old-app" + watch + desk.url("http", 1));
        lab.must(
                2,
                "systemd-run -u new-app" + watch + desk.url("https", 1)
                        + " --cacert /root/ca.pem --cert /root/client.pem --key /root/client-key.pem");
        lab.must(
                2,
                "systemd-run -u mute bash -c 'exec 3<>/dev/tcp/" + lab.address(3)
                        + "/2379; printf \"GET /version HTTP/1.1\\r\\nHost: x\\r\\n\\r\\n\" >&3; head -n 1 <&3; exec sleep 1d'");
        Map.of("old-app", 3, "new-app", 2, "mute", 2)
                .forEach((unit, n) -> Desk.await(
                        unit + " is served",
                        () -> lab.on(n, "journalctl -o cat -u " + unit + " | grep -qE '^(PUT|HTTP)'")
                                        .exit()
                                == 0));

        List<String> clients = new ArrayList<>();
        new ObjectMapper()
                .readTree(Tool.run("clients", "-f", desk.planFile().toString(), "--watch", "4s", "-o", "json")
                        .expect(0)
                        .out())
                .path("clients")
                .forEach(client -> clients.add(Stream.of("member", "address", "scheme", "process")
                        .map(field -> client.path(field).asText())
                        .collect(Collectors.joining(" "))));

        assertThat(clients)
                .filteredOn(client -> !client.contains(OPERATOR + " "))
                .containsExactlyInAnyOrder(
                        "m1 " + lab.address(3) + " http etcdctl (old-app.service)",
                        "m1 " + lab.address(2) + " https etcdctl (new-app.service)",
                        "m3 " + lab.address(2) + " unknown sleep (mute.service)");
        lab.must(3, "systemctl stop old-app");
    }

    /** The TLS watch holds up the migration's rollback, and the silent connection holds up closing. */
    private static void assertNeitherIsLockedOut(Desk desk) throws IOException {
        Lab lab = desk.lab();
        List<String> before = lab.fingerprint();
        assertThat(desk.run("rollback").expect(3).words()).contains("error tls-client", "new-app.service");
        lab.assertUnchanged(before);
        lab.must(2, "systemctl stop new-app");

        desk.edit("plaintext: keep", "plaintext: close");
        desk.assertRefused("error plaintext-client", "mute.service", "This client may use http on");
        desk.edit("plaintext: close", "plaintext: keep");
        lab.must(2, "systemctl stop mute");
    }

    private static void assertCanaryKeepsPlaintextOpen(Desk desk) throws IOException {
        List<String> before = desk.lab().fingerprint();
        desk.edit("plaintext: keep", "plaintext: close");
        long process = desk.lab().pid(1);
        assertThat(Desk.words(desk.run("migrate").expect(3))).contains("error plaintext-client", OPERATOR);
        assertThat(desk.lab().pid(1)).isEqualTo(process);

        assertThat(Desk.words(desk.run("migrate", "--ignore-check", "plaintext-client")
                        .expect(5)))
                .containsPattern("plaintext client was rejected, from " + OPERATOR + "\\b");
        desk.lab().assertUnchanged(before);
        for (String url : urls(desk, "http")) {
            desk.etcdctl(url, "put", "plain", "1").expect(0);
        }
    }

    private static List<String> connected(Desk desk) throws IOException {
        List<String> clients = new ArrayList<>();
        new ObjectMapper()
                .readTree(desk.run("status", "-o", "json").expect(0).out())
                .path("clients")
                .forEach(client -> clients.add(client.path("address").asText() + " "
                        + client.path("scheme").asText()));
        return clients;
    }

    private static String[] urls(Desk desk, String scheme) {
        return IntStream.rangeClosed(1, desk.lab().members())
                .mapToObj(n -> desk.url(scheme, n))
                .toArray(String[]::new);
    }
}
