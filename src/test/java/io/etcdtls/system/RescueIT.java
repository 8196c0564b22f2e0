package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.deployment.Settings;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import io.etcdtls.planfile.PlanReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RescueIT {
    @TempDir
    Path work;

    /** A step of the by-hand guide: "c" adds certificates, "u" updates the URL, "l" switches the listeners. */
    @ParameterizedTest
    @ValueSource(strings = {"c1 c2 c3 u1 u2 u3 l1 l2 l3", "c1 c2 c3 u1 u2 u3 l1"})
    void revivesAHalfDoneManualMigration(String order) {
        OpensslPki bad = OpensslPki.sound(work.resolve("bad"), 3);
        IntStream.rangeClosed(1, 3)
                .forEach(n -> bad.member(n).usage("serverAuth").issue());
        Path sound = OpensslPki.sound(work.resolve("sound"), 3).folder();
        try (Lab lab = Lab.builder().start()) {
            lab.etcdctl("put", "before", "kept").expect(0);
            byHand(lab, bad, order);
            assertThat(Tool.run("audit", "--host", "m1", "--command-timeout", "2s", "--dial-timeout", "2s")
                            .expect(3)
                            .out())
                    .contains("error cert-usage");

            rescue(sound, "--new-ca");
            String plan = work.resolve("plan.yaml").toString();
            Tool.run(
                            "plan",
                            "--host",
                            "m1",
                            "--certs",
                            sound.toString(),
                            "--plaintext",
                            "close",
                            "--canary",
                            "0s",
                            "--out",
                            plan)
                    .expect(0);
            Tool.run("migrate", "-f", plan, "--yes").expect(0);
            lab.useTls(sound).assertMutualTls(sound);
            assertThat(lab.etcdctl("get", "before").expect(0).out()).contains("kept");
        }
    }

    @Test
    void revivesAClusterWhoseCertificatesExpired() throws IOException {
        OpensslPki pki = OpensslPki.sound(work.resolve("old"), 3);
        Path sound = OpensslPki.sound(work.resolve("sound"), 3).folder();
        try (Lab lab = TlsLab.start(pki)) {
            lab.etcdctl("put", "before", "kept").expect(0);
            String plan = work.resolve("plan.yaml").toString();
            Tool.run("plan", "--host", "m1", "--certs", pki.folder().toString(), "--out", plan)
                    .expect(0);
            String planText = Files.readString(Path.of(plan));
            for (String name : List.of("client", "billing")) {
                pki.leaf(name)
                        .without("subjectAltName")
                        .usage("clientAuth")
                        .valid(Duration.ofDays(-2), Duration.ofDays(-1))
                        .issue();
            }
            for (int n = 1; n <= 3; n++) {
                pki.member(n).valid(Duration.ofDays(-2), Duration.ofDays(-1)).issue();
                TlsLab.install(lab.root(n), pki, n);
            }
            List<Long> running = List.of(lab.pid(1), lab.pid(2), lab.pid(3));
            assertThat(Tool.run("rotate", "-f", plan, "--yes").expect(3).words())
                    .contains("cert-validity", "etcdtls rescue -f " + plan)
                    .doesNotContain("peer-link");
            assertThat(Tool.run("rescue", "-f", plan, "--new-ca", "--yes")
                            .expect(3)
                            .words())
                    .contains("--allow-downtime");

            assertThat(Tool.run("rescue", "-f", plan, "--yes").expect(0).words())
                    .contains("whole again", "billing.pem");

            assertThat(List.of(lab.pid(1), lab.pid(2), lab.pid(3))).isEqualTo(running);
            Path renewed =
                    PlanReader.read(Path.of(plan)).certificates().folder().folder();
            lab.useTls(renewed).assertMutualTls(renewed);
            assertThat(renewed.resolve("ca.pem")).hasSameTextualContentAs(pki.cert("ca"));
            pki.openssl(
                    "x509",
                    "-in",
                    renewed.resolve("billing.pem").toString(),
                    "-checkend",
                    String.valueOf(Duration.ofDays(89).toSeconds()));

            // The same again, with etcd stopped.
            for (int n = 1; n <= 3; n++) {
                pki.member(n).valid(Duration.ofDays(-2), Duration.ofDays(-1)).issue();
                TlsLab.install(lab.root(n), pki, n);
                lab.must(n, "systemctl kill -s KILL etcd; systemctl stop etcd");
            }
            assertThat(Tool.run("certs", "expiry", "--host", "m1").expect(3).out())
                    .contains("expired", "m3");

            List<String> before = lab.fingerprint();
            assertThat(attempt(sound).expect(3).words()).contains("do not trust that CA", "--certs", "--new-ca");
            assertThat(lab.fingerprint()).isEqualTo(before);

            // The plan's folder has the expired leaves and the CA's key, so the rescue renews them.
            Tool.run("rescue", "-f", plan, "--yes").expect(0);

            assertThat(Path.of(plan)).hasContent(planText);
            lab.assertMutualTls(renewed);
            assertThat(lab.etcdctl("get", "before").expect(0).out()).contains("kept");
            assertThat(lab.must(2, "ls /var/lib/etcdtls/*/data-*/data/member")).contains("wal");
            assertThat(rescue(pki.folder()).out()).contains("nothing to rescue");
        }
    }

    private Result rescue(Path certificates, String... options) {
        return attempt(certificates, options).expect(0);
    }

    private Result attempt(Path certificates, String... options) {
        return Tool.run(Stream.concat(
                        Stream.of(
                                "rescue",
                                "--host",
                                "m1",
                                "--host",
                                "m2",
                                "--host",
                                "m3",
                                "--certs",
                                certificates.toString(),
                                "--yes",
                                "--work-folder",
                                work.toString()),
                        Stream.of(options))
                .toArray(String[]::new));
    }

    private static void byHand(Lab lab, OpensslPki pki, String order) {
        Map<String, String> ids = new HashMap<>();
        lab.etcdctl("member", "list")
                .expect(0)
                .out()
                .lines()
                .map(line -> line.split(", "))
                .forEach(fields -> ids.put(fields[2], fields[0]));
        for (String step : order.split(" ")) {
            int n = step.charAt(1) - '0';
            String host = "https://" + lab.address(n);
            switch (step.charAt(0)) {
                case 'c' -> {
                    TlsLab.install(lab.root(n), pki, n);
                    append(lab, n, TlsLab.FILES);
                    lab.must(n, "systemctl restart etcd");
                    lab.awaitHealthy();
                }
                case 'u' ->
                    lab.etcdctl("member", "update", ids.get("m" + n), "--peer-urls", host + ":2380")
                            .expect(0);
                default -> {
                    append(
                            lab,
                            n,
                            Map.of(
                                    "listen-peer-urls",
                                    host + ":2380",
                                    "initial-advertise-peer-urls",
                                    host + ":2380",
                                    "listen-client-urls",
                                    host + ":2379",
                                    "advertise-client-urls",
                                    host + ":2379"));
                    lab.must(n, "systemctl stop etcd; systemctl start --no-block etcd");
                }
            }
        }
    }

    private static void append(Lab lab, int n, Map<String, String> settings) {
        settings.forEach(
                (key, value) -> lab.must(n, "echo " + Settings.variable(key) + "=" + value + " >>/etc/default/etcd"));
    }
}
