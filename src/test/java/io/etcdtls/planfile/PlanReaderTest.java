package io.etcdtls.planfile;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Transport;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.survey.MemberLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanReaderTest {
    private static final Path SAMPLE = Path.of("src/test/resources/formats/1/plan.yaml");
    private static final String SMALL = "version: 1\ncluster-id: 0a1\nmembers:\n  - name: m1\n    host: m1\n";

    @TempDir
    Path folder;

    private Plan read(byte[] bytes) throws IOException {
        return PlanReader.read(Files.write(folder.resolve("plan.yaml"), bytes));
    }

    @Test
    void aPlanOfVersion1OpensWhole() {
        Function<String, Optional<Path>> beside = name -> Optional.of(SAMPLE.resolveSibling(name));
        assertThat(PlanReader.read(SAMPLE))
                .isEqualTo(new Plan(
                        SAMPLE,
                        "1e10",
                        List.of(
                                new MemberLocation(
                                        "m1", "admin@m1.example.test:2222", StartedBy.service("etcd"), "", "", false),
                                new MemberLocation(
                                        "no",
                                        "m2",
                                        StartedBy.command("sv restart etcd # now", "/etc/etcd.env"),
                                        "/run/etcd.pid",
                                        "/var/log/etcd.log",
                                        false)),
                        new Plan.Certificates(
                                new CertificateFolder(
                                        SAMPLE.resolveSibling("certs"),
                                        Map.of("cert", "{name}/tls.crt", "key", "{name}/tls.key")),
                                false,
                                false),
                        new Goal(Set.of(Side.CLIENT), Goal.Plaintext.LOOPBACK, false, true, 2400),
                        Duration.ofSeconds(90),
                        Duration.ofMillis(500),
                        true,
                        SAMPLE.resolveSibling("snapshots"),
                        "/opt/tls",
                        "/opt/state",
                        new Plan.Connection(
                                Optional.empty(),
                                beside.apply("ssh"),
                                beside.apply("sudo"),
                                Optional.of("root"),
                                beside.apply("password"),
                                beside.apply("ca.pem"),
                                beside.apply("me.pem"),
                                beside.apply("me-key.pem"),
                                true)));
    }

    @Test
    void whatIsWrittenReadsBack() throws IOException {
        for (String name : List.of("ssh", "sudo", "password", "ca.pem", "me.pem", "me-key.pem")) {
            Files.createFile(folder.resolve(name));
        }
        for (Plan plan : List.of(read(Files.readAllBytes(SAMPLE)), read(SMALL.getBytes(UTF_8)))) {
            assertThat(read(PlanWriter.write(plan, Map.of("m1", "two\nlines: 1"))
                            .getBytes(UTF_8)))
                    .isEqualTo(plan);
        }
    }

    @Test
    void aWrittenPlanSaysThatKubeadmHostsGetTheKeyOfTheCa() throws IOException {
        assertThat(PlanWriter.write(read(SMALL.getBytes(UTF_8)), Map.of()))
                .contains("issue: true", "except where kubeadm keeps one")
                .doesNotContain("never leave");
    }

    @Test
    void theWayToStopSurvivesARewrite() throws IOException {
        Plan plan = read(("stop: graceful\n" + SMALL).getBytes(UTF_8));
        Plan changed = plan.with(plan.certificates()).with(plan.goal(), true);

        assertThat(read(PlanWriter.write(changed, Map.of()).getBytes(UTF_8)).stop())
                .isEqualTo(Stop.GRACEFUL);
        assertThat(read(SMALL.getBytes(UTF_8)).stop()).isEqualTo(Stop.AUTO);
    }

    @Test
    void theTransportSurvivesARewrite() throws IOException {
        Plan plan = read((SMALL + "hosts:\n  transport: openssh\n").getBytes(UTF_8));

        assertThat(read(PlanWriter.write(plan, Map.of()).getBytes(UTF_8))
                        .connection()
                        .transport())
                .contains(Transport.OPENSSH);
        assertThat(PlanWriter.write(read(SMALL.getBytes(UTF_8)), Map.of())).doesNotContain("transport");
        assertThatThrownBy(() -> read((SMALL + "hosts:\n  transport: putty\n").getBytes(UTF_8)))
                .isInstanceOfSatisfying(
                        Failure.class, e -> assertThat(e.problem() + e.remedy()).contains("sshj", "openssh"));
    }

    @Test
    void anEditorsHabitsChangeNothing() throws IOException {
        String text = Files.readString(SAMPLE);
        Plan plain = read(text.getBytes(UTF_8));
        for (byte[] form : List.of(
                ("\uFEFF" + text).getBytes(UTF_8),
                text.replace("\n", "\r\n").getBytes(UTF_8),
                text.getBytes(UTF_16),
                ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(UTF_16LE),
                ("---\n" + text.replace("\n", "  \n").strip()).getBytes(UTF_8),
                (text + "---\n").getBytes(UTF_8),
                text.replace("  ", "\u00A0\u00A0").getBytes(UTF_8))) {
            assertThat(read(form)).isEqualTo(plain);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            plaintxt: close                   | 6 | plaintext
            `    untit: etcd`                 | 6 | unit
            hosts:~  ssh_config: x            | 7 | ssh-config
            plaintext: closed                 | 6 | loopback
            plaintext: keep~plaintext: close  | 7 | plaintext
            canary: soon                      | 6 | duration
            canary: 99999999999999999999s     | 6 | duration
            allow-downtime: maybe             | 6 | true
            spare-port: 70000                 | 6 | 65535
            `  - {name: m1, host: m2}`        | 6 | twice
            `  - {name: m2, host: -oProxy=x}` | 6 | SSH destination
            hosts:~\ttls-folder: /x           | 7 | tabs
            hosts:~  tls-folder: relative     | 7 | tls-folder
            etcd:~  user: root:hunter2        | 7 | password-file
            certificates:~  names: [https://a.test] | 7 | no scheme
            certificates:~  names: ["a.test:2379"]  | 7 | port
            certificates:~  names: ["*.a.test"]     | 7 | wildcard
            certificates:~  names: [bücher.test]    | 7 | xn--
            certificates:~  names: [192.0.2.300]    | 7 | not a host name
            certificates:~  names: a.test           | 7 | list
            `    address: m1.test`            | 6 | not an IP address
            `    address: 0.0.0.0`            | 6 | No peer
            ---~version: 1                    | 7 | second document
            """)
    void aMistakeGetsItsLineAndARemedy(String lines, int line, String said) {
        assertThatThrownBy(() -> PlanReader.parse(Path.of("p.yaml"), SMALL + lines.replace('~', '\n') + "\n"))
                .isInstanceOf(Failure.class)
                .hasMessageStartingWith("p.yaml:" + line + ":")
                .hasMessageContaining(said)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aLaterVersionIsNamedBeforeItsUnknownKeys() {
        assertThatThrownBy(() -> PlanReader.parse(SAMPLE, "novelty: 1\nversion: 2\n"))
                .hasMessageContaining("newer etcdtls");
    }

    @Test
    void sizeAndNestingHaveLimits() {
        assertThatThrownBy(() -> read(new byte[LocalFiles.MAX_BYTES + 1])).hasMessageContaining("1 MiB");
        assertThatThrownBy(() -> PlanReader.parse(SAMPLE, "a: " + "[".repeat(5000)))
                .hasMessageContaining("" + Yaml.MAX_DEPTH);
    }

    @Test
    void noDamageGivesAnythingButAPlanOrAnErrorWithItsPlace() throws IOException {
        Random random = new Random(1);
        String text = Files.readString(SAMPLE);
        String noise = " \n:-[]{}\"'#&*!|>~\0\t0";
        int refused = 0;
        for (int i = 0; i < 1500; i++) {
            int at = random.nextInt(text.length() - 20);
            try {
                PlanReader.parse(
                        SAMPLE,
                        text.substring(0, at)
                                + noise.charAt(random.nextInt(noise.length()))
                                + text.substring(at + random.nextInt(20)));
            } catch (Failure failure) {
                assertThat(failure.where()).matches(".*plan.yaml:\\d+");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(500);
    }
}
