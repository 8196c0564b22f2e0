package io.etcdtls.host;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The child processes and sockets of one connection, which end with it. */
final class Parts implements AutoCloseable {
    private final Set<AutoCloseable> parts = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /** Returns what closes this part alone. */
    AutoCloseable own(AutoCloseable part) {
        parts.add(part);
        if (closed) {
            close();
        }
        return () -> {
            parts.remove(part);
            part.close();
        };
    }

    Connection.Command command(Process process, Runnable onClose) {
        return new Connection.Command(
                process.getOutputStream(), process.getInputStream(), process.getErrorStream(), own(() -> {
                    // Closing a stream waits for a write or a read that is under way.
                    Parallel.background(() -> Parallel.closeQuietly(process.getOutputStream()));
                    Parallel.background(() -> Parallel.closeQuietly(process.getInputStream()));
                    Parallel.background(() -> Parallel.closeQuietly(process.getErrorStream()));
                    onClose.run();
                }));
    }

    boolean closed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        parts.forEach(Parallel::closeQuietly);
    }
}
