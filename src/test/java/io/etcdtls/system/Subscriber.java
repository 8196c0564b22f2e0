package io.etcdtls.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.lease.LeaseKeepAliveResponse;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.PutOption;
import io.etcd.jetcd.options.WatchOption;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A gRPC application that watches the witness's keys and holds a key on a 10 s lease. */
final class Subscriber implements AutoCloseable {
    private static final ByteSequence PREFIX = ByteSequence.from("witness/", UTF_8);
    private static final ByteSequence HELD = ByteSequence.from("held", UTF_8);

    private final Client client;
    private final Queue<Long> seen = new ConcurrentLinkedQueue<>();
    private final Queue<String> renewals = new ConcurrentLinkedQueue<>();
    private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> reading;
    private final long lease;

    Subscriber(Client client) throws ExecutionException, InterruptedException, TimeoutException {
        this.client = client;
        lease = client.getLeaseClient().grant(10).get(1, TimeUnit.MINUTES).getID();
        client.getKVClient()
                .put(HELD, HELD, PutOption.builder().withLeaseId(lease).build())
                .get(1, TimeUnit.MINUTES);
        client.getLeaseClient().keepAlive(lease, new StreamObserver<LeaseKeepAliveResponse>() {
            @Override
            public void onNext(LeaseKeepAliveResponse response) {
                renewals.add("renewed");
            }

            @Override
            public void onError(Throwable error) {
                renewals.add(error.toString());
            }

            @Override
            public void onCompleted() {
                renewals.add("given up");
            }
        });
        watch();
        // A silent connection would not show its scheme, and would keep plaintext from closing.
        reading = reader.scheduleWithFixedDelay(
                () -> client.getKVClient()
                        .get(HELD)
                        .handle((reply, failure) -> reply)
                        .join(),
                0,
                200,
                TimeUnit.MILLISECONDS);
    }

    /**
     * After an error it starts again behind the last event that it saw, as etcd's own client does. jetcd goes on from the
     * revision at which a watch was created, and so skips events if a second member stops before they have been sent.
     */
    private void watch() {
        AtomicBoolean broken = new AtomicBoolean();
        CompletableFuture<Watch.Watcher> watcher = new CompletableFuture<>();
        long next = 1 + seen.stream().mapToLong(Long::longValue).max().orElse(0);
        watcher.complete(client.getWatchClient()
                .watch(
                        PREFIX,
                        WatchOption.builder().isPrefix(true).withRevision(next).build(),
                        response -> {
                            if (!broken.get()) {
                                response.getEvents()
                                        .forEach(event ->
                                                seen.add(event.getKeyValue().getModRevision()));
                            }
                        },
                        error -> {
                            if (!broken.getAndSet(true) && !reader.isShutdown()) {
                                Future<?> unused = reader.schedule(
                                        () -> {
                                            watcher.join().close();
                                            watch();
                                        },
                                        200,
                                        TimeUnit.MILLISECONDS);
                            }
                        }));
    }

    /** Call this once the witness has stopped. It writes each key once, so the keys are the whole history. */
    void assertMissedNothing() throws ExecutionException, InterruptedException, TimeoutException {
        List<Long> written = client
                .getKVClient()
                .get(PREFIX, GetOption.builder().isPrefix(true).build())
                .get(1, TimeUnit.MINUTES)
                .getKvs()
                .stream()
                .map(KeyValue::getModRevision)
                .sorted()
                .toList();
        assertThat(written).isNotEmpty();
        Desk.await("the watch has caught up", () -> seen.contains(written.get(written.size() - 1)));
        assertThat(List.copyOf(seen)).startsWith(written.toArray(Long[]::new));

        // A new leader extends every lease, so only a renewal after the run shows that the client still holds it.
        int earlier = renewals.size();
        Desk.await(
                "the lease is renewed or given up", () -> renewals.size() > earlier || renewals.contains("given up"));
        assertThat(renewals).doesNotContain("given up").last().isEqualTo("renewed");
        assertThat(client.getKVClient().get(HELD).get(1, TimeUnit.MINUTES).getKvs())
                .extracting(KeyValue::getLease)
                .containsExactly(lease);
    }

    @Override
    public void close() {
        reading.cancel(false);
        reader.shutdown();
        client.close();
    }
}
