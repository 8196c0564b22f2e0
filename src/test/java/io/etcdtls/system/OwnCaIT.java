package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Vault;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/own-ca.md and the examples of docs/renewal.md. */
class OwnCaIT {
    @TempDir
    Path work;

    /** The first piece of the manual that fits. */
    private static String manual(String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(Path.of("docs/own-ca.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private static String served(Desk desk) {
        return desk.shell(
                        "openssl s_client -connect m1:2379 -cert pki/client.pem -key pki/client-key.pem </dev/null 2>/dev/null | openssl x509")
                .expect(0)
                .out();
    }

    private List<String> renewals() {
        return EarlierFiles.of(CertificateFolder.at(work.resolve("pki"))).stream()
                .map(EarlierFiles::run)
                .toList();
    }

    @Test
    void cfsslSignsAMigrationAndVaultItsRenewal() throws IOException {
        try (Vault vault = new Vault();
                Lab lab = Lab.builder().members(1).start()) {
            Desk desk = new Desk(lab, work, vault.awaitEnvironment());
            desk.shell("cp '" + Path.of("certs-templates").toAbsolutePath() + "'/cfssl*.json .\n" + """
                    cfssl gencert -initca cfssl-ca.json | cfssljson -bare ca
                    mkdir pki && cp ca.pem pki/
                    vault secrets enable -max-lease-ttl=2160h pki
                    cat ca.pem ca-key.pem | vault write pki/config/ca pem_bundle=-
                    """
                            + manual("(?s)```sh\n(vault write pki/roles.*?)```"))
                    .expect(0);
            desk.shell("'" + Tool.LAUNCHER
                            + "' plan --host m1 --certs pki --canary 0s --allow-downtime --out plan.yaml "
                            + manual("(--sign-command 'cfssl sign.*')"))
                    .expect(0);
            desk.run("migrate").expect(0);
            Files.delete(work.resolve("ca-key.pem"));
            String first = served(desk);

            // cfssl can sign no more, so these two would fail if they called it.
            assertThat(desk.run("rotate", "--if-expires-within", "30d")
                            .expect(0)
                            .words())
                    .contains("Nothing is due until");
            assertThat(Tool.run("rotate", "-f", desk.planFile().toString(), "--dry-run")
                            .expect(0)
                            .words())
                    .contains("stand-ins", "0 restarts");
            assertThat(desk.run("rotate").expect(3).words())
                    .contains("did not sign", "ca-key.pem", "Nothing was changed.");
            assertThat(renewals()).isEmpty();
            assertThat(served(desk)).isEqualTo(first);

            killDuringTheSnapshot(
                    desk, "--if-expires-within", "800d", "--sign-command", manual("--sign-command '(vault write.*)'"));
            desk.run("resume").expect(0);
            assertThat(served(desk)).isNotEqualTo(first);
            assertThat(Files.readString(desk.planFile()))
                    .contains("vault write")
                    .doesNotContain("cfssl");
            assertThat(renewals()).hasSize(1);
            assertThat(desk.shell("find . -name '*ca-key*'").out()).isEmpty();
            assertAlertsFit(Tool.run("certs", "expiry", "-f", desk.planFile().toString(), "-o", "prometheus")
                    .expect(0)
                    .out());

            desk.run("rollback").expect(0);
            assertThat(served(desk)).isEqualTo(first);
            assertThat(renewals()).isEmpty();
            assertThat(desk.run("prune").expect(0).words()).contains("keep", "nothing to remove");

            moveToACaThatNothingCrossSigns(desk);
        }
    }

    /** The rotation is in the journal by then, and its sign command is not yet in the plan. */
    private static void killDuringTheSnapshot(Desk desk, String... options) throws IOException {
        Lab lab = desk.lab();
        Files.writeString(desk.planFile(), "hosts:\n  snapshot-folder: /var/backups\n", StandardOpenOption.APPEND);
        lab.must(1, """
        install /dev/stdin /usr/local/bin/etcdctl <<'END'
        #!/bin/sh
        : >/run/stalled
        while [ -e /run/stalled ]; do sleep 0.05; done
        exit 1
        END
        """);
        try (Running rotation = desk.start("rotate", options)) {
            Desk.await(
                    "the snapshot has begun",
                    () -> lab.on(1, "test -e /run/stalled").exit() == 0);
            rotation.kill();
        }
        lab.must(1, "rm /usr/local/bin/etcdctl /run/stalled");
        assertThat(Files.readString(desk.planFile())).doesNotContain("vault write");
    }

    /** The old CA's key is gone, so the clients have to learn of the new CA before the members show it. */
    private void moveToACaThatNothingCrossSigns(Desk desk) throws IOException {
        OpensslPki next = OpensslPki.sound(work.resolve("next"), 1);
        String folder = next.folder().toString();
        String old = served(desk);
        assertThat(desk.run("rotate", "--certs", folder).expect(0).words())
                .contains("plan.yaml.both-cas.pem", "--ignore-check tls-client");
        assertThat(desk.run("rotate", "--certs", folder).expect(3).words()).contains("error tls-client");
        assertThat(served(desk)).isEqualTo(old);

        // The application keeps its old pair, and takes the file with both CAs.
        desk.shell("cp plan.yaml.both-cas.pem pki/client.pem pki/client-key.pem "
                        + desk.lab().root(1) + "/root")
                .expect(0);
        String etcdctl = "etcdctl --endpoints " + desk.url("https", 1)
                + " --cacert /root/plan.yaml.both-cas.pem --cert /root/client.pem --key /root/client-key.pem ";
        desk.lab().must(1, etcdctl + "put key before");
        desk.run("rotate", "--certs", folder, "--ignore-check", "tls-client").expect(0);
        assertThat(served(desk)).isEqualTo(Files.readString(next.cert("m1")));
        desk.lab().must(1, etcdctl + "put key after");

        // For all that TLS shows, it may trust the new CA alone by now.
        desk.lab().must(1, "systemd-run -u application " + etcdctl + "watch key");
        desk.edit("canary: 0s", "canary: 1s");
        assertThat(desk.run("rollback").expect(3).words()).contains("error tls-client", "application.service");
        assertThat(served(desk)).isNotEqualTo(old);
    }

    private static void assertAlertsFit(String metrics) throws IOException {
        String rules = Files.readString(Path.of("examples/prometheus-alerts.yaml"));
        assertThat(Pattern.compile("etcdtls_\\w+").matcher(rules).results().map(found -> found.group()))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(metrics).containsPattern("(?m)^" + name + "[ {]"));
        assertThat(Pattern.compile("\\$labels\\.(\\w+)")
                        .matcher(rules)
                        .results()
                        .map(found -> found.group(1)))
                .isNotEmpty()
                .allSatisfy(label -> assertThat(metrics).contains(label + "=\""));
        assertThat(metrics).containsPattern("role=\"\\w+-ca\"");
    }

    @Test
    void systemdAcceptsTheExampleUnits() throws IOException {
        List<String> arguments = new ArrayList<>(List.of("verify"));
        for (String unit : List.of("renew@.service", "renew@.timer", "expiry@.service", "expiry@.timer")) {
            String text = Files.readString(Path.of("examples/etcdtls-" + unit))
                    .replace("/usr/bin/etcdtls", Tool.LAUNCHER.toString());
            Files.writeString(work.resolve("etcdtls-" + unit), text);
            arguments.add(work.resolve("etcdtls-" + unit.replace("@", "@east")).toString());
        }
        // An unknown key is only a warning.
        assertThat(Tool.run(Path.of("systemd-analyze"), Map.of(), arguments.toArray(String[]::new))
                        .expect(0)
                        .words())
                .doesNotContain("etcdtls-");
    }
}
