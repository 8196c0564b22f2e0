package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The fleet play under real Ansible. Each of the lab's two hosts is a cluster of its own. */
class FleetIT {
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    Path work;

    @Test
    void thePlayStopsAtTheFirstFailureAndReportsOnlyRealChanges() throws IOException {
        try (Lab lab = Lab.builder()
                .members(2)
                .settings((n, settings) ->
                        settings.put("initial-cluster", "m" + n + "=" + settings.get("initial-advertise-peer-urls")))
                .start()) {
            Path pki = OpensslPki.sound(Files.createDirectory(work.resolve("pki")), 2)
                    .folder();
            Path east = plan("east.yaml", "m1", pki);
            plan("west.yaml", "m2", pki);
            List<String> before = state(lab);

            assertThat(play(List.of("west.yaml", "missing.yaml")).expect(2).out())
                    .contains("The plan cannot be read", "changed=0")
                    .doesNotContain("TASK [Migrate");

            // A file in the snapshot folder's place passes the audit, and stops the migration before its first step.
            Files.writeString(east, "snapshot-folder: snapshots\n", StandardOpenOption.APPEND);
            Path obstacle = Files.createFile(work.resolve("snapshots"));
            assertThat(play(List.of("east.yaml", "west.yaml")).expect(2).out())
                    .contains("TASK [Migrate east.yaml]", "\"changed\": false", "changed=0")
                    .doesNotContain("TASK [Migrate west.yaml]");

            assertThat(play(List.of("west.yaml"), "--check").expect(0).out()).contains("changed=1");
            assertThat(state(lab)).isEqualTo(before);

            Files.delete(obstacle);
            assertOnlyEvents(Tool.run("migrate", "-f", east.toString(), "--yes", "-o", "json")
                    .expect(0));

            assertThat(play(List.of("east.yaml", "west.yaml")).expect(0).out())
                    .containsPattern("Migrate east.yaml] \\*+\nok:")
                    .containsPattern("Migrate west.yaml] \\*+\nchanged:");
            for (int n = 1; n <= 2; n++) {
                Result members = lab.etcdctl(
                        "--endpoints=https://" + lab.address(n) + ":2379",
                        "--cacert=" + pki.resolve("ca.pem"),
                        "--cert=" + pki.resolve("client.pem"),
                        "--key=" + pki.resolve("client-key.pem"),
                        "member",
                        "list");
                assertThat(members.expect(0).out())
                        .contains("https://" + lab.address(n) + ":2380")
                        .doesNotContain("http://");
            }

            assertOverview(east, work.resolve("west.yaml"));

            // The lab's CA lasts ten years, so with a longer notice it is about to end.
            assertThat(play(List.of("east.yaml"), "-e", "etcdtls_days=4000")
                            .expect(2)
                            .out())
                    .contains("error east: the CA", "rotate the CA");
            assertThat(play(
                                    "renew.yaml",
                                    List.of("missing.yaml", "west.yaml"),
                                    "-e",
                                    "etcdtls_days=1",
                                    "-e",
                                    "etcdtls_reports=reports")
                            .expect(2)
                            .out())
                    .contains("Nothing is due until", "Report: reports/west-yaml-rotate-", "missing.yaml: exit 2");
        }
    }

    private static void assertOverview(Path east, Path west) throws IOException {
        Files.writeString(east, "name: east\n", StandardOpenOption.APPEND);
        assertThat(Tool.run("status", "-f", east.toString(), "-f", west.toString(), "--check")
                        .expect(0)
                        .out())
                .hasLineCount(3)
                .containsPattern("(?m)^east +1/1 .* as planned$");
        assertThat(Tool.run(
                                "certs",
                                "expiry",
                                "-o",
                                "prometheus",
                                "-f",
                                east.toString(),
                                "missing.yaml",
                                west.toString(),
                                east.toString())
                        .expect(2)
                        .out()
                        .lines())
                .doesNotHaveDuplicates()
                .contains(
                        "etcdtls_certificate_unread{cluster=\"east\"} 0",
                        "etcdtls_certificate_unread{cluster=\"missing.yaml\"} 1");
    }

    /** A fingerprint lists the members of whichever cluster answers first, so each is asked here by itself. */
    private static List<String> state(Lab lab) {
        List<String> lines = new ArrayList<>(lab.fingerprint());
        lines.removeIf(line -> line.startsWith("member "));
        for (int n = 1; n <= lab.members(); n++) {
            lines.add(lab.etcdctl("--endpoints=http://" + lab.address(n) + ":2379", "member", "list")
                    .expect(0)
                    .out());
        }
        return lines;
    }

    private static void assertOnlyEvents(Result run) throws IOException {
        List<String> names = new ArrayList<>();
        for (String line : run.out().lines().toList()) {
            JsonNode event = JSON.readTree(line);
            assertThat(event.path("version").asInt()).as(line).isEqualTo(1);
            assertThat(Instant.parse(event.path("time").asText())).isAfter(Instant.EPOCH);
            names.add(event.path("event").asText());
        }
        assertThat(names)
                .containsSubsequence("audit", "steps", "snapshot", "intent", "passed", "result")
                .endsWith("exit");
        String manual = Files.readString(Path.of("docs/automation.md"));
        assertThat(names).allMatch(name -> manual.contains("`" + name + "`"), "is in docs/automation.md");
    }

    private Path plan(String name, String host, Path pki) {
        Path plan = work.resolve(name);
        Tool.run(
                        "plan",
                        "--host=" + host,
                        "--certs=" + pki,
                        "--plaintext=close",
                        "--canary=0s",
                        "--allow-downtime",
                        "--out=" + plan)
                .expect(0);
        return plan;
    }

    private Result play(List<String> plans, String... options) throws IOException {
        return play("migrate.yaml", plans, options);
    }

    private Result play(String play, List<String> plans, String... options) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                Path.of("playbooks/fleet", play).toAbsolutePath().toString(),
                "-e",
                JSON.writeValueAsString(Map.of("etcdtls_command", Tool.LAUNCHER.toString(), "etcdtls_plans", plans))));
        arguments.addAll(List.of(options));
        return Tool.run(
                Path.of("ansible-playbook"),
                Map.of(
                        "PWD",
                        work.toString(),
                        "ANSIBLE_HOME",
                        work.resolve("ansible").toString(),
                        "LC_ALL",
                        "C.UTF-8"),
                arguments.toArray(String[]::new));
    }
}
