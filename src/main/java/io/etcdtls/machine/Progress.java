package io.etcdtls.machine;

import java.util.HashSet;
import java.util.Set;

/**
 * Where a run stands, as worked out from its events.
 *
 * @param done steps that passed their gate and are not undone
 * @param touched steps that may have changed something and are not undone
 * @param doubtful steps with a member update that got no answer, and so may still apply
 * @param reason why the run is rolling back
 */
public record Progress(
        boolean forward,
        Set<Integer> done,
        Set<Integer> touched,
        Set<Integer> doubtful,
        Attempt attempt,
        String reason,
        boolean closed) {
    public static final Progress START = new Progress(true, Set.of(), Set.of(), Set.of(), Attempt.NONE, "", false);

    /**
     * What this process has tried on the step at hand. A later process starts afresh and goes by what it sees.
     *
     * @param failure what the last apply or watch said, if it failed
     */
    public record Attempt(
            int step,
            int moves,
            int updates,
            int applies,
            int watches,
            boolean applied,
            boolean watched,
            String failure) {
        static final Attempt NONE = new Attempt(-1, 0, 0, 0, 0, false, false, "");

        Attempt after(Event event) {
            Attempt on = step == event.step() ? this : NONE;
            // A try is counted when it is announced, so one that never got an answer counts too.
            int started = event.type() == Event.Type.INTENT ? 1 : 0;
            // An action with an unknown outcome is not taken as done: the machine looks, and may send it again.
            boolean answered = event.type() == Event.Type.SUCCEEDED || event.type() == Event.Type.FAILED;
            boolean apply = event.action().equals(Action.Apply.NAME);
            boolean watch = event.action().equals(Action.Watch.NAME);
            return new Attempt(
                    event.step(),
                    on.moves + (event.action().equals(Action.MoveLeader.NAME) ? started : 0),
                    on.updates + (event.action().equals(Action.UpdateMember.NAME) ? started : 0),
                    // A restart that is repeated because of etcd's shared-port race uses up no try. The driver limits
                    // those.
                    event.type() == Event.Type.REPEAT ? 0 : on.applies + (apply ? started : 0),
                    on.watches + (watch ? started : 0),
                    on.applied || (apply && answered),
                    on.watched || (watch && answered),
                    event.type() == Event.Type.FAILED && (apply || watch) ? event.detail() : on.failure);
        }
    }

    public Progress after(Event event) {
        int step = event.step();
        boolean update = event.action().equals(Action.UpdateMember.NAME);
        return switch (event.type()) {
            // Anything may have happened while no process held the run, so what was tried before proves nothing.
            case TAKEN_UP -> new Progress(forward, done, touched, doubtful, Attempt.NONE, reason, closed);
            case INTENT -> {
                // Announcing an action makes its step touched, since the process may die before it hears the outcome.
                // A hand-over or a watch leaves nothing to undo.
                boolean changes = event.announcesChange();
                yield new Progress(
                        forward,
                        with(done, step, done.contains(step) && !changes),
                        with(touched, step, changes || touched.contains(step)),
                        with(doubtful, step, update || doubtful.contains(step)),
                        attempt.after(event),
                        reason,
                        closed);
            }
            // Raft applies updates in order, so one that succeeded has overtaken any that got no answer.
            case SUCCEEDED ->
                new Progress(
                        forward,
                        done,
                        touched,
                        with(doubtful, step, !update && doubtful.contains(step)),
                        attempt.after(event),
                        reason,
                        closed);
            // An update that failed or timed out may still be in the raft log, so it stays doubtful.
            case FAILED, UNKNOWN, REPEAT ->
                new Progress(forward, done, touched, doubtful, attempt.after(event), reason, closed);
            // Only the gate ends a step: forward it is then done, and in an undo it is as if never touched.
            case PASSED ->
                new Progress(
                        forward,
                        with(done, step, forward),
                        with(touched, step, forward),
                        with(doubtful, step, false),
                        Attempt.NONE,
                        reason,
                        closed);
            // This opens a finished run again, so that an undo that is cut short is found and taken up.
            case ROLLING_BACK -> new Progress(false, done, touched, doubtful, Attempt.NONE, event.detail(), false);
            // Any other ending leaves the run open, to be resumed or rolled back.
            case ENDED ->
                new Progress(
                        forward,
                        done,
                        touched,
                        doubtful,
                        Attempt.NONE,
                        reason,
                        event.detail().equals(Ending.FINISHED.name())
                                || event.detail().equals(Ending.ROLLED_BACK.name()));
        };
    }

    /** Whether some member is between two states that passed a gate. */
    public boolean inFlight() {
        return !done.containsAll(touched);
    }

    /** Whether the run left nothing behind. */
    public boolean undone() {
        return touched.isEmpty();
    }

    public Attempt attemptAt(int step) {
        return attempt.step() == step ? attempt : Attempt.NONE;
    }

    private static Set<Integer> with(Set<Integer> steps, int step, boolean member) {
        Set<Integer> changed = new HashSet<>(steps);
        if (member) {
            changed.add(step);
        } else {
            changed.remove(step);
        }
        return Set.copyOf(changed);
    }
}
