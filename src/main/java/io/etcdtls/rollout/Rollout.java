package io.etcdtls.rollout;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Url;
import io.etcdtls.machine.Action;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Machine;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Verdict;
import io.etcdtls.machine.Waited;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The one loop that acts: observe, decide, record, act. */
public final class Rollout {
    /**
     * How the loop ended.
     *
     * @param log the lines of etcd's log that explain a failed check
     * @param absent the members that did not serve at the last look
     */
    public record Result(
            Ending ending,
            String reason,
            List<String> log,
            Progress progress,
            int restarts,
            int handOvers,
            Duration elapsed,
            List<Member> absent) {}

    /** The reason of a rollback that no failed check caused. */
    public static final String ASKED = "the operator asked for it";

    // After a longer pause, such as a question to the operator, the cluster is looked at again.
    private static final Duration FRESH = Duration.ofMillis(500);

    private final Machine machine;
    private final ClusterDriver driver;
    private final Consumer<Event> journal;
    private final Operator operator;
    private Progress progress;
    private Optional<Observation> seen = Optional.empty();
    private Optional<List<Link>> linksStillValid = Optional.empty();
    private List<String> log = List.of();
    private Waited waited = Waited.NOT_YET;
    private Verdict.Cause waitingFor = Verdict.Cause.NONE;
    private Duration lastTick;
    private int asked = -1;
    private int restarts;
    private int handOvers;

    /**
     * Takes a run up where its history left it.
     *
     * @param journal must have the event on disk when it returns
     */
    public Rollout(
            Machine machine, ClusterDriver driver, Consumer<Event> journal, Operator operator, Progress progress) {
        this.machine = machine;
        this.driver = driver;
        this.journal = journal;
        this.operator = operator;
        this.progress = progress;
        this.lastTick = driver.clock();
    }

    public Result undo(String reason) {
        if (progress.forward()) {
            record(Event.of(Event.Type.ROLLING_BACK, reason));
        }
        return run();
    }

    public Result run() {
        Duration start = driver.clock();
        record(Event.of(Event.Type.TAKEN_UP, ""));
        while (true) {
            tick();
            Action action = safePoint().orElseGet(() -> machine.next(progress, seen, waited));
            if (action instanceof Action.Look look) {
                look(look);
            } else if (action instanceof Action.Wait wait) {
                operator.waiting(wait.step(), wait.reason());
                waitingFor = wait.cause();
                driver.pause(waited.total());
                forget();
            } else if (action instanceof Action.Task task) {
                perform(task);
            } else if (action instanceof Action.Pass pass) {
                record(new Event(Event.Type.PASSED, pass.step(), "", pass.numbers()));
            } else if (action instanceof Action.RollBack failed) {
                rollBack(failed);
            } else if (action instanceof Action.End end) {
                record(Event.of(Event.Type.ENDED, end.ending().name()));
                if (end.ending() == Ending.NEEDS_OPERATOR
                        && !machine.run().kind().writes()) {
                    // No undo follows to ask for the log, and the operator has to mend the member.
                    log = machine.current(progress, seen).map(driver::explain).orElse(log);
                }
                return new Result(
                        end.ending(),
                        end.reason(),
                        log,
                        progress,
                        restarts,
                        handOvers,
                        driver.clock().minus(start),
                        absent());
            }
        }
    }

    private List<Member> absent() {
        return machine.run().membership().members().stream()
                .filter(member -> machine.conditions().away().contains(member.name())
                        || seen.filter(last -> !last.health().isEmpty() && !last.serving(member.name()))
                                .isPresent())
                .toList();
    }

    private Optional<Action> safePoint() {
        Optional<Integer> step = machine.current(progress, seen);
        if (step.isEmpty() || progress.inFlight() || step.get() == asked) {
            return Optional.empty();
        }
        asked = step.get();
        Duration before = driver.clock();
        Operator.Choice choice = operator.atSafePoint(asked, progress.forward());
        if (driver.clock().minus(before).compareTo(FRESH) > 0) {
            forget();
            resetDeadlines();
        }
        if (choice == Operator.Choice.ROLL_BACK) {
            asked = -1;
            record(Event.of(Event.Type.ROLLING_BACK, ASKED));
            forget();
        }
        return choice == Operator.Choice.PAUSE || choice == Operator.Choice.INTERRUPT
                ? Optional.of(new Action.End(choice == Operator.Choice.PAUSE ? Ending.PAUSED : Ending.INTERRUPTED, ""))
                : Optional.empty();
    }

    private void look(Action.Look look) {
        Observation now = driver.observe(look);
        if (!look.links()) {
            now = new Observation(
                    now.health(), now.unreachable(), now.alarms(), now.hosts(), linksStillValid, Map.of());
        }
        seen = Optional.of(now);
        operator.observed(now);
    }

    private void perform(Action.Task task) {
        String detail = task instanceof Action.MoveLeader move
                ? move.to()
                : task instanceof Action.UpdateMember update
                        ? Url.join(update.urls())
                        : task instanceof Action.Apply apply && apply.restart() ? "restart" : "";
        record(new Event(Event.Type.INTENT, task.step(), task.name(), detail));
        ClusterDriver.Outcome outcome = driver.perform(task);
        record(new Event(outcome.type(), task.step(), task.name(), outcome.detail()));
        restarts += task instanceof Action.Apply apply && apply.restart() ? 1 : 0;
        handOvers += task instanceof Action.MoveLeader && outcome.type() == Event.Type.SUCCEEDED ? 1 : 0;
        // A hand-over or an update leaves the links between the other members as they were a moment ago.
        boolean brief = outcome.type() == Event.Type.SUCCEEDED
                && (task instanceof Action.MoveLeader || task instanceof Action.UpdateMember);
        linksStillValid = brief ? seen.flatMap(Observation::links) : Optional.empty();
        seen = Optional.empty();
    }

    private void rollBack(Action.RollBack failed) {
        List<String> lines = driver.explain(failed.step());
        if (operator.retry(failed.step(), failed.reason(), lines)) {
            record(Event.of(Event.Type.TAKEN_UP, "retry"));
        } else {
            log = lines;
            asked = -1;
            record(new Event(Event.Type.ROLLING_BACK, failed.step(), "", failed.reason()));
        }
        forget();
    }

    private void forget() {
        seen = Optional.empty();
        linksStillValid = Optional.empty();
    }

    private void record(Event event) {
        journal.accept(event);
        progress = progress.after(event);
        resetDeadlines();
        operator.recorded(event, progress);
    }

    private void tick() {
        Duration now = driver.clock();
        waited = waited.plus(waitingFor, now.minus(lastTick));
        lastTick = now;
    }

    private void resetDeadlines() {
        waited = Waited.NOT_YET;
        waitingFor = Verdict.Cause.NONE;
        lastTick = driver.clock();
    }
}
