package io.etcdtls.migration;

import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Url;
import io.etcdtls.plan.MemberState;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.Intent;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Chooses the next action. It compares what it sees with the state that the step should reach, and never trusts that
 * an earlier action happened, so the same rules start, resume and undo a run:
 *
 * <pre>gate, hand leadership away, member update, write files and restart, gate, watch, pass</pre>
 *
 * @param mayStartStopped whether an undo may begin with a member that somebody else stopped
 */
public record Machine(Run run, Gate gate, Limits limits, boolean mayStartStopped) {
    private static final int MAX_TRIES = 3;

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
        return new StepDecision(progress, index, observation.orElseThrow(), host, waited).decide();
    }

    /** Forward, the first step that is not done. Backward, the broken member first, and a stage only after all later ones. */
    public Optional<Integer> current(Progress progress, Optional<Observation> observation) {
        if (progress.forward()) {
            return IntStream.range(0, run.steps().size())
                    .boxed()
                    .filter(index -> !progress.done().contains(index))
                    .findFirst();
        }
        int stage = progress.touched().stream()
                .mapToInt(index -> run.step(index).stage())
                .max()
                .orElse(0);
        Predicate<Integer> stopped = index -> mayStartStopped
                && observation
                        .filter(seen -> !seen.serving(run.step(index).member())
                                && !seen.unreachable().contains(run.step(index).member()))
                        .isPresent();
        return progress.touched().stream()
                .filter(index -> run.step(index).stage() == stage)
                .max(Comparator.comparing(
                                (Integer index) -> index == progress.attempt().step())
                        .thenComparing(stopped::test)
                        .thenComparing(index -> !progress.done().contains(index))
                        .thenComparing(Comparator.naturalOrder()));
    }

    private final class StepDecision {
        private final Progress progress;
        private final int index;
        private final Observation seen;
        private final HostView host;
        private final Waited waited;
        private final Step step;
        private final MemberState target;
        private final Progress.Attempt attempt;

        StepDecision(Progress progress, int index, Observation seen, HostView host, Waited waited) {
            this.progress = progress;
            this.index = index;
            this.seen = seen;
            this.host = host;
            this.waited = waited;
            this.step = run.step(index);
            this.target = step.target(progress.forward());
            this.attempt = progress.attemptAt(index);
        }

        Action decide() {
            if (!host.problem().isEmpty()) {
                return hold(Verdict.waitFor(
                        Verdict.Cause.SSH, "the host of " + step.member() + " does not answer: " + host.problem()));
            }
            if (!host.edited(step).isEmpty()) {
                return new Action.End(
                        Ending.NEEDS_OPERATOR,
                        "on " + step.member() + ", somebody has edited " + String.join(" and ", host.edited(step))
                                + ", which is left as it is");
            }
            if (!attempt.failure().isEmpty() && (progress.forward() || !host.holds(target))) {
                return fail(step.member() + ": " + attempt.failure());
            }
            if (scriptMayStillRun()) {
                return new Action.Wait(
                        index, Verdict.Cause.MEMBER, "an earlier attempt may be about to restart " + step.member());
            }
            boolean stale = step.restart() && !host.runs(target);
            boolean forced = step.guard() != Step.Guard.FULL && step.restart();
            boolean littered = !progress.forward() && host.hasFolderBeyond(target);
            boolean mustApply = !attempt.applied() && (stale || forced || littered || !host.holds(target));
            // Empty folders are worth another try, but not worth stopping an undo for.
            mustApply |= littered && !stale && !attempt.failure().isEmpty() && attempt.applies() < MAX_TRIES;
            if (mustApply || mustUpdate()) {
                return change(mustApply, stale || forced);
            }
            if (step.guard() != Step.Guard.FULL) {
                boolean patient = step.guard() == Step.Guard.PATIENT
                        && (stale || !seen.serving(step.member()))
                        && waited.total().compareTo(limits.others()) < 0;
                return patient
                        ? new Action.Wait(index, Verdict.Cause.MEMBER, step.member() + " does not serve yet")
                        : new Action.Pass(index, "not gated");
            }
            if (stale || !host.holds(target)) {
                String reason =
                        step.member() + (host.running() ? " does not run with the planned settings" : " did not start");
                return hold(
                        host.failed() && progress.forward()
                                ? Verdict.refuse(Verdict.Cause.MEMBER, reason)
                                : Verdict.waitFor(Verdict.Cause.MEMBER, reason));
            }
            return verify();
        }

        /** A script outlives its connection. With a second one sent after it, a restart could land in the next step. */
        private boolean scriptMayStillRun() {
            return step.guard() == Step.Guard.FULL
                    && step.restart()
                    && progress.touched().contains(index)
                    && !attempt.applied()
                    && (attempt.applies() > 0 || attempt.moves() + attempt.updates() == 0)
                    && waited.total().compareTo(limits.links()) < 0
                    && host.awaitsRestart(step);
        }

        /** An update that got no answer may apply late, so an undo sends its own even when the list looks right. */
        private boolean mustUpdate() {
            Optional<List<Url>> registered = seen.membership()
                    .flatMap(list -> list.withId(run.memberId(step.member())))
                    .map(Member::peerUrls);
            return step.movesUrls()
                    && (registered
                                    .filter(urls -> Url.same(urls, target.peerUrls()))
                                    .isEmpty()
                            || (!progress.forward() && progress.doubtful().contains(index)))
                    && !(registered.isEmpty() && attempt.applied());
        }

        private Action change(boolean mustApply, boolean restart) {
            if (mustApply && step.guard() == Step.Guard.FULL) {
                Verdict verdict = gate.before(run, progress, index, seen);
                if (verdict.kind() != Verdict.Kind.PROCEED) {
                    return hold(verdict);
                }
            }
            Optional<String> successor = successor();
            if (mustApply
                    && restart
                    && step.handOver()
                    && seen.of(step.member()).leader()
                    && successor.isPresent()) {
                return attempt.moves() < MAX_TRIES
                        ? new Action.MoveLeader(index, successor.get())
                        : fail(step.member() + " did not hand leadership over");
            }
            Optional<String> via = seen.leader().or(() -> successor);
            if (mustUpdate() && via.isPresent()) {
                return attempt.updates() < MAX_TRIES
                        ? new Action.UpdateMember(index, via.get(), target.peerUrls())
                        : fail("the member update for " + step.member() + " did not apply");
            }
            // Without quorum there can be no member update, so a member that is down is brought back first.
            if (mustApply) {
                return attempt.applies() < MAX_TRIES
                        ? new Action.Apply(index, progress.forward(), restart)
                        : stop("the host of " + step.member() + " keeps dropping the connection");
            }
            return hold(Verdict.waitFor(Verdict.Cause.OTHERS, "no member serves, so the member update has to wait"));
        }

        private Action verify() {
            Verdict verdict = gate.after(run, progress, index, seen);
            if (verdict.kind() != Verdict.Kind.PROCEED) {
                return hold(verdict);
            }
            boolean watches = !limits.settle().isZero()
                    || (step.canary() != Step.Canary.NONE && !limits.canary().isZero());
            return progress.forward() && watches && !attempt.watched()
                    ? new Action.Watch(index)
                    : new Action.Pass(index, verdict.text());
        }

        /** The voter that will be left alone longest, so that leadership moves as seldom as it can. */
        private Optional<String> successor() {
            Function<String, Integer> nextTurn = name -> progress.forward()
                    ? IntStream.range(index, run.steps().size())
                            .filter(later -> run.step(later).member().equals(name))
                            .findFirst()
                            .orElse(Integer.MAX_VALUE)
                    : progress.touched().stream()
                            .filter(earlier -> run.step(earlier).member().equals(name))
                            .mapToInt(earlier -> -earlier)
                            .min()
                            .orElse(Integer.MAX_VALUE);
            return run.membership().voters().stream()
                    .map(Member::name)
                    .filter(name -> !name.equals(step.member()) && seen.serving(name))
                    .max(Comparator.comparing(nextTurn));
        }

        private Action hold(Verdict verdict) {
            if (verdict.kind() == Verdict.Kind.PROBE) {
                return new Action.Look(index, true);
            }
            Duration limit = switch (verdict.cause()) {
                case MEMBER -> limits.member();
                case LINKS -> limits.links();
                case SSH -> limits.ssh();
                case OTHERS, NONE -> limits.others();
            };
            if (verdict.kind() == Verdict.Kind.WAIT
                    && waited.on(verdict.cause()).compareTo(limit) < 0) {
                return new Action.Wait(index, verdict.cause(), verdict.text());
            }
            return verdict.cause() == Verdict.Cause.MEMBER || verdict.cause() == Verdict.Cause.LINKS
                    ? fail(verdict.text())
                    : stop(verdict.text());
        }

        /** A rescue only goes forward, and an undo has nothing to fall back on. */
        private Action fail(String reason) {
            return progress.forward() && run.kind() != Intent.Kind.RESCUE
                    ? new Action.RollBack(index, reason)
                    : new Action.End(Ending.NEEDS_OPERATOR, reason);
        }

        private Action stop(String reason) {
            return new Action.End(run.kind() == Intent.Kind.RESCUE ? Ending.NEEDS_OPERATOR : Ending.STOPPED, reason);
        }
    }
}
