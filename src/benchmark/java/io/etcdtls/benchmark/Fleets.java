package io.etcdtls.benchmark;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** One status beside that of twenty plans. They all name one cluster, and each is still looked at over connections of its own. */
final class Fleets {
    private static final int PLANS = 20;

    private Fleets() {}

    static void compare(int runs) throws IOException {
        Table table = new Table("status");
        for (int members : List.of(1, 3)) {
            try (Workplace work = new Workplace();
                    Lab lab = Lab.builder().members(members).start();
                    SlowLine line = new SlowLine(Duration.ofMillis(50))) {
                List<Object> plans = migratedPlans(work);
                String cluster = members == 1 ? "1 member" : members + " members";
                measure(table, cluster, work, plans, runs);
                line.carrySsh(lab);
                measure(table, cluster + ", 50 ms away", work, plans, runs);
            }
        }
        table.print();
    }

    private static List<Object> migratedPlans(Workplace work) throws IOException {
        Path plan = work.path("plan.yaml");
        Tool.run("plan", "--host=m1", "--plaintext=close", "--canary=0s", "--allow-downtime", "--out=" + plan)
                .expect(0);
        Tool.run("migrate", "-f", plan.toString(), "--yes").expect(0);
        List<Object> plans = new ArrayList<>();
        for (int n = 1; n <= PLANS; n++) {
            plans.add(Files.copy(plan, work.path(n + ".yaml")));
            Files.copy(work.path("plan.yaml.journal"), work.path(n + ".yaml.journal"));
        }
        return plans;
    }

    private static void measure(Table table, String cluster, Workplace work, List<Object> plans, int runs)
            throws IOException {
        for (int run = 0; run < runs; run++) {
            for (int count : List.of(1, PLANS)) {
                List<Object> arguments = new ArrayList<>(List.of("status", "--check", "-f"));
                arguments.addAll(plans.subList(0, count));
                table.add(
                        cluster + (count == 1 ? ", 1 plan" : ", " + count + " plans"),
                        work.measure(Workplace.etcdtls(arguments.toArray()), Set.of(0)));
            }
        }
    }
}
