package io.etcdtls.machine;

import io.etcdtls.cluster.Url;
import io.etcdtls.planner.Step;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Drives the real machine and gate against a fake cluster, and tells what they decide. A wait takes one second. */
final class Story {
    /** What becomes of the next action with this name. */
    record Mishap(String action, Event.Type answer, FakeCluster.Effect effect, String told) {}

    private static final int MAX_ACTIONS = 1000;

    FakeCluster cluster = new FakeCluster(3);
    List<String> plan = List.of("m2 trust", "m3 trust", "m1 peers", "m2 peers", "m3 peers");
    final Set<Option> options = EnumSet.noneOf(Option.class);
    final Deque<Mishap> mishaps = new ArrayDeque<>();
    final List<String> told = new ArrayList<>();
    boolean tellsLooks;

    private Machine machine;
    private Machine first;
    private Progress progress = Progress.START;
    private Waited waited = Waited.NOT_YET;

    /** Fixes the run, for the members that there are now. */
    Machine machine() {
        if (machine == null) {
            machine = Inputs.machine(cluster.membership(), plan, options);
        }
        return machine;
    }

    /** A new process, which goes by the members and hosts that there are now. */
    void survey() {
        first = first == null ? machine() : first;
        first.run()
                .membership()
                .members()
                .forEach(listed -> cluster.member(listed.name()).away = !cluster.member(listed.name()).reachable);
        machine = Inputs.takenUp(first, cluster, progress);
        record(Event.of(Event.Type.TAKEN_UP, ""));
    }

    boolean begun() {
        return machine != null;
    }

    void record(Event event) {
        progress = progress.after(event);
        waited = Waited.NOT_YET;
    }

    /** Acts until the run ends, or has told a line that passes the test. Says whether it has told one. */
    boolean run(Predicate<String> last) {
        Optional<Observation> seen = Optional.empty();
        Action previous = null;
        int seconds = 0;
        for (int count = 0; count < MAX_ACTIONS; count++) {
            cluster.elect();
            Action action = machine().next(progress, seen, waited);
            if (action instanceof Action.Look look) {
                seen = Optional.of(Inputs.observation(cluster, machine.run(), look));
                if (tellsLooks) {
                    told.add(label(look.step()) + (look.links() ? "look, and probe links" : "look"));
                }
                continue;
            }
            seen = Optional.empty();
            // One line stands for a row of equal waits.
            seconds = action instanceof Action.Wait && action.equals(previous) ? seconds + 1 : 1;
            if (seconds > 1) {
                told.remove(told.size() - 1);
            }
            previous = action;
            String line = act(action, seconds);
            told.add(line);
            if (last.test(line) || action instanceof Action.End) {
                return last.test(line);
            }
        }
        throw new AssertionError("the run does not end: " + told);
    }

    private String act(Action action, int seconds) {
        if (action instanceof Action.Wait wait) {
            waited = waited.plus(wait.cause(), Duration.ofSeconds(1));
            return label(wait.step()) + "wait " + seconds + "s: " + wait.reason();
        }
        if (action instanceof Action.Pass pass) {
            record(new Event(Event.Type.PASSED, pass.step(), "", pass.numbers()));
            return label(pass.step()) + "pass: " + pass.numbers();
        }
        if (action instanceof Action.RollBack failed) {
            record(new Event(Event.Type.ROLLING_BACK, failed.step(), "", failed.reason()));
            return "ROLL BACK: " + failed.reason();
        }
        if (action instanceof Action.End end) {
            record(Event.of(Event.Type.ENDED, end.ending().name()));
            boolean complete = end.ending() == Ending.FINISHED || end.ending() == Ending.ROLLED_BACK;
            return end.ending() + (complete ? "" : ": " + end.reason());
        }
        return perform((Action.Task) action);
    }

    private String perform(Action.Task task) {
        Mishap mishap = !mishaps.isEmpty() && mishaps.peek().action().equals(task.name())
                ? mishaps.remove()
                : new Mishap(task.name(), Event.Type.SUCCEEDED, FakeCluster.Effect.FULL_EFFECT, "");
        record(new Event(Event.Type.INTENT, task.step(), task.name(), ""));
        cluster.perform(task, machine.run().step(task.step()), mishap.effect());
        record(new Event(mishap.answer(), task.step(), task.name(), "the " + task.name() + " failed"));
        return label(task.step()) + describe(task) + mishap.told();
    }

    private static String describe(Action.Task task) {
        if (task instanceof Action.MoveLeader move) {
            return "hand leadership to " + move.to();
        }
        if (task instanceof Action.UpdateMember update) {
            return "register " + Url.join(update.urls()) + " through " + update.via();
        }
        if (task instanceof Action.Apply apply) {
            return (apply.forward() ? "write files" : "restore files") + (apply.restart() ? " and restart" : "");
        }
        return task.name();
    }

    /** Forgets the history, and tells what the hosts give back of it. */
    void loseJournal(boolean finished) {
        Run run = machine().run();
        cluster.elect();
        List<Event> history = HistoryFromHosts.history(
                run,
                run.steps().stream()
                        .map(step -> Inputs.view(cluster.member(step.member())))
                        .toList(),
                Inputs.observation(cluster, run, new Action.Look(0, false, true, false))
                        .membership(),
                finished);
        progress = Progress.START;
        history.forEach(this::record);
        progress.touched().stream()
                .sorted()
                .forEach(step -> told.add(label(step) + (progress.done().contains(step) ? "done" : "may have begun")));
        told.add(progress.closed() ? "the run has finished" : "the run is open");
    }

    private String label(int index) {
        Step step = machine.run().step(index);
        return (progress.forward() ? "" : "undo ") + step.member() + " " + step.title() + ": ";
    }
}
