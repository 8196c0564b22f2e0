package io.etcdtls.simulation;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.clients.LockOuts;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planner.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** From wherever a schedule has left a cluster, looks for the way on and the way back. */
final class WayOut {
    private static final Optional<Exit> DONE = Optional.of(Exit.DONE);

    private static final Set<List<Object>> SOUND = new HashSet<>();

    private WayOut() {}

    /** Each way is tried on a copy. The one that is returned has broken a promise, if either has. */
    static Trial check(Trial trial, Command job) {
        trial.operator.mend();
        trial.waivesClients = false;
        // Only a quorum can remove a member whose host is gone.
        if (!trial.judge.broken.isEmpty() || trial.cluster.members().stream().anyMatch(member -> member.gone)) {
            return trial;
        }
        List<Object> state = trial.state();
        Trial on = branch(trial);
        Trial back = branch(trial);
        Trial advised = branch(trial);
        Trial ended = unlessKnown(
                List.of(state, job == Command.RESCUE, Set.copyOf(trial.cluster.clients)),
                trial,
                () -> onAndBack(on, back, job));
        return ended.judge.broken.isEmpty()
                ? unlessKnown(state, trial, () -> {
                    Advice.follow(advised);
                    return advised;
                })
                : ended;
    }

    /** Many schedules end in the same state, and a way out of it that has been found once is not looked for again. */
    private static Trial unlessKnown(List<Object> state, Trial trial, Supplier<Trial> search) {
        if (SOUND.contains(state)) {
            return trial;
        }
        Trial ended = search.get();
        if (ended.judge.broken.isEmpty()) {
            SOUND.add(state);
        }
        return ended;
    }

    private static Trial onAndBack(Trial on, Trial back, Command job) {
        if (job == Command.RESCUE) {
            on.judge.require(
                    on.run(job).equals(DONE) && on.cluster.everyLinkWorks(), Promise.SOME_COMMAND_FINISHES_THE_RUN);
            return on;
        }
        on.judge.require(succeeds(on, Command.RESUME, false), Promise.SOME_COMMAND_FINISHES_THE_RUN);
        if (!on.judge.broken.isEmpty()) {
            return on;
        }
        while (back.judge.standingRuns() > 0 && back.judge.broken.isEmpty()) {
            int standing = back.judge.standingRuns();
            boolean done = succeeds(back, Command.ROLLBACK, false);
            // A host that was silent may bring back a run that changed nothing, and that takes a rollback of its own.
            if (done && back.judge.effects == 0 && back.judge.standingRuns() == standing) {
                done = succeeds(back, Command.ROLLBACK, false);
            }
            back.judge.require(done && back.judge.standingRuns() < standing, Promise.SOME_COMMAND_UNDOES_THE_RUN);
            // The runs below it are undone now and then, since most schedules share them.
            if (back.random.nextInt(8) > 0) {
                break;
            }
        }
        return back;
    }

    /** At once, or after the operator has done what the refusal asks for: given their word, or fitted a member that joined. */
    static boolean succeeds(Trial trial, Command command, boolean fitted) {
        boolean blind = trial.cluster.members().stream().noneMatch(member -> member.running);
        Optional<Exit> exit = trial.run(command);
        // The canary has turned the run back for a client's sake, which ends it too.
        if (trial.canarySang && exit.equals(Optional.of(Exit.ROLLED_BACK))) {
            return true;
        }
        // Killed before the plan listed the new host, an enrolment has changed nothing, and resume cannot know the
        // host.
        List<Object> story = trial.judge.story;
        if (story.get(story.size() - 2).toString().contains("Run it again: etcdtls enroll")) {
            return succeeds(trial, Command.ENROLL, fitted);
        }
        // A revocation that has changed nothing starts anew, and is rightly refused for a joiner that serves plaintext.
        if (trial.refusal.findings().stream()
                        .anyMatch(finding -> finding.error()
                                && finding.id() == FindingId.CERT_REVOKED
                                && trial.cluster.named(finding.member()).joined)
                && trial.workspace.read().stream()
                        .allMatch(run -> run.begunOnly() || run.progress().closed())) {
            return true;
        }
        // With no member to ask, a change of membership shows only once one is back. The message says to go on.
        if (exit.equals(DONE)
                || (blind
                        && exit.equals(Optional.of(Exit.STOPPED))
                        && trial.run(command).equals(DONE))) {
            return true;
        }
        if (!trial.waivesClients
                && trial.refusal.findings().stream()
                        .anyMatch(finding ->
                                finding.error() && LockOuts.isGuard(finding.id().id()))) {
            trial.waivesClients = true;
            return succeeds(trial, command, fitted);
        }
        if (trial.refusal.findings().stream()
                        .anyMatch(finding -> finding.error() && finding.id() == FindingId.MEMBER_ADDRESS)
                && trial.cluster.hosts.stream().anyMatch(host -> host.renumbered)) {
            trial.judge.tell("the host gets its first address again");
            trial.cluster.hosts.forEach(host -> host.renumbered = false);
            return succeeds(trial, command, fitted);
        }
        Optional<ModelMember> byHand = trial.cluster.members().stream()
                .filter(member -> needsItsOperator(trial, member))
                .findFirst();
        if (byHand.isPresent()) {
            trial.judge.tell(byHand.get().name + " is started by hand");
            byHand.get().renumbered &= byHand.get().running;
            trial.cluster.restart(byHand.get());
            trial.pass(5000);
            trial.pass(5000);
            return succeeds(trial, command, fitted);
        }
        List<Finding> named = trial.refusal.findings().stream()
                .filter(finding -> finding.id() == FindingId.MEMBER_FOREIGN)
                .toList();
        for (Finding finding : named) {
            boolean forward = finding.message().contains("finishing it");
            // Until the old CA is dropped, it is the one that the others trust both now and at the end.
            Folder end = !forward
                    ? trial.judge.folderBefore()
                    : trial.workspace.newest().run().kind() == RunKind.ROTATE
                            ? trial.workspace.folder
                            : Folder.valueOf(
                                    trial.workspace.newest().certificates().after());
            trial.operator.fit(trial.cluster.named(finding.member()), end);
        }
        return !named.isEmpty() && !fitted && succeeds(trial, command, true);
    }

    /** The tool names these members, and no command of ours may start them. */
    private static boolean needsItsOperator(Trial trial, ModelMember member) {
        boolean undoing = trial.workspace.read().stream()
                .anyMatch(run -> !run.progress().closed() && !run.progress().forward());
        boolean awaitsItsEdit = member.disk.settings.has("quota-backend-bytes")
                && !member.boot.settings.has("quota-backend-bytes")
                && (undoing
                        || trial.refusal.findings().stream()
                                .anyMatch(finding -> finding.error() && finding.id() == FindingId.CONFIG_PENDING));
        return awaitsItsEdit
                || (member.failedOnItsOwnFiles && (undoing || !trial.cluster.hasQuorum()))
                || (undoing && !member.running && (member.renumbered || waitsForALaterStage(trial, member)));
    }

    /** Without the journal, a member that died looks like a step to undo. If its stage is later, that is undone first. */
    private static boolean waitsForALaterStage(Trial trial, ModelMember member) {
        return trial.workspace.read().stream()
                .filter(known -> !known.progress().closed())
                .anyMatch(known -> {
                    List<Step> open = known.progress().touched().stream()
                            .filter(index -> !known.progress().done().contains(index))
                            .map(known.run()::step)
                            .toList();
                    return open.stream()
                            .anyMatch(own -> own.member().equals(member.name)
                                    && own.restart()
                                    && open.stream().anyMatch(other -> other.stage() > own.stage()));
                });
    }

    private static Trial branch(Trial trial) {
        Trial branch = new Trial(trial, List.of(), trial.random.nextLong());
        branch.judge.story.addAll(trial.judge.story);
        return branch;
    }
}
