package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.lab.Disruption;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import io.etcdtls.report.ReportedCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RotationIT {
    @TempDir
    Path work;

    private String plan(OpensslPki pki) {
        String plan = work.resolve("plan.yaml").toString();
        Tool.run("plan", "--host", "m1", "--certs", pki.folder().toString(), "--canary", "1s", "--out", plan)
                .expect(0);
        return plan;
    }

    private static Set<String> served(String plan) throws IOException {
        return new ObjectMapper()
                .readTree(Tool.run("certs", "expiry", "-f", plan, "-o", "json")
                        .expect(0)
                        .out())
                .get("certificates")
                .valueStream()
                .filter(found -> found.get("source").asText().equals("served"))
                .map(found -> found.get("sha256").asText())
                .collect(Collectors.toSet());
    }

    private static Result put(Lab lab, OpensslPki client) {
        return lab.etcdctl(
                "--endpoints=https://" + lab.address(1) + ":2379",
                "--cacert",
                client.cert("ca").toString(),
                "--cert",
                client.cert("client").toString(),
                "--key",
                client.key("client").toString(),
                "put",
                "k",
                "v");
    }

    @Test
    void renewsAForeignClusterWithNoRestartAndRollsBack() throws IOException {
        OpensslPki pki = OpensslPki.sound(work.resolve("old"), 3);
        try (Lab lab = TlsLab.start(pki);
                Witness witness = Witness.switching(lab, pki.folder())) {
            String plan = plan(pki);
            String planText = Files.readString(Path.of(plan));
            Disruption atFirst = Disruption.of(lab);
            Set<String> before = served(plan);
            assertThat(Tool.run("certs", "expiry", "-f", plan, "--warn", "400d", "-o", "prometheus")
                            .expect(3)
                            .out())
                    .contains(
                            "etcdtls_certificate_expiry_timestamp_seconds{member=\"m2\",role=\"peer\",source=\"served\"");
            Path html = work.resolve("report.html");
            assertThat(Tool.run("rotate", "-f", plan, "--dry-run", "--report", html.toString())
                            .expect(0)
                            .out())
                    .contains("member.pem", "0 restarts")
                    .doesNotContain("BEGIN");
            assertThat(served(plan)).isEqualTo(before);

            assertThat(ReportedCommand.words(html))
                    .containsSubsequence("Nothing was changed.", "would be installed", "(throw-away)");

            Tool.run("rotate", "-f", plan, "--yes", "--report", html.toString()).expect(0);
            String page = ReportedCommand.words(html);
            assertThat(page)
                    .containsSubsequence(
                            "Exit 0",
                            "etcdtls rollback -f " + plan + " --yes",
                            work.resolve("snapshot-").toString(),
                            "passed: ",
                            "Clients before",
                            "10.77.0.1 ",
                            "Clients after",
                            "10.77.0.1 ")
                    .doesNotContain("throw-away", "PRIVATE KEY");
            assertThat(before)
                    .allSatisfy(old -> assertThat(page)
                            .containsSubsequence(ReportedCommand.fingerprint(old), "Certificates after"));
            Set<String> renewed = served(plan);
            assertThat(renewed)
                    .allSatisfy(leaf -> assertThat(page)
                            .containsSubsequence("Certificates after", ReportedCommand.fingerprint(leaf)));

            assertThat(renewed).hasSize(3).doesNotContainAnyElementsOf(before);
            assertThat(lab.must(1, "ls -A /etc/ssl/etcd").lines())
                    .containsExactlyInAnyOrder("ca.pem", "member.pem", "member-key.pem");
            assertThat(Files.readString(Path.of(plan))).isEqualTo(planText);

            Tool.run("rollback", "-f", plan, "--yes").expect(0);

            assertThat(served(plan)).isEqualTo(before);
            assertThat(Files.readString(Path.of(plan))).isEqualTo(planText);
            Disruption.of(lab).since(atFirst).assertNone();
            assertThat(witness.finish()).matches(report -> report.acked() > 0 && report.lost() == 0);
        }
    }

    @Test
    void movesToANewCaOfTheSameNameAcrossAKill() throws IOException {
        OpensslPki old = OpensslPki.sound(work.resolve("old"), 3);
        OpensslPki next = OpensslPki.sound(work.resolve("new"), 3);
        IntStream.rangeClosed(1, 3)
                .forEach(n ->
                        next.member(n).names("IP:10.77.0.1" + n, "IP:127.0.0.1").issue());
        try (Lab lab = TlsLab.start(old)) {
            String plan = plan(old);
            Disruption atFirst = Disruption.of(lab);
            String stalePlan =
                    Files.copy(Path.of(plan), work.resolve("stale.yaml")).toString();
            try (Witness witness = Witness.switching(lab, old.folder())) {
                try (Running run = Tool.start(
                        "rotate", "-f", plan, "--certs", next.folder().toString(), "--yes")) {
                    run.awaitLine("drops m1, localhost");
                    run.awaitLine("\\[2/5].*restart");
                    run.kill().finish();
                }
                Tool.run("resume", "-f", plan, "--yes").expect(0);
                assertThat(Files.readString(Path.of(plan))).contains("folder: new\n");
                put(lab, old).expect(0);
                put(lab, next).expect(0);
                // One rolling restart to trust both CAs, and one because the pair that both ports share is split: only
                // the client port's is cross-signed. One member does both at once. The restart that the kill left under
                // way may be made again.
                Disruption.of(lab).since(atFirst).assertRestarts(5, 5 + 1).assertTerms(2);

                // A renewal before the drop has to keep the cross-signed CA, although its name does not tell it apart.
                Set<String> beforeRenewal = served(plan);
                Tool.run("rotate", "-f", plan, "--yes").expect(0);
                assertThat(served(plan)).doesNotContainAnyElementsOf(beforeRenewal);
                put(lab, old).expect(0);

                assertThat(Tool.run("rotate", "-f", plan, "--drop-old-ca", "--yes")
                                .expect(5)
                                .err())
                        .contains("a TLS client was rejected, from 10.77.0.1");
                assertThat(witness.finish()).matches(report -> report.acked() > 0 && report.lost() == 0);
            }
            // On a busy machine the witness gives up on handshake after handshake, as a locked-out client does.
            Files.writeString(Path.of(plan), Files.readString(Path.of(plan)).replace("canary: 1s", "canary: 0s"));
            Disruption trustingBoth = Disruption.of(lab.useTls(next.folder()));
            try (Witness witness = Witness.switching(lab, next.folder())) {
                Tool.run("rotate", "-f", plan, "--certs", next.folder().toString(), "--drop-old-ca", "--yes")
                        .expect(0);
                assertThat(witness.finish()).matches(report -> report.acked() > 0 && report.lost() == 0);
            }
            assertThat(put(lab, old).exit()).isNotZero();
            Disruption dropped = Disruption.of(lab);
            dropped.since(trustingBoth).assertRestarts(3).assertTerms(1);
            Set<String> rotated = served(plan);
            Tool.run("migrate", "-f", plan, "--yes").expect(0);
            // A plan from before the rotation is refused, since its client pair no longer works.
            Tool.run("migrate", "-f", stalePlan, "--yes").expect(3);
            Disruption.of(lab).since(dropped).assertNone();
            assertThat(served(plan)).isEqualTo(rotated);
        }
    }

    @Test
    void requestsThatCfsslAnswersMigrateAndRenewWithNoChangeOfCa() throws Exception {
        try (Lab lab = Lab.builder().members(1).start()) {
            Desk desk = new Desk(lab, work, Map.of());
            String functions = "templates='" + Tool.LAUNCHER.resolveSibling("certs-templates") + "' tool='"
                    + Tool.LAUNCHER + "'\n" + """
                    sign() { cfssl sign -ca ca.pem -ca-key ca-key.pem -config "$templates/cfssl.json" -profile $1 $2.csr | cfssljson -bare $3; }
                    answer() { sign server $1/m1 a; sign client $1/client b; sign client $1/billing c; }
                    set -e
                    """;
            desk.shell(functions + """
                    cfssl gencert -initca "$templates/cfssl-ca.json" | cfssljson -bare ca
                    echo sesame >passphrase
                    "$tool" certs issue --host m1 --client billing --out pki --csr --ca-passphrase-file passphrase
                    answer pki
                    "$tool" certs import pki a.pem b.pem c.pem ca.pem
                    "$tool" certs check pki
                    "$tool" plan --host m1 --certs pki --canary 0s --allow-downtime --out plan.yaml
                    """).expect(0);
            assertThat(desk.run("migrate").expect(0).words()).doesNotContain("peer-trust-shared");

            desk.shell(functions + """
                    "$tool" certs issue -f plan.yaml --out next --csr --ca-passphrase-file passphrase
                    answer next
                    "$tool" certs import next a.pem b.pem c.pem
                    """).expect(0);
            assertThat(desk.run("rotate", "--certs", work.resolve("next").toString())
                            .expect(0)
                            .words())
                    .contains("0 restarts");
            assertThat(work.resolve("next/peer-ca.pem")).hasSameTextualContentAs(work.resolve("pki/peer-ca.pem"));
            assertThat(work.resolve("next/peer-ca-key.pem")).content().contains("ENCRYPTED");
        }
    }
}
