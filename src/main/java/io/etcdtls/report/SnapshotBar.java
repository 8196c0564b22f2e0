package io.etcdtls.report;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** How far a snapshot has come: a bar on a terminal, and a line now and then in a log. A quick one shows neither. */
final class SnapshotBar {
    private static final int CELLS = 30;
    private static final Duration ON_A_TERMINAL = Duration.ofMillis(200);
    private static final Duration IN_A_LOG = Duration.ofSeconds(10);

    private final Consumer<String> stream;
    private final boolean terminal;
    private final LongSupplier nanos;
    private final long start;
    private long shown;

    SnapshotBar(Consumer<String> stream, boolean terminal, LongSupplier nanos) {
        this.stream = stream;
        this.terminal = terminal;
        this.nanos = nanos;
        this.start = nanos.getAsLong();
        this.shown = start;
    }

    synchronized void show(long bytes, long total) {
        long now = nanos.getAsLong();
        if (now - shown < (terminal ? ON_A_TERMINAL : IN_A_LOG).toNanos() || bytes == 0) {
            return;
        }
        shown = now;
        int filled = (int) (CELLS * bytes / total);
        String figures = bytes / 1_000_000 + " of " + total / 1_000_000 + " MB, "
                + TimeLeft.about(Duration.ofNanos((long) ((double) (now - start) * (total - bytes) / bytes))) + " left";
        stream.accept(
                terminal
                        ? "\rSnapshot [" + "#".repeat(filled) + ".".repeat(CELLS - filled) + "] " + figures + "\u001B[K"
                        : "Snapshot: " + figures + "\n");
    }

    /** Leaves the line to whatever comes next. */
    synchronized void clear() {
        if (terminal && shown != start) {
            stream.accept("\r\u001B[K");
        }
    }
}
