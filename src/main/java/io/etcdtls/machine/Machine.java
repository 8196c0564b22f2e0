package io.etcdtls.machine;

import io.etcdtls.planner.Step;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
 * either   to STOPPED         another member, an alarm, the membership, SSH or an edited setting is in the way
 * either   to NEEDS_OPERATOR  a file was edited, an undo failed its check, or a rescue cannot go on
 * either   to PAUSED, INTERRUPTED   the operator asked, and no step is in flight
 * </pre>
 *
 * A later process takes up any run but a finished or rolled-back one in the direction that it had. The operator may
 * also start to undo a finished run. An undo never turns forward again.
 */
public record Machine(Run run, Gate gate, Limits limits, RunConditions conditions) {
    /** What a step passes with when its member is no longer in the cluster. */
    public static final String LEFT = "it has left the cluster";

    /** The one thing to do now. */
    public Action next(Progress progress, Optional<Observation> observation, Waited waited) {
        Optional<Integer> current = current(progress, observation);
        if (current.isEmpty() && remaining(progress).findAny().isPresent()) {
            return new Action.End(
                    Ending.STOPPED,
                    "all that is left needs the host of "
                            + remaining(progress)
                                    .map(index -> run.step(index).member())
                                    .filter(conditions.away()::contains)
                                    .distinct()
                                    .collect(Collectors.joining(" and "))
                            + ", which does not answer");
        }
        if (current.isEmpty()) {
            return new Action.End(progress.forward() ? Ending.FINISHED : Ending.ROLLED_BACK, progress.reason());
        }
        int index = current.get();
        if (run.skips(index)) {
            return new Action.Pass(index, LEFT);
        }
        HostView host = observation.map(seen -> seen.hosts().get(index)).orElse(null);
        if (host == null) {
            // Between a member update and its restart only leadership and health can have changed.
            Progress.Attempt attempt = progress.attemptAt(index);
            boolean between = !attempt.applied() && attempt.moves() + attempt.updates() > 0;
            return look(progress, index, !between && run.step(index).guard() == Step.Guard.FULL);
        }
        // No restart of ours would show the loss: the member would drop TLS at its next one. No waiver covers that.
        Step step = run.step(index);
        if (progress.forward()
                && step.uncoversOperatorFiles()
                && !host.holds(step.after())
                && !host.foreignEdits().isEmpty()) {
            return new Action.End(
                    Ending.STOPPED,
                    "our drop-in stays on " + step.member() + ", since without it your files would change "
                            + host.foreignEdits().stream()
                                    .map(ForeignEdit::describe)
                                    .collect(Collectors.joining(", "))
                            + "; install the exported files again");
        }
        return new StepDecision(this, progress, index, observation.orElseThrow(), host, waited).decide();
    }

    Action.Look look(Progress progress, int index, boolean links) {
        return new Action.Look(
                index,
                links,
                progress.forward(),
                run.step(index).restart() && !progress.attemptAt(index).applied());
    }

    private Stream<Integer> remaining(Progress progress) {
        return progress.forward()
                ? IntStream.range(0, run.steps().size())
                        .boxed()
                        .filter(index -> !progress.done().contains(index))
                : progress.touched().stream();
    }

    /** Forward, the first step that is not done. Backward, the broken member first, and a stage only after all later ones. */
    public Optional<Integer> current(Progress progress, Optional<Observation> observation) {
        // Stages go in order, also past a host that is away: trust must be on every member while any peer URL is https.
        IntSummaryStatistics stages =
                remaining(progress).mapToInt(index -> run.step(index).stage()).summaryStatistics();
        int stage = progress.forward() ? stages.getMin() : stages.getMax();
        Stream<Integer> possible = remaining(progress)
                .filter(index -> run.step(index).stage() == stage)
                .filter(index -> run.skips(index)
                        || !conditions.away().contains(run.step(index).member()));
        if (progress.forward()) {
            // After a host has come back, its step may lie before one that is half done.
            return possible.min(
                    Comparator.comparing((Integer index) -> !progress.touched().contains(index))
                            .thenComparing(Comparator.naturalOrder()));
        }
        // A member that is down costs no vote to restart, and the gate lets no other member go until it is back.
        // One whose step is half undone is ours to start, also in a resume.
        Predicate<Integer> stopped = index -> (conditions.mayStartStopped()
                        || !progress.done().contains(index))
                && observation
                        .filter(seen -> !seen.serving(run.step(index).member())
                                && !seen.unreachable().contains(run.step(index).member()))
                        .isPresent();
        return possible
                // The step at hand comes before all else, so that a process never leaves one member half undone for
                // another.
                .max(Comparator.comparing(
                        (Integer index) -> index == progress.attempt().step())
                .thenComparing(stopped::test)
                .thenComparing(index -> !progress.done().contains(index))
                .thenComparing(Comparator.naturalOrder()));
    }
}
