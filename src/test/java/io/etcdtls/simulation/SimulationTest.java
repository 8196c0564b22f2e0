package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Drives whole commands, through the real lifecycle, audit, planners, machine and gate, against a model of etcd. */
class SimulationTest {
    private static final int USUAL_SCHEDULES = 800;
    /** How many mixed schedules follow the single faults. Raise it with -Dsimulation.schedules to search further. */
    private static final int SCHEDULES = Integer.getInteger("simulation.schedules", USUAL_SCHEDULES);

    /** Narrow the search to some scenarios with -Dsimulation.only=PATTERN. */
    private static final String ONLY = System.getProperty("simulation.only", ".*");

    /** Play only the schedules that failures name, with -Dsimulation.again=NUMBER,NUMBER. */
    private static final List<String> AGAIN =
            List.of(System.getProperty("simulation.again", "").split(","));

    /** A schedule depends on its number alone, so several processes can each take a part. */
    private static final int PARTS = Integer.getInteger("simulation.parts", 1);

    private static final int PART = Integer.getInteger("simulation.part", 1);

    private static final List<Command> AFTERWARDS = List.of(
            Command.RESUME,
            Command.RESUME,
            Command.RESUME,
            Command.ROLLBACK,
            Command.ROLLBACK,
            Command.ROLLBACK,
            Command.LOSE_THE_JOURNAL,
            Command.LOSE_THE_JOURNAL,
            Command.REVERT,
            Command.REVERT,
            Command.MIGRATE,
            Command.MIGRATE_AND_CLOSE,
            Command.RENEW,
            Command.NEW_CA,
            Command.DROP_OLD_CA,
            Command.REVOKE,
            Command.RESTART);

    private final Map<String, String> failures = new TreeMap<>();
    private int schedules;
    private int skipped;
    private final List<Integer> failed = new ArrayList<>();

    @Test
    void everyScheduleKeepsEveryPromise() {
        List<Scenario> usual = Stream.of(
                        Scenario.rolling(3, 0), Scenario.special(3), Scenario.policies(3), Scenario.rescues(3))
                .flatMap(List::stream)
                .filter(scenario -> scenario.name().matches(ONLY))
                .toList();
        List<Scenario> others = Stream.of(
                        Scenario.rolling(1, 0),
                        Scenario.rolling(2, 0),
                        Scenario.rolling(3, 1),
                        Scenario.rolling(5, 0),
                        Scenario.rescues(5),
                        Scenario.rolling(7, 0).subList(0, 1))
                .flatMap(List::stream)
                .toList();
        usual.forEach(this::everySingleFault);
        usual.forEach(this::everyClient);
        for (int mixed = 0; mixed < SCHEDULES; mixed++) {
            Random random = new Random(new SplittableRandom(schedules).nextLong());
            mixedFaults(pick(random, random.nextBoolean() ? usual : others), random);
        }
        System.out.printf(
                "Simulated %d schedules; this thread has used %d s of processor time.%n",
                schedules - skipped, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000_000);
        assertThat(String.join("\n\n", failures.values()))
                .as("%s failed; the shortest story of each broken promise", failed)
                .isEmpty();
    }

    private void everySingleFault(Scenario scenario) {
        for (Fault.Kind kind : Fault.Kind.values()) {
            for (int at = 0; at < scenario.chances(kind); at++) {
                // Several looks come between two actions, and faults at them are alike. A longer search tries them all.
                if (kind.target == Fault.Target.LOOK
                        && SCHEDULES <= USUAL_SCHEDULES
                        && (at + kind.name().length()) % 4 > 0) {
                    schedules++;
                    skipped++;
                    continue;
                }
                List<Command> afterwards = switch (schedules % 3) {
                    case 0 -> List.of();
                    case 1 -> List.of(Command.LOSE_THE_JOURNAL);
                    default -> List.of(scenario.job() == Command.RESCUE ? Command.RESCUE : Command.REVERT);
                };
                play(scenario, List.of(), List.of(new Fault(kind, at)), afterwards);
            }
        }
    }

    private void everyClient(Scenario scenario) {
        for (ModelClient client : ModelClient.EVERY) {
            play(scenario, List.of(client), List.of(), List.of());
        }
    }

    /** These reach into rollbacks, resumed runs and later jobs, and let the operator change their mind. */
    private void mixedFaults(Scenario scenario, Random random) {
        List<Fault> faults = Stream.generate(() -> pick(random, List.of(Fault.Kind.values())))
                .limit(1 + random.nextInt(4))
                .map(kind -> new Fault(kind, random.nextInt(1 + scenario.chances(kind) * 3 / 2)))
                .toList();
        play(
                scenario,
                Stream.generate(() -> pick(random, ModelClient.EVERY))
                        .limit(random.nextInt(3))
                        .toList(),
                faults,
                Stream.generate(() -> scenario.job() == Command.RESCUE ? Command.RESCUE : pick(random, AFTERWARDS))
                        .limit(random.nextInt(4))
                        .toList());
        // A long search has something to show before it ends.
        if (schedules % 50_000 == 0) {
            System.out.printf("%d schedules, of which these failed: %s%n", schedules, failed);
        }
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void play(Scenario scenario, List<ModelClient> clients, List<Fault> faults, List<Command> afterwards) {
        if ((!AGAIN.contains("") && !AGAIN.contains(String.valueOf(schedules + 1))) || schedules % PARTS != PART - 1) {
            schedules++;
            skipped++;
            return;
        }
        Trial trial = new Trial(scenario.start(), faults, new SplittableRandom(schedules++).nextLong());
        trial.cluster.clients = clients;
        trial.run(scenario.job());
        trial.waivesClients = false;
        afterwards.forEach(trial::run);
        Trial judged = WayOut.check(trial, scenario.job());

        if (!judged.judge.broken.isEmpty()) {
            failed.add(schedules);
            String kind = judged.judge.broken + " " + scenario.name().replaceFirst(", \\d.*", "");
            String story = scenario.name() + ", schedule " + schedules + ", " + clients + faults + " " + judged;
            // A long search shows each story as soon as it is the shortest of its kind.
            if (!failures.containsKey(kind)
                    || story.length() < failures.get(kind).length()) {
                failures.put(kind, story);
                System.out.println(story + "\n");
            }
        }
    }
}
