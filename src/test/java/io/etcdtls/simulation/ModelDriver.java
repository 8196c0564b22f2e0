package io.etcdtls.simulation;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Membership;
import io.etcdtls.migration.Action;
import io.etcdtls.migration.Event;
import io.etcdtls.migration.HostView;
import io.etcdtls.migration.Observation;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.FileState;
import io.etcdtls.plan.Step;
import io.etcdtls.rollout.ClusterDriver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/** Carries out the loop's looks and actions on the model, injects faults, and checks the promises as it goes. */
final class ModelDriver implements ClusterDriver {
    /** The end of the tool's process. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Crash() {
            super("crash", null, false, false);
        }
    }

    private record Late(long at, Action.Task task, Runnable effect) {}

    private static final int MAX_LOOKS = 5000;

    final Set<Promise> broken = EnumSet.noneOf(Promise.class);
    final List<Event> journal = new ArrayList<>();
    final List<Object> story = new ArrayList<>();
    final List<Fault> faults;
    int writes;
    int actions;
    int looks;
    int restarts;
    int handOvers;

    private final ModelCluster cluster;
    private final Run run;
    private final Random random;
    private final List<Late> late = new ArrayList<>();
    private final List<ModelMember> killed = new ArrayList<>();
    /** A call that was sent before a member died cannot be blamed for landing after it. */
    private boolean landing;

    ModelDriver(ModelCluster cluster, Run run, List<Fault> faults, Random random) {
        this.cluster = cluster;
        this.run = run;
        this.faults = new ArrayList<>(faults);
        this.random = random;
        for (ModelMember member : cluster.members) {
            if (strikes(Fault.Kind.WILL_NOT_START_CHANGED, member.number)) {
                Map<String, String> original = Map.copyOf(member.disk);
                boolean plain = member.registered.get(0).plain();
                cluster.cannotStart = starting -> starting.number == member.number
                        && (plain ? starting.boot.peerListeners().get(0).secure() : !starting.disk.equals(original));
            }
            if (strikes(Fault.Kind.CANNOT_DIAL_TLS, member.number)) {
                cluster.cannotDialTls = member.number;
            }
        }
    }

    private boolean strikes(Fault.Kind kind, int at) {
        return faults.contains(new Fault(kind, at));
    }

    /** The operator mends what is outside the run, and nothing fails from here on. */
    void mend() {
        story.add("mended");
        faults.clear();
        cluster.cannotStart = member -> false;
        cluster.cannotDialTls = -1;
        killed.stream().filter(member -> !member.running).forEach(cluster::restart);
        killed.clear();
    }

    boolean anyKilled() {
        return !killed.isEmpty();
    }

    void write(Event event) {
        int number = writes++;
        if (strikes(Fault.Kind.CRASH_BEFORE_WRITE, number)) {
            throw new Crash();
        }
        journal.add(event);
        story.add(event);
        if (strikes(Fault.Kind.CRASH_AFTER_WRITE, number)) {
            throw new Crash();
        }
    }

    @Override
    public Observation observe(Action.Look look) {
        ModelMember focus = cluster.named(run.step(look.step()).member());
        int size = cluster.members.size();
        if (strikes(Fault.Kind.ANOTHER_MEMBER_DIES, looks++) && size > 1) {
            ModelMember victim = cluster.members.get((focus.number + 1 + random.nextInt(size - 1)) % size);
            story.add(victim.name + " dies");
            killed.add(victim);
            cluster.stop(victim);
        }
        if (looks > MAX_LOOKS) {
            broken.add(Promise.NOTHING_WAITS_FOR_EVER);
            throw new Crash();
        }
        pass(20);
        Membership list = cluster.membership();
        Map<String, Health> health = new HashMap<>();
        cluster.members.forEach(member -> health.put(member.name, cluster.health(member, list)));
        Map<Integer, HostView> hosts = new HashMap<>();
        hosts.put(look.step(), view(look.step()));
        if (!look.links()) {
            return new Observation(health, Set.of(), List.of(), hosts, Optional.empty(), Map.of());
        }
        if (look.step() + 1 < run.steps().size()) {
            hosts.put(look.step() + 1, view(look.step() + 1));
        }
        return new Observation(health, Set.of(), List.of(), hosts, Optional.of(probe()), Map.of(focus.name, List.of()));
    }

    HostView view(int step) {
        return cluster.named(run.step(step).member()).view(run.step(step));
    }

    /** A probe knows only the dialling member's files, not what its process read at start. */
    private List<Link> probe() {
        List<Link> links = new ArrayList<>();
        for (ModelMember from : cluster.members) {
            for (ModelMember to : cluster.members) {
                if (from.number != to.number) {
                    boolean works = cluster.connects(from, from.trustOnDisk(), to);
                    links.add(new Link(from.name, to.name, works ? Link.State.WORKS : Link.State.FAILS, "no answer"));
                }
            }
        }
        return links;
    }

    @Override
    public Outcome perform(Action.Task task) {
        Event last = journal.get(journal.size() - 1);
        require(
                last.type() == Event.Type.INTENT
                        && last.step() == task.step()
                        && last.action().equals(task.name()),
                Promise.INTENT_IS_JOURNALLED_BEFORE_THE_ACTION);
        int number = actions++;
        if (strikes(Fault.Kind.ACTION_FAILS, number)) {
            return new Outcome(Event.Type.FAILED, "refused");
        }
        Outcome timeout = new Outcome(Event.Type.UNKNOWN, "timed out");
        if (strikes(Fault.Kind.TIMES_OUT_UNAPPLIED, number)) {
            return timeout;
        }
        // Raft orders proposals and systemd orders jobs, so nothing overtakes a late one of its kind.
        land(earlier -> earlier.task().name().equals(task.name()));
        boolean cut = strikes(Fault.Kind.CUT_HALF_WAY, number);
        if (task instanceof Action.Apply apply) {
            guarded(() -> writeFiles(apply, cut));
        }
        if (cut) {
            throw new Crash();
        }
        if (strikes(Fault.Kind.TIMES_OUT_AND_APPLIES_LATE, number)) {
            late.add(new Late(cluster.now + random.nextInt(4000), task, () -> act(task)));
            return timeout;
        }
        Outcome outcome = act(task);
        return strikes(Fault.Kind.TIMES_OUT_APPLIED, number) ? timeout : outcome;
    }

    private void writeFiles(Action.Apply apply, boolean cut) {
        Step step = run.step(apply.step());
        ModelMember member = cluster.named(step.member());
        if (apply.restart() && cluster.serves(member)) {
            require(
                    cluster.members.stream().allMatch(other -> other.up(cluster.now)),
                    Promise.NO_RESTART_WHILE_ANOTHER_MEMBER_IS_DOWN);
        }
        List<FileState> files = new ArrayList<>(step.target(apply.forward()).files());
        if (!apply.forward()) {
            Collections.reverse(files);
        }
        // Files under a running member turn at once, through one link.
        int count = !cut
                ? files.size()
                : step.restart() ? random.nextInt(files.size() + 1) : random.nextInt(2) * files.size();
        // Folders are made first, and the note comes before any file is replaced.
        files.stream()
                .filter(file -> file.content().equals(FileState.FOLDER))
                .forEach(file -> member.disk.put(file.path(), FileState.FOLDER));
        if (count > 0 && apply.restart() && member.seen && member.startedWith.isEmpty()) {
            member.startedWith = Optional.of(step.target(!apply.forward()).token());
        }
        for (FileState file : files.subList(0, count)) {
            require(!(file.path() + "/").startsWith(ModelMember.DATA + "/"), Promise.DATA_DIRECTORY_IS_NEVER_WRITTEN);
            member.disk.compute(file.path(), (path, was) -> file.content().isEmpty() ? null : file.content());
        }
    }

    private Outcome act(Action.Task task) {
        ModelMember member = cluster.named(run.step(task.step()).member());
        if (task instanceof Action.MoveLeader move) {
            handOvers++;
            return answer(cluster.moveLeader(member, cluster.named(move.to())));
        }
        if (task instanceof Action.UpdateMember update) {
            boolean commits = cluster.serves(cluster.named(update.via()));
            guarded(() -> member.registered = commits ? update.urls() : member.registered);
            return answer(commits);
        }
        if (task instanceof Action.Apply apply && apply.restart()) {
            restarts++;
            guarded(() -> cluster.restart(member));
            return member.startFailed ? new Outcome(Event.Type.FAILED, "it could not start") : Outcome.OK;
        }
        return Outcome.OK;
    }

    private static Outcome answer(boolean applied) {
        return applied ? Outcome.OK : new Outcome(Event.Type.UNKNOWN, "no leader");
    }

    /** One or two voters cannot spare one, and the operator has agreed to that. */
    private void guarded(Runnable change) {
        boolean bound = run.membership().canSpareOne() && !(landing && !killed.isEmpty());
        boolean quorum = bound && cluster.hasQuorum();
        boolean fresh = bound && cluster.hasQuorumOnNewConnections();
        change.run();
        cluster.settle();
        require(!quorum || cluster.hasQuorum(), Promise.NO_STEP_COSTS_QUORUM);
        require(!fresh || cluster.hasQuorumOnNewConnections(), Promise.QUORUM_WOULD_STAND_ON_NEW_CONNECTIONS);
    }

    void require(boolean holds, Promise promise) {
        if (!holds) {
            broken.add(promise);
            story.add("BROKEN " + promise);
        }
    }

    private void land(Predicate<Late> due) {
        for (Late one : late.stream().filter(due).toList()) {
            late.remove(one);
            story.add("late " + one.task());
            landing = true;
            one.effect().run();
            landing = false;
        }
    }

    void pass(long millis) {
        cluster.now += millis;
        cluster.settle();
        if (!late.isEmpty()) {
            land(one -> one.at() <= cluster.now);
        }
    }

    @Override
    public List<String> explain(int step) {
        return List.of();
    }

    @Override
    public void pause(Duration waitedSoFar) {
        pass(400 + waitedSoFar.toMillis());
    }

    @Override
    public Duration clock() {
        return Duration.ofMillis(cluster.now);
    }
}
