package io.etcdtls.rollout;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Membership;
import io.etcdtls.host.Parallel;
import io.etcdtls.migration.Event;
import io.etcdtls.migration.HistoryFromHosts;
import io.etcdtls.migration.HostView;
import io.etcdtls.migration.Limits;
import io.etcdtls.migration.Machine;
import io.etcdtls.migration.Progress;
import io.etcdtls.migration.QuorumGate;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.ClusterHosts;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Starts, finds and continues the runs on one cluster. */
public final class Runs {
    private final Journal journal;
    private final Map<String, HostStore> stores = new TreeMap<>();

    public Runs(Journal journal, ClusterHosts clusterHosts, String stateFolder) {
        this.journal = journal;
        clusterHosts.members().forEach(member -> stores.put(member.name(), HostStore.of(member, stateFolder)));
    }

    /** Sorts by time, which is how the newest record on a host is found. */
    public static String newId() {
        return DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS")
                .withZone(ZoneOffset.UTC)
                .format(Instant.now());
    }

    public Lock lock(String command) {
        return new Lock(List.copyOf(stores.values()), command);
    }

    public void stage(Run run, Map<String, Blob> contents) {
        Parallel.each(stores.values(), store -> store.stage(run, contents));
    }

    /** The newest run that is unfinished or still in effect, from the journal or, failing that, from the hosts. */
    public Optional<Journal.Item> latest(String clusterId) {
        List<Journal.Item> known = journal.read().stream()
                .filter(item -> item.run().membership().clusterId().equals(clusterId))
                .toList();
        Optional<Journal.Item> recorded =
                known.stream().filter(item -> !item.progress().undone()).reduce((earlier, later) -> later);
        List<HostStore.Stored> stored = Parallel.map(stores.values(), HostStore::runs).stream()
                .flatMap(List::stream)
                .filter(record -> record.run().membership().clusterId().equals(clusterId))
                .filter(record -> known.stream()
                        .noneMatch(item -> item.run().id().equals(record.run().id())))
                .filter(record -> recorded.map(
                                item -> item.run().id().compareTo(record.run().id()) < 0)
                        .orElse(true))
                .toList();
        return stored.stream()
                .map(HostStore.Stored::run)
                .distinct()
                .sorted(Comparator.comparing(Run::id).reversed())
                .map(run -> new Journal.Item(
                        run,
                        fold(history(
                                run,
                                stored.stream()
                                        .anyMatch(record -> record.finished()
                                                && record.run().equals(run))))))
                .filter(item -> !item.progress().undone())
                .findFirst()
                .or(() -> recorded);
    }

    /** The newest run, if it ended before its first change. */
    public Optional<Journal.Item> begunOnly(String clusterId) {
        return journal.read().stream()
                .filter(item -> item.run().membership().clusterId().equals(clusterId))
                .reduce((earlier, later) -> later)
                .filter(item -> item.progress().undone() && !item.progress().closed());
    }

    /** Works out from the hosts how far a run got whose journal is lost. */
    private List<Event> history(Run run, boolean finished) {
        Optional<Membership> registered = stores.values().stream()
                .map(store -> store.member().health())
                .filter(Health::serving)
                .flatMap(health -> health.membership().stream())
                .findFirst();
        List<HostView> views = run.steps().stream()
                .map(step -> Optional.ofNullable(stores.get(step.member()))
                        .map(store -> store.view(step))
                        .orElse(HostView.unseen("it was not reached")))
                .toList();
        return HistoryFromHosts.history(run, views, registered, finished);
    }

    private static Progress fold(List<Event> events) {
        Progress progress = Progress.START;
        for (Event event : events) {
            progress = progress.after(event);
        }
        return progress;
    }

    /** The files that a rollback would have to overwrite although somebody has edited them. */
    public List<String> edited(Journal.Item item) {
        Map<String, Step> last = new TreeMap<>();
        item.progress().touched().stream()
                .sorted()
                .map(item.run()::step)
                .forEach(step -> last.put(step.member(), step));
        return Parallel.map(
                        last.values(),
                        step -> Optional.ofNullable(stores.get(step.member()))
                                .map(store -> store.view(step))
                                .filter(view -> view.problem().isEmpty())
                                .map(view -> view.edited(step))
                                .orElse(List.of())
                                .stream()
                                .map(path -> step.member() + ":" + path)
                                .toList())
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    /**
     * Runs the loop until the run ends or stops.
     *
     * @param undo whether the operator asked for a rollback
     */
    public Rollout.Result drive(Journal.Item item, Limits limits, Operator operator, boolean undo) {
        Run run = item.run();
        if (journal.read().stream().noneMatch(known -> known.run().id().equals(run.id()))) {
            journal.begin(run);
            HistoryFromHosts.events(item.progress()).forEach(event -> journal.append(run, event));
        }
        if (undo) {
            Parallel.each(
                    stores.values(),
                    store -> store.mark(run, item.progress().after(Event.of(Event.Type.ROLLING_BACK, ""))));
        }
        Rollout rollout = new Rollout(
                new Machine(run, new QuorumGate(), limits, undo),
                new LiveDriver(run, stores, limits),
                event -> journal.append(run, event),
                operator,
                item.progress());
        Rollout.Result result = undo ? rollout.undo(Rollout.ASKED) : rollout.run();
        if (result.progress().closed()) {
            Parallel.each(stores.values(), store -> store.mark(run, result.progress()));
        }
        return result;
    }
}
