package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.lab.Disruption;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever is done to a cluster, status says so, and the commands that it names bring the cluster back to its plan. */
class StatusIT {
    private static final String CONFIG = "/etc/etcd/etcd.yml";

    @TempDir
    Path folder;

    @Test
    void everyDifferenceIsNamedAndItsCommandEndsIt() throws IOException {
        try (Lab lab = Lab.builder()
                .layout(Layout.DEBIAN, Layout.DEBIAN, Layout.CONFIG_FILE)
                .start()) {
            Desk desk = new Desk(lab, folder);
            lab.must(3, "cp " + CONFIG + " /root/http.yml");
            desk.plan("--canary", "0s", "--plaintext", "close");
            assertThat(follow(desk)).containsExactly("migrate");
            lab.useTls(desk.pki());

            filesGoBackToHttp(desk);
            aMemberIsNotInThePlan(desk);
            theCaChanges(desk);
        }
    }

    private static void filesGoBackToHttp(Desk desk) throws IOException {
        Lab lab = desk.lab();
        lab.must(
                2,
                "rm -r /etc/systemd/system/etcd.service.d; systemctl daemon-reload; echo ETCD_SNAPSHOT_COUNT=7777 >>/etc/default/etcd");
        lab.must(3, "cat /root/http.yml >" + CONFIG);
        Disruption before = Disruption.of(lab);

        assertThat(desk.run("status", "--check").expect(3).words())
                .contains("m2: Its files", "m3: Its files", "would be cut off from its peers")
                .contains("Next: etcdtls migrate")
                .doesNotContain("as the plan wants");
        assertThat(desk.run("handover").expect(3).words()).contains("config-pending", "Do not restart it");
        desk.run("migrate").expect(0);
        // The other edit is the operator's to apply.
        assertThat(desk.run("status", "--check").expect(3).words())
                .contains("snapshot-count")
                .doesNotContain("cut off");

        Disruption.of(lab).since(before).assertRestarts(0);
        aRestartStopsAndIsFinished(desk);
        lab.assertMutualTls(desk.pki());
    }

    private static void aRestartStopsAndIsFinished(Desk desk) throws IOException {
        Lab lab = desk.lab();
        assertThat(desk.run("status").expect(0).words()).contains("Next: etcdtls restart");
        // No check can know that this unit fails.
        String broken = "/etc/systemd/system/etcd.service.d/broken.conf";
        lab.must(1, "printf '[Service]\\nExecStartPre=/bin/false\\nRestart=no\\n' >" + broken);
        Disruption before = Disruption.of(lab);
        assertThat(desk.run("restart").expect(6).words())
                .contains("only goes forward", "snapshot-count=7777", "m1", "To go on: etcdtls restart");

        lab.must(1, "rm " + broken);
        try (Running run = desk.start("restart")) {
            run.awaitLine("] m1 .*voters 3/3");
            run.kill();
        }
        Files.delete(desk.folder().resolve("plan.yaml.journal"));
        lab.awaitHealthy();
        assertThat(follow(desk)).containsExactly("restart");
        assertThat(Disruption.of(lab).since(before).starts()).containsExactly(1, 1, 1);
        assertThat(Tool.run("rollback", "-f", desk.planFile().toString(), "--dry-run")
                        .words())
                .contains("would undo the migration");
    }

    private static void aMemberIsNotInThePlan(Desk desk) throws IOException {
        String plan = desk.planFile().toString();
        Files.writeString(
                desk.planFile(), Files.readString(desk.planFile()).replaceAll("(?m)^ *- name: m3.*\n(    .*\n)*", ""));

        assertThat(Tool.run("certs", "expiry", "-f", plan).expect(3).words()).contains("m3", "not in the plan");
        assertThat(Tool.run(
                                "export",
                                "-f",
                                plan,
                                "--out",
                                desk.folder().resolve("export").toString())
                        .expect(3)
                        .words())
                .contains("m3", "not in the plan");
        assertThat(desk.run("rotate", "--if-expires-within", "30d").expect(3).words())
                .contains("member-foreign m3");
        assertThat(follow(desk)).containsExactly("plan");
    }

    private static void theCaChanges(Desk desk) throws IOException {
        String plan = desk.planFile().toString();
        String earlier = Files.readString(desk.planFile());
        String next = desk.folder().resolve("next").toString();
        Tool.run("certs", "issue", "-f", plan, "--out", next).expect(0);

        assertThat(desk.run("rotate", "--certs", next).expect(0).words())
                .contains("still trust the CA", "--drop-old-ca")
                .doesNotContain("Done");
        assertThat(Tool.run("audit", "-f", plan).expect(0).words()).contains("warning ca-old-trusted");

        // An older copy of the plan must not lead back to the old CA.
        Files.writeString(desk.planFile(), earlier);
        assertThat(follow(desk)).containsExactly("plan", "rotate");
        desk.lab().assertMutualTls(Path.of(next));
    }

    /** Runs what status names next, as printed, until it names nothing. Returns those commands. */
    private static List<String> follow(Desk desk) throws IOException {
        List<String> commands = new ArrayList<>();
        while (commands.size() <= 5) {
            Result status = desk.run("status", "--check", "-o", "json");
            String next = new ObjectMapper().readTree(status.out()).get("next").textValue();
            if (next == null) {
                status.expect(0);
                break;
            }
            status.expect(3);
            String[] words =
                    (next.replaceFirst("^etcdtls ", "") + (next.startsWith("etcdtls plan") ? "" : " --yes")).split(" ");
            Tool.run(words).expect(0);
            commands.add(words[0]);
        }
        return commands;
    }
}
