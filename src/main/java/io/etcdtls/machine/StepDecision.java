package io.etcdtls.machine;

import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Url;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The rules for one step, in either direction, on one observation. The first rule that applies decides. */
final class StepDecision {
    // A lost answer is worth another try. An action that keeps having no effect must not hold a run for ever.
    private static final int MAX_TRIES = 3;

    private final Machine machine;
    private final Run run;
    private final Gate gate;
    private final Limits limits;
    private final Progress progress;
    private final int index;
    private final Observation seen;
    private final HostView host;
    private final Waited waited;
    private final Step step;
    private final MemberState target;
    private final Progress.Attempt attempt;

    StepDecision(Machine machine, Progress progress, int index, Observation seen, HostView host, Waited waited) {
        this.machine = machine;
        this.run = machine.run();
        this.gate = machine.gate();
        this.limits = machine.limits();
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
        return obstacle().or(this::neededChange).orElseGet(this::judgeResult);
    }

    /** The rules under which nothing more may be done to the member, for now or in this direction. */
    private Optional<Action> obstacle() {
        // A host that cannot be seen says nothing about its member, which may be voting or may be half changed.
        if (!host.problem().isEmpty()) {
            return Optional.of(hold(Verdict.waitFor(
                    Verdict.Cause.SSH, "the host of " + step.member() + " does not answer: " + host.problem())));
        }
        // Going on or back would overwrite somebody's work, and a restart would put unknown settings to use.
        if (!host.edited(step).isEmpty()) {
            return Optional.of(new Action.End(
                    Ending.NEEDS_OPERATOR,
                    "on " + step.member() + ", somebody has edited " + String.join(" and ", host.edited(step))
                            + ", which is left as it is"
                            + (foreignEdits().isEmpty() ? "" : "; it changes " + foreignEdits())));
        }
        if (attemptFailed()) {
            return Optional.of(fail(step.member() + ": " + attempt.failure()));
        }
        if (scriptMayStillRun()) {
            return Optional.of(new Action.Wait(
                    index, Verdict.Cause.MEMBER, "an earlier attempt may be about to restart " + step.member()));
        }
        return Optional.empty();
    }

    private boolean attemptFailed() {
        // In an undo, a restart that reports failure may only lack quorum. With the files back, the gate judges.
        // With one API server not back, no other may be restarted, in an undo either.
        return !attempt.failure().isEmpty()
                && (progress.forward()
                        || !host.holds(target)
                        || step.apiServer().isPresent());
    }

    /** A script outlives its connection. With a second one sent after it, a restart could land in the next step. */
    private boolean scriptMayStillRun() {
        if (!step.restart()
                || !progress.touched().contains(index)
                || attempt.applied()
                || waited.total().compareTo(limits.links()) >= 0) {
            return false;
        }
        // A rescue restarts whatever the host shows, so only our own tries tell that a script was sent.
        if (step.guard() != Step.Guard.FULL) {
            return attempt.applies() > 0;
        }
        // After two that got no answer, a new process does not tell which of them has run.
        return attempt.applies() > 1
                || ((attempt.applies() > 0 || attempt.moves() + attempt.updates() == 0) && host.awaitsRestart(step));
    }

    private Optional<Action> neededChange() {
        boolean mustApply = mustApply();
        return mustApply || mustUpdate()
                ? Optional.of(change(mustApply, processIsStale() || restartIsForced()))
                : Optional.empty();
    }

    /** etcd reads its settings and its CA files only when it starts. */
    private boolean processIsStale() {
        return step.restart() && !host.runs(target);
    }

    /** A rescue restarts even a member whose files look right: it may have given up, or be stuck without quorum. The operator's own edits show in none of a step's files. */
    private boolean restartIsForced() {
        return step.restart()
                && (step.guard() != Step.Guard.FULL || target.ownEdits().isPresent());
    }

    private boolean mustApply() {
        // An undo leaves nothing behind, not even the folders that the step made.
        boolean foldersLeft = !progress.forward() && host.hasFolderBeyond(target);
        boolean mustApply =
                !attempt.applied() && (processIsStale() || restartIsForced() || foldersLeft || !host.holds(target));
        // No file shows whether an API server has been restarted, so the action itself looks.
        mustApply |= step.apiServer().isPresent() && !attempt.applied();
        // Empty folders are worth another try, but not worth stopping an undo for.
        mustApply |= foldersLeft && !processIsStale() && !attempt.failure().isEmpty() && attempt.applies() < MAX_TRIES;
        return mustApply;
    }

    /** An update that got no answer may apply late, so an undo sends its own even when the list looks right. */
    private boolean mustUpdate() {
        if (!step.movesUrls()) {
            return false;
        }
        Optional<List<Url>> registered = registered();
        return (registered.filter(urls -> Url.same(urls, target.peerUrls())).isEmpty()
                        || (!progress.forward() && progress.doubtful().contains(index)))
                && !(registered.isEmpty() && attempt.applied());
    }

    private String foreignEdits() {
        return machine.conditions().notAccepted(step.member(), host.foreignEdits()).stream()
                .map(ForeignEdit::describe)
                .collect(Collectors.joining(", "));
    }

    /** The process stays, so the member list has to name the URL that it listens on. */
    private Action leaveRunning() {
        MemberState present = step.target(!progress.forward());
        boolean moved =
                registered().filter(urls -> !Url.same(urls, present.peerUrls())).isPresent();
        if (step.movesUrls()
                && moved
                && host.runs(present)
                && seen.leader().isPresent()
                && attempt.updates() < 2 * MAX_TRIES) {
            return new Action.UpdateMember(index, seen.leader().get(), present.peerUrls());
        }
        return stop("a restart of " + step.member() + " would apply somebody's edit of " + foreignEdits()
                + "; undo the edit"
                + (host.foreignEdits().stream().anyMatch(edit -> edit.overrides(target))
                        ? ""
                        : target.ownEdits().isPresent()
                                ? " or, if it is meant, run etcdtls restart again to have it audited"
                                : " or, if it is meant, restart the member yourself"));
    }

    private Optional<List<Url>> registered() {
        return seen.membership()
                .flatMap(list -> list.withId(run.memberId(step.member())))
                .map(Member::peerUrls);
    }

    private Action change(boolean mustApply, boolean restart) {
        // A restart applies whatever the files say by now. With force-new-cluster that splits the cluster.
        if (mustApply && restart && !foreignEdits().isEmpty()) {
            return leaveRunning();
        }
        // A rescue may restart a member that its peers wait for, but not take the last vote while another is stopped.
        if (mustApply && restart && step.guard() == Step.Guard.PATIENT && needsItsVote()) {
            return hold(Verdict.waitFor(
                    Verdict.Cause.OTHERS,
                    "without " + step.member()
                            + " there would be no quorum, since another voter is stopped, behind or out of reach"));
        }
        // The gate is asked before each action up to the restart, since the cluster can change between them. An update
        // alone
        // is not gated: the member already listens on that URL, and its peers need it to reach it.
        if (mustApply && step.guard() == Step.Guard.FULL) {
            Verdict verdict = gate.before(run, progress, index, seen);
            if (verdict.kind() != Verdict.Kind.PROCEED) {
                return hold(verdict);
            }
        }
        // A leader that just stops costs an election timeout without writes. It hands over before the update too,
        // because followers send lease renewals to the leader's registered URL.
        Optional<String> successor = successor();
        if (mustApply && restart && step.handOver() && seen.of(step.member()).leader() && successor.isPresent()) {
            return attempt.moves() < MAX_TRIES
                    ? new Action.MoveLeader(index, successor.get())
                    : fail(step.member() + " did not hand leadership over");
        }
        // The update comes before the restart: peers dial the registered URL, and the member is still there to vote.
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
        return awaitMemberUpdate();
    }

    private Action awaitMemberUpdate() {
        return hold(Verdict.waitFor(Verdict.Cause.OTHERS, "no member serves, so the member update has to wait"));
    }

    private boolean needsItsVote() {
        List<String> voters =
                run.membership().voters().stream().map(Member::name).toList();
        long others = voters.stream()
                .filter(name -> !name.equals(step.member())
                        && !seen.away(name)
                        && !seen.unreachable().contains(name)
                        && !seen.of(name).stopped()
                        && !(seen.serving(name) && QuorumGate.isBehind(seen, name)))
                .count();
        return seen.serving(step.member())
                && voters.contains(step.member())
                && run.membership().canSpareOne()
                && others < run.membership().quorum();
    }

    /** The rules for a step that has nothing left to change. */
    private Action judgeResult() {
        if (step.guard() != Step.Guard.FULL) {
            return passWithoutGate();
        }
        // An undo can put a member's files and URLs back, but not an address that its host has lost.
        Optional<String> lost = target.peerHostsBeyond(step.target(!progress.forward())).stream()
                .filter(host.addresses()::lacks)
                .findFirst();
        if (!progress.forward() && lost.isPresent() && host.holds(target)) {
            // No gate follows that would notice a member list which still has the other address.
            if (registered().isEmpty()) {
                return awaitMemberUpdate();
            }
            return new Action.Pass(
                    index,
                    "its files and URLs are back, but " + step.member() + " stays down until its host has " + lost.get()
                            + " again or migrate moves it");
        }
        if (processIsStale() || !host.holds(target)) {
            return awaitNewProcess();
        }
        // The gate compares what is served with the files that the process sees. In a container those may be others.
        if (progress.forward() && !host.unseen().isEmpty()) {
            return hold(Verdict.waitFor(
                    Verdict.Cause.LINKS,
                    step.member() + " does not see the new " + String.join(" and ", host.unseen())
                            + " through its mounts"));
        }
        return verify();
    }

    /** In a rescue a member may be unable to serve until its peers are repaired, so its silence fails nothing. */
    private Action passWithoutGate() {
        // With no restart to show it, only a new look at the files proves that they were written.
        if (!step.restart() && !host.holds(target)) {
            return hold(Verdict.waitFor(Verdict.Cause.MEMBER, step.member() + " does not have the planned files"));
        }
        boolean patient = step.guard() == Step.Guard.PATIENT
                && (processIsStale() || !seen.serving(step.member()))
                && waited.total().compareTo(limits.others()) < 0;
        return patient
                ? new Action.Wait(index, Verdict.Cause.MEMBER, step.member() + " does not serve yet")
                : new Action.Pass(index, "not gated");
    }

    /**
     * A restart command can succeed and leave the old process, or none. Only the new process counts. Once systemd has
     * given up there is no point in waiting, but an undo has nothing better to do.
     */
    private Action awaitNewProcess() {
        String reason = step.member()
                + (host.running()
                        ? " does not run with the planned settings"
                        : host.failed() ? " did not start" : " has not started yet");
        return hold(
                host.failed() && progress.forward()
                        ? Verdict.refuse(Verdict.Cause.MEMBER, reason)
                        : Verdict.waitFor(Verdict.Cause.MEMBER, reason));
    }

    private Action verify() {
        Verdict verdict = gate.after(run, progress, index, seen);
        if (verdict.kind() != Verdict.Kind.PROCEED) {
            return hold(verdict);
        }
        // An undo is not watched: it lets clients back in, and has nothing to fall back on.
        boolean watches = !limits.settle().isZero()
                || (step.canary() != Step.Canary.NONE && !limits.canary().isZero());
        if (!progress.forward() || !watches || attempt.watched()) {
            return new Action.Pass(index, verdict.text());
        }
        // A watch that never ends proves nothing either way, so the step is neither passed nor undone.
        return attempt.watches() < MAX_TRIES
                ? new Action.Watch(index)
                : stop("the log of " + step.member()
                        + " could not be watched, since its host keeps dropping the connection");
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
            return machine.look(progress, index, true);
        }
        // Each cause has a clock of its own, so a slow start does not use up the time for links or for SSH.
        Duration limit = switch (verdict.cause()) {
            case MEMBER -> limits.member();
            case LINKS -> limits.links();
            case SSH -> limits.ssh();
            case OTHERS, NONE -> limits.others();
        };
        if (verdict.kind() == Verdict.Kind.WAIT && waited.on(verdict.cause()).compareTo(limit) < 0) {
            return new Action.Wait(index, verdict.cause(), verdict.text());
        }
        // Only a fault that the step may have caused is undone. With trouble elsewhere, an undo's restart could take
        // the last vote that quorum has.
        return verdict.cause() == Verdict.Cause.MEMBER || verdict.cause() == Verdict.Cause.LINKS
                ? fail(verdict.text())
                : stop(verdict.text());
    }

    /** A rescue and a restart only go forward, and an undo has nothing to fall back on. */
    private Action fail(String reason) {
        return progress.forward() && run.reversible()
                ? new Action.RollBack(index, reason)
                : new Action.End(Ending.NEEDS_OPERATOR, reason);
    }

    /** A rescue cannot be resumed or rolled back, so it never ends as merely stopped. */
    private Action stop(String reason) {
        return new Action.End(
                !run.reversible() && run.kind().writes() ? Ending.NEEDS_OPERATOR : Ending.STOPPED, reason);
    }
}
