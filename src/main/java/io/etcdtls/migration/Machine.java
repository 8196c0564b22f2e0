package io.etcdtls.migration;

import io.etcdtls.plan.Step;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Chooses the next action. It compares what it sees with the state that the step should reach, and never trusts that
 * an earlier action happened, so the same rules start, resume and undo a run:
 *
 * <pre>gate, hand leadership away, member update, write files and restart, gate, watch, pass</pre>
 *
 * <p>A run has only these transitions:
 *
 * <pre>
 * forward  to FINISHED        every step has passed
 * forward  to undoing         a check on the step's member failed, or the operator asked; never in a rescue
 * undoing  to ROLLED_BACK     no step is left touched
 * either   to STOPPED         another member, an alarm, the membership or SSH is in the way
 * either   to NEEDS_OPERATOR  a file was edited, an undo failed its check, or a rescue cannot go on
 * either   to PAUSED, INTERRUPTED   the operator asked, and no step is in flight
 * </pre>
 *
 * A later process takes up any run but a finished or rolled-back one in the direction that it had. The operator may
 * also start to undo a finished run. An undo never turns forward again.
 *
 * @param mayStartStopped whether an undo may begin with a member that somebody else stopped
 */
public record Machine(Run run, Gate gate, Limits limits, boolean mayStartStopped) {
    /** The one thing to do now. */
    public Action next(Progress progress, Optional<Observation> observation, Waited waited) {
        Optional<Integer> current = current(progress, observation);
        if (current.isEmpty()) {
            return new Action.End(progress.forward() ? Ending.FINISHED : Ending.ROLLED_BACK, progress.reason());
        }
        int index = current.get();
        HostView host = observation.map(seen -> seen.hosts().get(index)).orElse(null);
        if (host == null) {
            // Between a member update and its restart only leadership and health can have changed.
            Progress.Attempt attempt = progress.attemptAt(index);
            boolean between = !attempt.applied() && attempt.moves() + attempt.updates() > 0;
            return new Action.Look(index, !between && run.step(index).guard() == Step.Guard.FULL);
        }
        return new StepDecision(this, progress, index, observation.orElseThrow(), host, waited).decide();
    }

    /** Forward, the first step that is not done. Backward, the broken member first, and a stage only after all later ones. */
    public Optional<Integer> current(Progress progress, Optional<Observation> observation) {
        if (progress.forward()) {
            return IntStream.range(0, run.steps().size())
                    .boxed()
                    .filter(index -> !progress.done().contains(index))
                    .findFirst();
        }
        // Stages are undone last first: trust must stay on every member while any peer URL is https.
        int stage = progress.touched().stream()
                .mapToInt(index -> run.step(index).stage())
                .max()
                .orElse(0);
        // A member that is down costs no vote to restart, and the gate lets no other member go until it is back.
        Predicate<Integer> stopped = index -> mayStartStopped
                && observation
                        .filter(seen -> !seen.serving(run.step(index).member())
                                && !seen.unreachable().contains(run.step(index).member()))
                        .isPresent();
        return progress.touched().stream()
                .filter(index -> run.step(index).stage() == stage)
                // The step at hand comes before all else, so that two members are never half undone at once.
                .max(Comparator.comparing(
                                (Integer index) -> index == progress.attempt().step())
                        .thenComparing(stopped::test)
                        .thenComparing(index -> !progress.done().contains(index))
                        .thenComparing(Comparator.naturalOrder()));
    }
}
