package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcd.jetcd.Client;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Witness;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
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
                assertThat(connected(desk)).containsOnly(OPERATOR + " unknown");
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

    private static void assertCanaryKeepsPlaintextOpen(Desk desk) throws IOException {
        List<String> before = desk.lab().fingerprint();
        desk.edit("plaintext: keep", "plaintext: close");
        assertThat(Desk.words(desk.run("migrate").expect(5)))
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
