package io.etcdtls.rollout;

import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Host;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.host.ThisMachine;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** One run at a time on a cluster, from any machine. Each host's lock ends with the connection that holds it. */
public final class Lock implements AutoCloseable {
    // A host gives the lock away after a minute without a heartbeat.
    private static final Duration HEARTBEAT = Duration.ofSeconds(10);

    private final List<HostStore> stores;
    private final String token = UUID.randomUUID().toString();
    private final String holder;
    private final Set<HostStore> held = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor(Parallel.daemons());
    private final ScheduledFuture<?> beating;
    private final AtomicBoolean waited = new AtomicBoolean();

    public Lock(List<HostStore> stores, String command) {
        this.stores = stores;
        String text = "etcdtls " + command + " by " + System.getProperty("user.name") + "@" + ThisMachine.name()
                + " (pid " + ProcessHandle.current().pid() + ") since "
                + Instant.now().truncatedTo(ChronoUnit.SECONDS);
        this.holder = text.replaceAll("[^ -~]", "?");
        this.beating = heart.scheduleWithFixedDelay(
                () -> held.forEach(store -> Parallel.background(() -> beat(store))),
                HEARTBEAT.toSeconds(),
                HEARTBEAT.toSeconds(),
                TimeUnit.SECONDS);
    }

    /** Takes the lock only where an earlier run left its file, and so creates nothing before the audit has passed. */
    public void peek() {
        acquire("peek");
    }

    public void take() {
        acquire("take");
    }

    /** Whether a dying run still held the lock, in which case what was read before it is stale. */
    public boolean waited() {
        return waited.get();
    }

    private void acquire(String mode) {
        Parallel.each(stores.stream().filter(store -> !held.contains(store)).toList(), store -> {
            try {
                store.member().host().onEveryShell(shell -> {
                    if (held.contains(store)) {
                        lock(shell, store, "retake");
                    } else if (lock(shell, store, mode)) {
                        store.member().host().keepFresh(store.folder() + "/holder");
                        held.add(store);
                    }
                });
            } catch (IOException e) {
                throw Failure.refused(
                        store.member().name() + ":" + store.folder(),
                        "The host cannot be locked: " + Failure.reason(e) + ".",
                        "Check that the folder can be written and that flock is installed.");
            }
        });
    }

    private boolean lock(Host.InPlace shell, HostStore store, String mode) throws IOException {
        String parent = store.member().host().isLocal()
                ? Long.toString(ProcessHandle.current().pid())
                : "";
        Output output = shell.run(Script.resource(Lock.class, "lock.sh", store.folder(), token, holder, mode, parent));
        output.checked();
        if (!output.rows("held").isEmpty()) {
            throw Failure.refused(
                    store.member().name(),
                    "Another run holds this cluster: " + output.value("held").orElse("its owner is unknown") + ".",
                    "Wait for it to end. A run that was killed lets go at once, and one that lost its network after a minute.");
        }
        // The look before the survey found no file here, so another run has made it, and what we have read is stale.
        if (mode.equals("take") && output.value("used").isPresent()) {
            throw Failure.refused(
                    store.member().name(),
                    "Another run has held this cluster since this command looked at it.",
                    "Run the command again. If that run is unfinished, it will say so.");
        }
        waited.compareAndSet(false, output.value("waited").isPresent());
        return output.value("locked").isPresent();
    }

    private static void beat(HostStore store) {
        try {
            store.member().host().refresh();
        } catch (IOException e) {
            // The loop notices a lost host by itself, and decides what that means.
            store.member().disconnect();
        }
    }

    @Override
    public void close() {
        beating.cancel(false);
        heart.shutdown();
    }
}
