package io.etcdtls.benchmark;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Migrations of fresh clusters under write load, each checked from outside afterwards. */
final class Migrations {
    /** Gets ready, untimed, and returns the command to time. */
    private interface Way {
        List<String> prepare(Lab lab, Workplace work) throws IOException;
    }

    private Migrations() {}

    static void besideBaselines(int members, boolean withSlowerWays, int runs) throws IOException {
        Table table = new Table(members + " members");
        for (int run = 0; run < runs; run++) {
            table.add("etcdtls", migrate(members, Migrations::etcdtls));
            table.add("bare script", migrate(members, Migrations::bareScript));
            if (withSlowerWays) {
                table.add("etcdtls, stop: graceful", migrate(members, Migrations::graceful));
                table.add("Ansible", migrate(members, Migrations::ansible));
            }
        }
        table.print();
    }

    static void fromAfar(int runs) throws IOException {
        Table table = new Table("round trip to the hosts");
        for (int run = 0; run < runs; run++) {
            table.add("direct", migrate(3, Migrations::etcdtls));
            try (SlowLine line = new SlowLine(Duration.ofMillis(50))) {
                table.add("50 ms", migrate(3, (lab, work) -> {
                    line.carrySsh(lab);
                    return etcdtls(lab, work);
                }));
            }
        }
        table.print();
    }

    static void withData(int runs) throws IOException {
        Table table = new Table("database");
        for (int run = 0; run < runs; run++) {
            for (int megabytes : List.of(100, 1000)) {
                table.add(megabytes + " MB", migrate(3, (lab, work) -> {
                    lab.fill(megabytes);
                    return etcdtls(lab, work);
                }));
            }
        }
        table.print();
    }

    private static Map<String, Double> migrate(int members, Way way) throws IOException {
        try (Workplace work = new Workplace();
                Lab lab = Lab.builder().members(members).start()) {
            Path pki = OpensslPki.sound(work.path("pki"), members).folder();
            List<String> command = way.prepare(lab.useTls(pki), work);
            long starts = starts(lab);
            try (Witness witness = Witness.switching(lab, pki)) {
                Map<String, Double> figures = work.measure(command, Set.of(0));
                Witness.Report report = witness.finish();
                lab.assertMutualTls(pki);
                figures.put("restarts", (double) (starts(lab) - starts));
                figures.put("terms", (double) report.terms());
                figures.put("stall ms", (double) report.stallMillis());
                figures.put("lost", (double) report.lost());
                return figures;
            }
        }
    }

    /** By systemd's count, not the tool's. */
    private static long starts(Lab lab) {
        return IntStream.rangeClosed(1, lab.members())
                .mapToLong(n -> lab.must(n, "journalctl --sync; journalctl -q -o cat -t systemd -u " + lab.unit(n))
                        .lines()
                        .filter(line -> line.startsWith("Started "))
                        .count())
                .sum();
    }

    private static List<String> etcdtls(Lab lab, Workplace work) {
        Path plan = work.path("plan.yaml");
        Tool.run(
                        "plan",
                        "--host=m1",
                        "--certs=" + work.path("pki"),
                        "--plaintext=close",
                        "--canary=0s",
                        "--out=" + plan)
                .expect(0);
        return Workplace.etcdtls("migrate", "-f", plan, "--yes");
    }

    /** It waits out each stop, as the script does. */
    private static List<String> graceful(Lab lab, Workplace work) throws IOException {
        List<String> command = etcdtls(lab, work);
        Path plan = work.path("plan.yaml");
        Files.writeString(plan, Files.readString(plan).replaceAll("(?m)^stop:.*", "") + "\nstop: graceful\n");
        return command;
    }

    private static List<String> bareScript(Lab lab, Workplace work) {
        return List.of(
                "src/benchmark/bare-script",
                lab.root(1).resolve("usr/bin/etcdctl").toString(),
                work.path("pki").toString(),
                String.valueOf(lab.members()));
    }

    private static List<String> ansible(Lab lab, Workplace work) {
        return List.of(
                "ansible-playbook",
                "-i",
                Workplace.inventory(lab),
                "-e",
                "pki=" + work.path("pki"),
                "src/benchmark/rolling.yaml");
    }
}
