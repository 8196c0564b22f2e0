package io.etcdtls.simulation;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Membership;
import io.etcdtls.journal.HostRecord;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Limits;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.rollout.ClusterDriver;
import io.etcdtls.rollout.RestartPreview;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.rollout.SnapshotOrder;
import io.etcdtls.survey.Stops;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lock and the records that the model's hosts keep, as one connection has them. */
final class ModelHosts implements RunHosts {
    private final Trial trial;
    private final List<ModelMember> reached;

    ModelHosts(Trial trial, List<ModelMember> reached) {
        this.trial = trial;
        this.reached = reached;
    }

    private void lock(ModelMember member) {
        if (member.lockHolder.filter(holder -> !holder.equals(this)).isPresent()) {
            throw Failure.refused(member.name, "Another run holds this cluster.", "Wait for it to end.");
        }
        member.hasLockFile = true;
        member.lockHolder = Optional.of(this).filter(holder -> trial.locks);
    }

    void requireHeldOn(ModelMember member) {
        trial.judge.require(
                member.lockHolder.equals(Optional.of(this)), Promise.ONLY_THE_HOLDER_OF_THE_LOCK_CHANGES_A_HOST);
    }

    @Override
    public boolean peekLock(String command) {
        reached.stream().filter(member -> member.hasLockFile).forEach(this::lock);
        return false;
    }

    @Override
    public void takeLock(String command) {
        reached.forEach(this::lock);
    }

    @Override
    public Optional<String> prepare(
            RunStart start, Map<String, Blob> contents, Survey survey, Optional<SnapshotOrder> snapshot) {
        Disks.keep(contents);
        for (ModelMember member : reached) {
            if (trial.random.nextBoolean()) {
                trial.faults.crashIf(Fault.Kind.CRASH_WHILE_STAGING, trial.faults.commands);
            }
            requireHeldOn(member);
            member.records.put(start.run().id(), new HostRecord(start, false, false));
            member.baselines.put(start.run().id(), member.disk);
        }
        if (trial.faults.strikes(Fault.Kind.SNAPSHOT_FAILS, trial.faults.commands)) {
            throw Failure.refused("snapshot", "The disk is full.", "Make room.");
        }
        return snapshot.map(order -> order.folder().toString());
    }

    @Override
    public void note(Run run, Event event) {
        for (ModelMember member : reached) {
            if (member.answersSsh(trial.cluster.now)) {
                requireHeldOn(member);
                if (member.records.containsKey(run.id()) && event.detail().equals(Ending.ROLLED_BACK.name())) {
                    member.undone.add(run.id());
                }
                member.records.computeIfPresent(
                        run.id(),
                        (id, record) -> event.type() == Event.Type.ROLLING_BACK
                                ? new HostRecord(record.start(), record.finished(), true)
                                : event.detail().equals(Ending.FINISHED.name())
                                        ? new HostRecord(record.start(), true, record.turnedBack())
                                        : null);
            }
        }
    }

    @Override
    public Map<String, Records> records() {
        return reached.stream()
                .collect(Collectors.toMap(
                        member -> member.name,
                        member -> new Records(List.copyOf(member.records.values()), Set.copyOf(member.undone))));
    }

    @Override
    public Map<String, RestartPreview> previews(Run run, Map<String, MemberState> states) {
        return states.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        end -> trial.preview(trial.cluster.named(end.getKey()), run, end.getValue())));
    }

    @Override
    public Map<String, Blob> contents(Run run) {
        return run.steps().stream()
                .flatMap(step -> Stream.concat(step.before().files().stream(), step.after().files().stream()))
                .filter(FileState::holdsFile)
                .map(FileState::content)
                .distinct()
                .collect(Collectors.toMap(digest -> digest, Disks::content));
    }

    @Override
    public List<HostView> views(Run run) {
        return run.steps().stream()
                .map(step -> reached.contains(trial.cluster.named(step.member()))
                        ? trial.cluster.named(step.member()).view(run, step, trial.cluster.now)
                        : HostView.unseen("it was not reached"))
                .toList();
    }

    @Override
    public io.etcdtls.host.Host reach(String alias, boolean sudo) {
        throw new AssertionError("The model's plan has no applications");
    }

    @Override
    public Optional<Membership> registered() {
        return Optional.of(trial.cluster.membership())
                .filter(list -> reached.stream().anyMatch(trial.cluster::serves));
    }

    @Override
    public ClusterDriver driver(Run run, Limits limits, Stops stops) {
        return new ModelDriver(trial, run, this, reached);
    }

    @Override
    public void close() {
        reached.forEach(member -> member.lockHolder = member.lockHolder.filter(holder -> !holder.equals(this)));
    }
}
