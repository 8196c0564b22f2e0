package io.etcdtls.benchmark;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Prints the figures of docs/measurements.md. Start it with ./run-benchmark, which gives it a lab. */
public final class Benchmark {
    private interface Part {
        void run() throws IOException;
    }

    private Benchmark() {}

    /** Takes the names of the parts to run, or none for all. RUNS in the environment says how often. */
    public static void main(String[] arguments) throws IOException {
        int runs = Integer.parseInt(System.getenv().getOrDefault("RUNS", "5"));
        Map<String, Part> parts = new LinkedHashMap<>();
        parts.put("three", () -> Migrations.besideBaselines(3, true, runs));
        parts.put("five", () -> Migrations.besideBaselines(5, false, runs));
        parts.put("kinds", () -> Kinds.compare(runs));
        parts.put("delay", () -> Migrations.fromAfar(runs));
        parts.put("memory", () -> Migrations.withData(runs));
        parts.put("snapshot", () -> Snapshots.compare(runs));
        parts.put("audit", () -> Audits.live(runs));
        parts.put("offline", () -> Audits.offline(runs));
        parts.put("fleet", () -> Fleets.compare(runs));
        List<String> wanted = arguments.length == 0 ? List.copyOf(parts.keySet()) : List.of(arguments);
        parts.put("classes", ClassList::record);
        if (!parts.keySet().containsAll(wanted)) {
            System.err.println("The parts are: " + String.join(", ", parts.keySet()) + ".");
            System.exit(2);
        }
        for (String name : wanted) {
            parts.get(name).run();
        }
    }
}
