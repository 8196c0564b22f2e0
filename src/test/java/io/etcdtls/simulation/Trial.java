package io.etcdtls.simulation;

import static java.util.stream.Collectors.joining;

import io.etcdtls.migration.Ending;
import io.etcdtls.migration.Event;
import io.etcdtls.migration.Gate;
import io.etcdtls.migration.HistoryFromHosts;
import io.etcdtls.migration.Limits;
import io.etcdtls.migration.Machine;
import io.etcdtls.migration.Progress;
import io.etcdtls.migration.Run;
import io.etcdtls.rollout.Operator;
import io.etcdtls.rollout.Rollout;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** One schedule: a run with its faults, then the operator's way out, then a look at what is left. */
final class Trial {
    enum Recovery {
        RESUME,
        ROLL_BACK,
        RESUME_WITHOUT_JOURNAL,
        ROLL_BACK_WITHOUT_JOURNAL;

        boolean undoes() {
            return this == ROLL_BACK || this == ROLL_BACK_WITHOUT_JOURNAL;
        }

        boolean losesJournal() {
            return this == RESUME_WITHOUT_JOURNAL || this == ROLL_BACK_WITHOUT_JOURNAL;
        }
    }

    private static final Limits LIMITS = new Limits(
            Duration.ofSeconds(10),
            Duration.ofSeconds(29),
            Duration.ofSeconds(5),
            Duration.ofSeconds(30),
            Duration.ofSeconds(10),
            Duration.ZERO);

    final ModelCluster cluster;
    final ModelDriver driver;

    private final Scenario scenario;
    private final Run run;
    private final Gate gate;
    private final String label;
    private final Random random;
    /** What the hosts have been told of the run's end. */
    private Optional<Ending> marked = Optional.empty();

    Trial(Scenario scenario, Gate gate, List<Fault> faults, long seed) {
        this.scenario = scenario;
        this.run = scenario.run();
        this.gate = gate;
        this.random = new Random(seed);
        this.cluster = scenario.start().copy(random);
        this.driver = new ModelDriver(cluster, run, faults, random);
        this.label = scenario + ", seed " + seed + ", " + faults;
    }

    /** One process of the tool. Empty if it crashed. */
    Optional<Ending> drive(boolean undo) {
        if (undo) {
            marked = Optional.empty();
        }
        Rollout rollout =
                new Rollout(new Machine(run, gate, LIMITS, undo), driver, driver::write, new Operator() {}, progress());
        try {
            Rollout.Result result = undo ? rollout.undo(Rollout.ASKED) : rollout.run();
            driver.story.add(result.reason());
            marked = Optional.of(result.ending())
                    .filter(ending -> result.progress().closed());
            return Optional.of(result.ending());
        } catch (ModelDriver.Crash crash) {
            driver.story.add("crash");
            return Optional.empty();
        }
    }

    /** Each recovery but the last meets whatever is still wrong. The last has to succeed. */
    void play(List<Recovery> recoveries) {
        drive(false).ifPresent(this::judge);
        for (Recovery recovery : recoveries.subList(0, recoveries.size() - 1)) {
            recover(recovery).ifPresent(this::judge);
        }
        driver.mend();
        Recovery last = recoveries.get(recoveries.size() - 1);
        Optional<Ending> ending = recover(last);
        ending.ifPresent(this::judge);
        driver.require(
                ending.equals(Optional.of(Ending.ROLLED_BACK))
                        || (!last.undoes() && ending.equals(Optional.of(Ending.FINISHED))),
                Promise.RESUME_AND_ROLLBACK_WORK);
    }

    private Optional<Ending> recover(Recovery recovery) {
        driver.story.add(recovery);
        driver.pass(500 + random.nextInt(2000));
        if (marked.equals(Optional.of(Ending.ROLLED_BACK))) {
            return marked;
        }
        if (recovery.losesJournal()) {
            // Somebody who has lost the journal has also lost the seconds in which a call could still land.
            driver.pass(5000);
            driver.journal.clear();
            driver.journal.addAll(HistoryFromHosts.history(
                    run,
                    IntStream.range(0, run.steps().size())
                            .mapToObj(driver::view)
                            .toList(),
                    Optional.of(cluster.membership()).filter(list -> cluster.hasQuorum()),
                    marked.isPresent()));
            driver.story.add(List.copyOf(driver.journal));
        }
        if (!recovery.undoes() && progress().closed()) {
            return Optional.of(progress().forward() ? Ending.FINISHED : Ending.ROLLED_BACK);
        }
        return drive(recovery.undoes());
    }

    private Progress progress() {
        Progress progress = Progress.START;
        for (Event event : driver.journal) {
            progress = progress.after(event);
        }
        return progress;
    }

    /** Whatever could still land has landed before the cluster is compared. */
    private void judge(Ending ending) {
        if (ending != Ending.FINISHED && ending != Ending.ROLLED_BACK) {
            return;
        }
        driver.pass(5000);
        driver.pass(5000);
        boolean forward = ending == Ending.FINISHED;
        boolean whole = cluster.cannotDialTls >= 0 || driver.anyKilled() || cluster.everyLinkWorks();
        for (ModelMember member : cluster.members) {
            ModelMember wanted = (forward ? scenario.end() : scenario.start()).named(member.name);
            whole &= member.disk.equals(wanted.disk)
                    && member.registered.equals(wanted.registered)
                    && member.boot.settings().equals(wanted.boot.settings())
                    && member.trustAtStart().equals(wanted.trustAtStart());
        }
        driver.require(
                whole,
                forward ? Promise.FINISHED_MEANS_THE_PLANNED_STATE : Promise.ROLLED_BACK_MEANS_THE_ORIGINAL_STATE);
    }

    @Override
    public String toString() {
        return driver.broken + " in " + label + "\n"
                + driver.story.stream().map(Trial::line).collect(joining("\n"));
    }

    private static String line(Object item) {
        return item instanceof Event event
                ? "    " + event.type() + " " + event.step() + " " + event.action() + " " + event.detail()
                : item instanceof List<?> list ? list.stream().map(Trial::line).collect(joining(";")) : "  " + item;
    }
}
