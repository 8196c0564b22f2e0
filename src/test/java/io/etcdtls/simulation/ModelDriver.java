package io.etcdtls.simulation;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Membership;
import io.etcdtls.machine.Action;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.Step;
import io.etcdtls.rollout.ClusterDriver;
import io.etcdtls.survey.ApiServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Carries out the loop's looks and actions on the model, with the faults that strike them. */
final class ModelDriver implements ClusterDriver {
    private static final int MAX_LOOKS = 5000;
    private static final Outcome TIMEOUT = new Outcome(Event.Type.UNKNOWN, "timed out");

    private final Trial trial;
    private final ModelCluster cluster;
    private final Faults faults;
    private final Judge judge;
    private final Run run;
    private final ModelHosts lock;
    private final List<ModelMember> reached;
    private int looks;

    ModelDriver(Trial trial, Run run, ModelHosts lock, List<ModelMember> reached) {
        this.lock = lock;
        this.trial = trial;
        this.cluster = trial.cluster;
        this.faults = trial.faults;
        this.judge = trial.judge;
        this.run = run;
        this.reached = reached;
    }

    @Override
    public Observation observe(Action.Look look) {
        faults.beforeLook();
        if (looks++ > MAX_LOOKS) {
            judge.require(false, Promise.NOTHING_WAITS_FOR_EVER);
            throw new Faults.Crash();
        }
        trial.pass(20);
        Membership list = cluster.membership();
        Map<String, Health> health = new HashMap<>();
        Set<String> unreachable = new HashSet<>();
        for (ModelMember member : reached) {
            boolean answers = member.answersSsh(cluster.now);
            health.put(member.name, answers ? cluster.health(member, list) : Health.down("no route to host"));
            if (!answers) {
                unreachable.add(member.name);
            }
        }
        Map<Integer, HostView> hosts = new HashMap<>();
        hosts.put(look.step(), view(look.step(), look.forward(), look.restartAhead()));
        if (!look.links()) {
            return new Observation(health, unreachable, List.of(), hosts, Optional.empty(), Map.of(), apiServers());
        }
        if (look.forward() && look.step() + 1 < run.steps().size()) {
            hosts.put(
                    look.step() + 1,
                    view(look.step() + 1, true, run.step(look.step() + 1).restart()));
        }
        return new Observation(
                health,
                unreachable,
                List.of(),
                hosts,
                Optional.of(cluster.probe(reached)),
                Map.of(run.step(look.step()).member(), List.of()),
                apiServers());
    }

    private Map<String, List<ApiServer>> apiServers() {
        Map<String, List<ApiServer>> servers = new HashMap<>();
        for (ModelMember member : reached) {
            if (member.apiServer.isPresent() && member.answersSsh(cluster.now)) {
                servers.put(member.name, member.apiServers(cluster.day));
            }
        }
        return servers;
    }

    private HostView view(int index, boolean forward, boolean restartAhead) {
        Step step = run.step(index);
        ModelMember member = cluster.named(step.member());
        HostView view =
                reached.contains(member) ? member.view(run, step, cluster.now) : HostView.unseen("it was not reached");
        return restartAhead && view.problem().isEmpty()
                ? view.with(trial.preview(member, run, step.target(forward)).foreignEdits())
                : view;
    }

    @Override
    public Outcome perform(Action.Task task) {
        Event last = trial.workspace.last;
        judge.require(
                last.type() == Event.Type.INTENT
                        && last.step() == task.step()
                        && last.action().equals(task.name()),
                Promise.INTENT_IS_JOURNALLED_BEFORE_THE_ACTION);
        int number = faults.actions++;
        if (faults.strikes(Fault.Kind.ACTION_FAILS, number)) {
            return new Outcome(Event.Type.FAILED, "refused");
        }
        ModelMember through = cluster.named(
                task instanceof Action.UpdateMember update
                        ? update.via()
                        : run.step(task.step()).member());
        if (faults.strikes(Fault.Kind.TIMES_OUT_UNAPPLIED, number) || !through.answersSsh(cluster.now)) {
            return TIMEOUT;
        }
        lock.requireHeldOn(through);
        // Raft orders proposals and systemd orders jobs, so nothing overtakes a late one of its kind.
        trial.land(task.name());
        // A watch, and the restart of an API server, are themselves the look at what happened.
        if (faults.strikes(Fault.Kind.REPORTS_SUCCESS_UNAPPLIED, number)
                && !(task instanceof Action.Watch)
                && run.step(task.step()).apiServer().isEmpty()) {
            through.hasLied |= task instanceof Action.Apply;
            // A restart of the operator's edits writes no file. Its script still notes the process that it should end.
            if (task instanceof Action.Apply apply
                    && run.step(task.step()).after().ownEdits().isPresent()) {
                writeFiles(apply, false);
            }
            return Outcome.OK;
        }

        boolean cut = faults.strikes(Fault.Kind.CUT_HALF_WAY, number);
        if (task instanceof Action.Apply apply
                && run.step(task.step()).apiServer().isEmpty()) {
            judge.guard(run.step(task.step()), () -> writeFiles(apply, cut));
        }
        if (cut) {
            throw new Faults.Crash();
        }
        if (faults.strikes(Fault.Kind.TIMES_OUT_AND_APPLIES_LATE, number)) {
            trial.later(task.name(), () -> act(task));
            return TIMEOUT;
        }
        Outcome outcome = act(task);
        return faults.strikes(Fault.Kind.TIMES_OUT_APPLIED, number) ? TIMEOUT : outcome;
    }

    private void writeFiles(Action.Apply apply, boolean cut) {
        Step step = run.step(apply.step());
        ModelMember member = cluster.named(step.member());
        if (apply.restart() && run.reversible()) {
            judge.aboutToRestart(member, reached);
        }
        List<FileState> files = step.fileOrder(apply.forward()).stream()
                .map(step.target(apply.forward()).files()::get)
                .toList();
        // Files under a running member turn at once, through one link.
        int count = !cut
                ? files.size()
                : step.restart() ? trial.random.nextInt(files.size() + 1) : trial.random.nextInt(2) * files.size();
        // Folders are made first, and the note comes before any file is replaced.
        for (FileState file : files) {
            member.disk = file.content().equals(FileState.FOLDER)
                    ? member.disk.with(file.path(), FileState.FOLDER)
                    : member.disk;
        }
        if ((count > 0 || files.isEmpty())
                && apply.restart()
                && member.seen
                && !member.startedWith.containsKey(run.id())) {
            member.baselines.put(run.id(), member.disk);
            member.startedWith = new HashMap<>(member.startedWith);
            member.startedWith.put(run.id(), step.target(!apply.forward()).token());
        }
        for (FileState file : files.subList(0, count)) {
            judge.writes(member, file);
            member.write(file.path(), file.content());
        }
    }

    private Outcome act(Action.Task task) {
        ModelMember member = cluster.named(run.step(task.step()).member());
        if (task instanceof Action.MoveLeader move) {
            trial.handOvers++;
            return answer(cluster.moveLeader(member, cluster.named(move.to())));
        }
        if (task instanceof Action.UpdateMember update) {
            boolean commits = cluster.serves(cluster.named(update.via())) && cluster.takesWrites() && member.listed;
            if (commits) {
                judge.require(
                        !member.learner || cluster.version.has(Feature.MEMBER_UPDATE_KEEPS_LEARNERS),
                        Promise.NO_LEARNER_IS_PROMOTED);
                judge.guard(run.step(task.step()), () -> member.registered = update.urls());
            }
            return answer(commits);
        }
        Step step = run.step(task.step());
        if (task instanceof Action.Watch && judge.doorkeeper.logShows(member, step.canary())) {
            trial.canarySang = true;
            return new Outcome(Event.Type.FAILED, "a client was rejected");
        }
        if (task instanceof Action.Apply && step.apiServer().isPresent()) {
            judge.guard(
                    step, () -> member.apiServer = member.apiServer.map(old -> ModelApiServer.startedOn(member.disk)));
            return member.apiServerWorks(cluster.day)
                    ? Outcome.OK
                    : new Outcome(Event.Type.FAILED, "kube-apiserver is not back");
        }
        if (task instanceof Action.Apply apply && apply.restart()) {
            trial.restarts++;
            judge.restart(run.step(task.step()), member);
            return member.startFailed ? new Outcome(Event.Type.FAILED, "it could not start") : Outcome.OK;
        }
        return Outcome.OK;
    }

    private static Outcome answer(boolean applied) {
        return applied ? Outcome.OK : new Outcome(Event.Type.UNKNOWN, "no leader");
    }

    @Override
    public List<String> explain(int step) {
        return List.of();
    }

    @Override
    public void pause(Duration waitedSoFar) {
        trial.pass(700 + waitedSoFar.toMillis());
    }

    @Override
    public Duration clock() {
        return Duration.ofMillis(cluster.now);
    }
}
