package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each member has another layout and another kind of URL, and the certificates are issued to fit. */
class UrlsIT {
    private static final List<String> PEERS =
            List.of("http://10.77.0.11:2380,http://10.77.0.11:7001", "http://[fd77::12]:2380", "http://m3:2380");

    @Test
    void wildcardLegacyIpv6AndNamedUrls(@TempDir Path folder) throws IOException {
        try (Lab lab = Lab.builder()
                .layout(Layout.DROPIN, Layout.FLAGS, Layout.CONFIG_FILE)
                .settings(UrlsIT::urls)
                .start()) {
            Desk desk = new Desk(lab, folder);
            List<String> before = lab.fingerprint();
            desk.plan("--plaintext", "loopback", "--canary", "0s");
            desk.run("migrate").expect(0);

            lab.assertMutualTls(desk.pki());
            assertThat(desk.etcdctl("https://[fd77::12]:2379", "member", "list")
                            .expect(0)
                            .out())
                    .contains(PEERS.stream()
                            .map(urls -> urls.replace("http:", "https:"))
                            .toList());
            desk.etcdctl("https://10.77.0.11:4001", "put", "legacy", "1").expect(0);
            desk.etcdctl("https://m3:2379", "put", "named", "1").expect(0);
            // A wildcard listener owns 2379 on loopback too, so plaintext moves to the spare port there.
            lab.must(1, "etcdctl --endpoints=http://127.0.0.1:" + Goal.DEFAULT_SPARE_PORT + " put local 1");
            lab.must(3, "etcdctl --endpoints=http://127.0.0.1:2379 put local 1");
            assertThat(desk.shell("exec 3<>/dev/tcp/m3/2381; printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3")
                            .out())
                    .contains("etcd_server_has_leader 1");
            assertThat(desk.run("migrate").expect(0).out()).contains("Nothing to do");

            desk.assertRollsBackTo(before);
        }
    }

    private static void urls(int n, Map<String, String> settings) {
        settings.put("initial-advertise-peer-urls", PEERS.get(n - 1));
        settings.put(
                "initial-cluster",
                IntStream.rangeClosed(1, 3)
                        .mapToObj(member -> PEERS.get(member - 1).replace("http:", "m" + member + "=http:"))
                        .collect(Collectors.joining(",")));
        settings.putAll(
                switch (n) {
                    case 1 ->
                        Map.of(
                                "listen-peer-urls", "http://0.0.0.0:2380,http://0.0.0.0:7001",
                                "listen-client-urls", "http://0.0.0.0:2379,http://0.0.0.0:4001",
                                "advertise-client-urls", "http://10.77.0.11:2379,http://10.77.0.11:4001");
                    case 2 ->
                        Map.of(
                                "listen-peer-urls", "http://[::]:2380",
                                "listen-client-urls", "http://[fd77::12]:2379,http://10.77.0.12:2379,http://[::1]:2379",
                                "advertise-client-urls", "http://[fd77::12]:2379");
                    default ->
                        Map.of(
                                "listen-client-urls", "http://10.77.0.13:2379,http://localhost:2379",
                                "advertise-client-urls", "http://m3:2379",
                                "listen-metrics-urls", "http://10.77.0.13:2381");
                });
    }
}
