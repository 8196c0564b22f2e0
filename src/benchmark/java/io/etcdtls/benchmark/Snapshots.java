package io.etcdtls.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Json;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A run's snapshot beside etcdctl's through an SSH tunnel. One member, since the lab keeps its disks in memory. */
final class Snapshots {
    private static final String TUNNEL = "127.0.0.1:12379";

    private Snapshots() {}

    static void compare(int runs) throws IOException {
        Table table = new Table("snapshot");
        try (Workplace work = new Workplace();
                Lab lab = Lab.builder()
                        .members(1)
                        .settings((n, settings) -> {
                            settings.put("quota-backend-bytes", Long.toString(8L << 30));
                            // The log is cut only at etcd's own snapshots, and would hold every value once more.
                            settings.put("snapshot-count", "100");
                        })
                        .start()) {
            Path plan = work.path("plan.yaml");
            Tool.run(
                            "plan",
                            "--host=m1",
                            "--certs=" + OpensslPki.sound(work.path("pki"), 1).folder(),
                            "--allow-downtime",
                            "--out=" + plan)
                    .expect(0);
            int filled = 0;
            for (int megabytes : List.of(300, 1000, 4000)) {
                lab.fill(megabytes - filled);
                filled = megabytes;
                for (int run = 0; run < runs; run++) {
                    table.add(megabytes + " MB, etcdctl", etcdctl(lab, work));
                    for (String transport : List.of("sshj", "openssh")) {
                        table.add(megabytes + " MB, " + transport, etcdtls(work, plan, transport));
                    }
                }
            }
        }
        table.print();
    }

    private static Map<String, Double> etcdctl(Lab lab, Workplace work) throws IOException {
        try (Running tunnel = Tool.start(
                Path.of("ssh"),
                Map.of(),
                "-N",
                "-L",
                TUNNEL + ":127.0.0.1:2379",
                "-o",
                "PermitLocalCommand=yes",
                "-o",
                "LocalCommand=echo open",
                "m1")) {
            tunnel.awaitLine("open");
            Path file = work.path("etcdctl.db");
            Map<String, Double> figures = work.measure(
                    List.of(
                            lab.root(1).resolve("usr/bin/etcdctl").toString(),
                            "--endpoints=http://" + TUNNEL,
                            "snapshot",
                            "save",
                            file.toString()),
                    Set.of(0));
            Files.delete(file);
            figures.remove("CPU seconds");
            return figures;
        }
    }

    /** The time from the plan's steps to the verified snapshot, and the memory of the whole migration. */
    private static Map<String, Double> etcdtls(Workplace work, Path plan, String transport) throws IOException {
        Map<String, Double> figures = work.measure(
                Workplace.etcdtls("migrate", "-f", plan, "--yes", "-o", "json", "--transport", transport), Set.of(0));
        Map<String, JsonNode> events = new HashMap<>();
        for (String line : work.lastOutput().lines().toList()) {
            JsonNode event = Json.parse(line);
            events.put(event.path("event").asText(), event);
        }
        Function<String, Instant> time =
                name -> Instant.parse(events.get(name).path("time").asText());
        figures.put(
                "seconds",
                Duration.between(time.apply("steps"), time.apply("snapshot")).toMillis() / 1000.0);
        figures.remove("CPU seconds");
        Files.delete(Path.of(events.get("snapshot").path("file").asText()));
        Tool.run("rollback", "-f", plan.toString(), "--yes").expect(0);
        return figures;
    }
}
