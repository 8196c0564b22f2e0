package io.etcdtls.lab;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Writes new keys to one member, one after another, and remembers which were acknowledged. */
final class Writer {
    /** The key is in the gateway's base64. */
    record Ack(long nanos, String key, long term) {}

    // Short, because a proposal dropped in a leader change would otherwise count as a stall.
    private static final Duration TIMEOUT = Duration.ofMillis(250);
    // Gentle, so that two labs fit on two cores. The benchmark asks for more.
    private static final Duration PACE = Duration.ofMillis(Long.getLong("witness.pace", 120));

    private final Gateway gateway;
    private final String prefix;
    private final Queue<Ack> acks = new ConcurrentLinkedQueue<>();
    private final FutureTask<Boolean> task = new FutureTask<>(this::write, true);
    private volatile boolean stopping;

    Writer(Gateway gateway, String prefix) {
        this.gateway = gateway;
        this.prefix = prefix;
    }

    void start() {
        Thread thread = new Thread(task, prefix);
        thread.setDaemon(true);
        thread.start();
    }

    void stop() {
        stopping = true;
        Io.unchecked(() -> {
            try {
                return task.get();
            } catch (ExecutionException e) {
                throw new AssertionError("A writer of the witness crashed", e);
            }
        });
    }

    List<Ack> acks() {
        return List.copyOf(acks);
    }

    private void write() {
        for (long sequence = 0; !stopping; sequence++) {
            String key = Gateway.encode(prefix + sequence);
            gateway.call("put", Map.of("key", key, "value", key), TIMEOUT)
                    .ifPresent(reply -> acks.add(new Ack(
                            System.nanoTime(),
                            key,
                            reply.at("/header/raft_term").asLong())));
            Poll.pause(PACE);
        }
    }
}
