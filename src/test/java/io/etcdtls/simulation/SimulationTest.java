package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Url;
import io.etcdtls.migration.Ending;
import io.etcdtls.migration.Gate;
import io.etcdtls.migration.Observation;
import io.etcdtls.migration.Progress;
import io.etcdtls.migration.QuorumGate;
import io.etcdtls.migration.Run;
import io.etcdtls.migration.Verdict;
import io.etcdtls.plan.MemberState;
import io.etcdtls.plan.MigrationPlanner;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.Intent;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the real planners, machine, gate and loop against a model of etcd, under every single fault and seeded mixes. */
class SimulationTest {
    private static final List<Integer> SIZES = List.of(1, 2, 3, 5, 7);
    /** For each scenario. Raise it with -Dsimulation.mixes to search further. */
    private static final int MIXES = Integer.getInteger("simulation.mixes", 100);

    private static final Gate NO_GATE = new Gate() {
        @Override
        public Verdict before(Run run, Progress progress, int step, Observation seen) {
            return Verdict.proceed("");
        }

        @Override
        public Verdict after(Run run, Progress progress, int step, Observation seen) {
            return Verdict.proceed("");
        }
    };

    private final Map<String, String> failures = new TreeMap<>();
    private int schedules;
    private int failed;

    @Test
    void everyScheduleKeepsEveryPromise() {
        for (int size : SIZES) {
            for (Scenario scenario : Scenario.all(size)) {
                ModelDriver clean = clean(scenario, new QuorumGate()).driver;
                everySingleFault(scenario, clean);
                mixedFaults(scenario, clean);
            }
        }
        System.out.printf(
                "Simulated %d schedules; this thread has used %d s of processor time.%n",
                schedules, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000_000);
        assertThat(String.join("\n\n", failures.values()))
                .as("%d failed; the shortest story of each broken promise", failed)
                .isEmpty();
        assertThat(schedules).isGreaterThanOrEqualTo(10_000);
    }

    private void everySingleFault(Scenario scenario, ModelDriver clean) {
        for (Fault.Kind kind : kinds(scenario)) {
            for (int at = 0; at < chances(kind, scenario, clean); at++) {
                for (Trial.Recovery recovery : Trial.Recovery.values()) {
                    play(scenario, List.of(new Fault(kind, at)), List.of(recovery));
                }
            }
        }
    }

    /** These reach into rollbacks and resumed runs, and let the operator change their mind. */
    private void mixedFaults(Scenario scenario, ModelDriver clean) {
        Random random = new Random(scenario.toString().hashCode());
        for (int i = 0; i < MIXES; i++) {
            List<Fault> faults = Stream.generate(() -> pick(random, kinds(scenario)))
                    .limit(2 + random.nextInt(3))
                    .map(kind -> new Fault(kind, random.nextInt(chances(kind, scenario, clean) * 3 / 2)))
                    .toList();
            play(
                    scenario,
                    faults,
                    Stream.generate(() -> pick(random, List.of(Trial.Recovery.values())))
                            .limit(2 + random.nextInt(2))
                            .toList());
        }
    }

    /** A cluster that runs on TLS and cannot dial it would not get past the audit. */
    private static List<Fault.Kind> kinds(Scenario scenario) {
        return Arrays.stream(Fault.Kind.values())
                .filter(kind ->
                        kind != Fault.Kind.CANNOT_DIAL_TLS || scenario.run().kind() == Intent.Kind.MIGRATE)
                .toList();
    }

    private static int chances(Fault.Kind kind, Scenario scenario, ModelDriver clean) {
        return switch (kind.target) {
            case WRITE -> clean.writes;
            case ACTION -> clean.actions;
            case LOOK -> clean.looks;
            case MEMBER -> scenario.size();
        };
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void play(Scenario scenario, List<Fault> faults, List<Trial.Recovery> recoveries) {
        Trial trial = new Trial(scenario, new QuorumGate(), faults, schedules++);
        trial.play(recoveries);
        if (!trial.driver.broken.isEmpty()) {
            failed++;
            failures.merge(
                    trial.driver.broken + " " + scenario.name() + " "
                            + scenario.run().membership().canSpareOne(),
                    trial.toString(),
                    (one, other) -> one.length() <= other.length() ? one : other);
        }
    }

    private static Trial clean(Scenario scenario, Gate gate) {
        Trial trial = new Trial(scenario, gate, List.of(), 1);
        assertThat(trial.drive(false)).as("%s", trial).contains(Ending.FINISHED);
        return trial;
    }

    @ParameterizedTest
    @CsvSource({"1,0", "3,2", "5,2", "7,2"})
    void aCleanMigrationTakesTheFewestRestartsAndHandOvers(int size, int handOvers) {
        for (Goal.Plaintext plaintext : Goal.Plaintext.values()) {
            Trial trial = clean(Scenario.migration(size, plaintext), new QuorumGate());
            assertThat(trial.driver.broken).isEmpty();
            assertThat(trial.driver.restarts).isEqualTo(2 * size - 1);
            assertThat(trial.driver.handOvers).as("%s", trial).isEqualTo(handOvers);
            assertThat(trial.cluster.members)
                    .allMatch(member -> member.registered.get(0).secure());
        }
    }

    @Test
    void onlyAChangeOfCaTakesRestarts() {
        assertThat(Scenario.all(3))
                .extracting(scenario -> clean(scenario, new QuorumGate()).driver.restarts)
                .containsExactly(5, 0, 3, 3);
    }

    @ParameterizedTest
    @EnumSource(Goal.Plaintext.class)
    void planningAgainAfterEachStepGivesOnlyWhatIsLeft(Goal.Plaintext plaintext) {
        ModelCluster start = ModelCluster.plaintext(3);
        Intent intent = Scenario.intent(Intent.Kind.MIGRATE, plaintext, Scenario.issue(start, Scenario.FIRST_CA));
        Scenario whole = Scenario.of("whole", start, intent, MigrationPlanner::plan);
        for (int done = 0; done <= 5; done++) {
            ModelCluster partWay =
                    whole.with(whole.run().steps().subList(0, done)).end();
            Scenario rest = Scenario.of("rest", partWay, intent, MigrationPlanner::plan);
            assertThat(rest.run().steps()).hasSize(5 - done);
            assertThat(clean(rest, new QuorumGate()).cluster.members)
                    .allMatch(member -> member.disk.equals(whole.end().named(member.name).disk));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 7})
    void withoutTheGateItFindsTheOutage(int size) {
        Trial trial = new Trial(Scenario.migration(size, Goal.Plaintext.KEEP), NO_GATE, List.of(), 1);
        trial.drive(false);
        assertThat(trial.driver.broken).contains(Promise.NO_STEP_COSTS_QUORUM);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 7})
    void withAllUrlsUpdatedAtOnceItFindsTheOutage(int size) {
        Scenario scenario = allUrlsFirst(size, Step.Guard.PATIENT);
        Trial urlsOnly =
                new Trial(scenario.with(scenario.run().steps().subList(0, size)), new QuorumGate(), List.of(), 1);
        urlsOnly.drive(false);
        assertThat(urlsOnly.cluster.members).as("health stays green").allMatch(urlsOnly.cluster::serves);
        assertThat(urlsOnly.driver.broken).containsExactly(Promise.QUORUM_WOULD_STAND_ON_NEW_CONNECTIONS);

        Trial trial = new Trial(scenario, new QuorumGate(), List.of(), 1);
        trial.drive(false);
        assertThat(trial.driver.broken).contains(Promise.NO_STEP_COSTS_QUORUM);
    }

    @Test
    void theGateTurnsThatOrderBackInTime() {
        Trial trial = new Trial(allUrlsFirst(3, Step.Guard.FULL), new QuorumGate(), List.of(), 1);
        assertThat(trial.drive(false)).as("%s", trial).contains(Ending.ROLLED_BACK);
        assertThat(trial.driver.broken).isEmpty();
    }

    /** The order of the well-known guides: every member update, and only then the restarts. */
    private static Scenario allUrlsFirst(int size, Step.Guard guard) {
        Scenario sound = Scenario.migration(size, Goal.Plaintext.KEEP);
        List<Step> steps = new ArrayList<>();
        for (Step step : sound.run().steps().subList(0, size)) {
            steps.add(move(step, 0, guard, false, step.before(), secured(step.before())));
        }
        for (Step step : sound.run().steps()) {
            steps.add(move(step, step.stage(), guard, true, secured(step.before()), secured(step.after())));
        }
        return sound.with(steps);
    }

    private static MemberState secured(MemberState state) {
        return new MemberState(state.peerUrls().stream().map(Url::https).toList(), state.files(), state.settings());
    }

    private static Step move(
            Step step, int stage, Step.Guard guard, boolean restart, MemberState from, MemberState to) {
        return new Step(step.member(), step.title(), stage, guard, restart, restart, Step.Canary.NONE, false, from, to);
    }
}
