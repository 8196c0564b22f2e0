package io.etcdtls.host;

import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Connections that were opened ahead of their use, so that the round trip passed while something else was asked. */
final class EarlyTunnels {
    private record Early(String authority, CompletableFuture<Optional<Tunnel>> tunnel) {}

    private final Queue<Early> waiting = new ConcurrentLinkedQueue<>();

    /** Running the result closes the connection, unless it has been taken. */
    Runnable open(Url url, Dialer dialer) {
        Early early = new Early(url.authority(), Parallel.start(() -> {
            try {
                return Optional.of(dialer.dial(url));
            } catch (IOException e) {
                // Whoever needs it dials again, and gets the reason.
                return Optional.empty();
            }
        }));
        waiting.add(early);
        return () -> {
            if (waiting.remove(early)) {
                Parallel.background(() -> Parallel.await(early.tunnel).ifPresent(Tunnel::close));
            }
        };
    }

    Optional<Tunnel> take(Url url) {
        for (Early early : List.copyOf(waiting)) {
            if (early.authority.equals(url.authority()) && waiting.remove(early)) {
                return Parallel.await(early.tunnel);
            }
        }
        return Optional.empty();
    }
}
