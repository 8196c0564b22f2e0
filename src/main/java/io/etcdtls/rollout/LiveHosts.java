package io.etcdtls.rollout;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Membership;
import io.etcdtls.host.Host;
import io.etcdtls.host.Parallel;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Limits;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.MemberState;
import io.etcdtls.survey.ClusterHosts;
import io.etcdtls.survey.Stops;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The hosts of a real cluster, over SSH or on this machine. */
public final class LiveHosts implements RunHosts {
    private final ClusterHosts clusterHosts;
    private final Map<String, HostStore> stores = new TreeMap<>();
    private final Map<String, HostViewer> viewers = new TreeMap<>();
    private @Nullable Lock lock;

    public LiveHosts(ClusterHosts clusterHosts, String stateFolder) {
        this.clusterHosts = clusterHosts;
        clusterHosts.members().forEach(member -> stores.put(member.name(), HostStore.of(member, stateFolder)));
        stores.forEach((name, store) -> viewers.put(name, new HostViewer(store)));
    }

    @Override
    public boolean peekLock(String command) {
        lock(command).peek();
        return lock(command).waited();
    }

    @Override
    public void takeLock(String command) {
        lock(command).take();
    }

    private Lock lock(String command) {
        if (lock == null) {
            lock = new Lock(List.copyOf(stores.values()), command);
        }
        return lock;
    }

    @Override
    public Optional<String> prepare(
            RunStart start, Map<String, Blob> contents, Survey survey, Optional<SnapshotOrder> snapshot) {
        CompletableFuture<RunStart> staged = Parallel.start(() -> {
            Parallel.each(stores.values(), store -> store.stage(start, contents));
            return start;
        });
        if (snapshot.filter(order -> !order.hostFolder().isEmpty()).isPresent()) {
            // A host runs one script at a time, and nothing could take this snapshot back if staging failed.
            Parallel.await(staged);
        }
        try {
            return snapshot.map(order ->
                    Snapshot.take(survey, clusterHosts, order, start.run().id()));
        } finally {
            // Staging is awaited even when the snapshot fails, or a record could reach a host after the note that ends
            // its run.
            awaitStaging(
                    staged,
                    snapshot.flatMap(
                            order -> Snapshot.of(order.folder(), start.run().id())));
        }
    }

    private static void awaitStaging(CompletableFuture<RunStart> staged, Optional<Path> snapshot) {
        try {
            Parallel.await(staged);
        } catch (Failure failure) {
            // The snapshot holds the user's secrets, and nobody would be told of it.
            snapshot.ifPresent(LocalFiles::discard);
            throw failure;
        }
    }

    @Override
    public void note(Run run, Event event) {
        Parallel.each(viewers.values(), viewer -> viewer.store().note(run, event, viewer.noteLoaded()));
    }

    @Override
    public Map<String, Records> records() {
        return byMember(stores.keySet(), viewer -> viewer.store().records());
    }

    @Override
    public Map<String, RestartPreview> previews(Run run, Map<String, MemberState> states) {
        return byMember(
                states.keySet(),
                viewer -> viewer.preview(
                        run,
                        Objects.requireNonNull(
                                states.get(viewer.store().member().name()))));
    }

    @Override
    public Map<String, Blob> contents(Run run) {
        Map<String, Blob> contents = new HashMap<>();
        byMember(
                        stores.keySet().stream()
                                .filter(name -> !run.left().contains(name))
                                .toList(),
                        viewer -> viewer.contents(run))
                .values()
                .forEach(contents::putAll);
        return contents;
    }

    private <T> Map<String, T> byMember(Collection<String> names, Function<HostViewer, T> question) {
        return Parallel.map(names, name -> Map.entry(name, question.apply(Objects.requireNonNull(viewers.get(name)))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public List<HostView> views(Run run) {
        return Parallel.map(
                run.steps(),
                step -> Optional.ofNullable(viewers.get(step.member()))
                        .map(viewer -> viewer.view(run, step, Optional.empty()))
                        .orElse(HostView.unseen("it was not reached")));
    }

    @Override
    public Host reach(String alias, boolean sudo) {
        return clusterHosts.reach(alias, sudo);
    }

    @Override
    public Optional<Membership> registered() {
        return stores.values().stream()
                .map(store -> store.member().health())
                .filter(Health::serving)
                .flatMap(health -> health.membership().stream())
                .findFirst();
    }

    @Override
    public ClusterDriver driver(Run run, Limits limits, Stops stops) {
        return new LiveDriver(run, stores, viewers, limits, stops);
    }

    @Override
    public void close() {
        if (lock != null) {
            lock.close();
        }
    }
}
