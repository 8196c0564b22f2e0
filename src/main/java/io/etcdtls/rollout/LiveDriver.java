package io.etcdtls.rollout;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Failure;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.machine.Action;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Limits;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.DataLoss;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberLog;
import io.etcdtls.survey.Stops;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Observes and changes a real cluster for the rollout loop. */
final class LiveDriver implements ClusterDriver {
    private final Run run;
    private final Map<String, HostStore> stores;
    private final Map<String, HostViewer> viewers;
    private final Limits limits;
    private final Stops stops;
    private final Observer observer;
    private final SharedPortRace race = new SharedPortRace();
    /** For each member, where its log stood at its last restart. */
    private final Map<String, String> logPositions = new HashMap<>();

    private boolean warm;

    LiveDriver(Run run, Map<String, HostStore> stores, Map<String, HostViewer> viewers, Limits limits, Stops stops) {
        this.stops = stops;
        this.viewers = viewers;
        this.run = run;
        this.stores = stores;
        this.limits = limits;
        this.observer = new Observer(run, stores, viewers);
    }

    @Override
    public Observation observe(Action.Look look) {
        return observer.observe(look);
    }

    @Override
    public Outcome perform(Action.Task task) {
        Step step = run.step(task.step());
        HostStore store = requireNonNull(stores.get(step.member()));
        try {
            if (task instanceof Action.MoveLeader move) {
                return store.member().call(api -> {
                    api.moveLeader(run.memberId(move.to()));
                    return Outcome.OK;
                });
            }
            if (task instanceof Action.UpdateMember update) {
                return requireNonNull(stores.get(update.via())).member().call(api -> {
                    api.updatePeerUrls(run.memberId(step.member()), update.urls());
                    return Outcome.OK;
                });
            }
            if (task instanceof Action.Apply && step.apiServer().isPresent()) {
                return ApiServerRestart.perform(store.member(), step.apiServer().get());
            }
            if (task instanceof Action.Apply apply) {
                // A resumed run or a rollback has not been through the planner, which refuses this.
                Optional<DataLoss> loss =
                        DataLoss.of(store.member().deployment(), store.member().runtime(), List.of());
                if (apply.restart() && loss.isPresent()) {
                    return new Outcome(Event.Type.FAILED, loss.get().describe());
                }
                Optional<String> before = store.member().runtime().process().map(EtcdProcess::identity);
                if (!warm) {
                    warm = true;
                    // The first restart is idle time, and the gate after it is the first to speak TLS.
                    Parallel.background(() -> GrpcApi.warmUp(true));
                }
                Output output = new Applier(store, run, apply)
                        .apply(limits, stops.of(step.member()), requireNonNull(viewers.get(step.member())));
                output.value("position").ifPresent(position -> logPositions.put(step.member(), position));
                if (apply.restart()) {
                    return race.judge(store, run, step, before, output);
                }
                return output.ok() ? Outcome.OK : new Outcome(Event.Type.FAILED, output.complaint());
            }
            return watch(store.member(), step);
        } catch (IOException e) {
            return new Outcome(Event.Type.UNKNOWN, Failure.reason(e));
        }
    }

    private Outcome watch(LiveMember member, Step step) throws IOException {
        Optional<String> failure = step.canary() == Step.Canary.NONE
                        || limits.canary().isZero()
                ? Optional.empty()
                : Canary.watch(
                        member, step.canary(), Optional.ofNullable(logPositions.get(member.name())), limits.canary());
        if (failure.isEmpty()) {
            Parallel.sleep(limits.settle());
        }
        return failure.map(reason -> new Outcome(Event.Type.FAILED, reason)).orElse(Outcome.OK);
    }

    /** The member's own log first. A peer that refuses it says why only in its own. */
    @Override
    public List<String> explain(int index) {
        String failed = run.step(index).member();
        List<String> names = stores.keySet().stream()
                .sorted(Comparator.comparing(name -> !name.equals(failed)))
                .toList();
        Parallel.sleep(MemberLog.LAG);
        return Parallel.map(names, name -> {
                    LiveMember member = requireNonNull(stores.get(name)).member();
                    try {
                        List<String> lines = MemberLog.lines(member.host()
                                .run(MemberLog.read(
                                        member,
                                        member.runtime().settings(),
                                        Optional.ofNullable(logPositions.get(name)))));
                        return MemberLog.explaining(
                                        name.equals(failed)
                                                ? lines
                                                : lines.stream()
                                                        .filter(line ->
                                                                line.contains("x509:") || line.contains("DNSNames"))
                                                        .toList())
                                .stream()
                                .map(line -> name + ": " + line)
                                .toList();
                    } catch (IOException e) {
                        return List.of(name + ": the log cannot be read: " + Failure.reason(e));
                    }
                })
                .stream()
                .flatMap(List::stream)
                .limit(12)
                .toList();
    }

    /** The pause is short at first, when a restart is about to end, and longer once something is plainly wrong. */
    @Override
    public void pause(Duration waitedSoFar) {
        Parallel.sleep(Duration.ofMillis(Math.min(500, 10 + waitedSoFar.toMillis() / 10)));
    }

    @Override
    public Duration clock() {
        return Duration.ofNanos(System.nanoTime());
    }
}
