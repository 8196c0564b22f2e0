package io.etcdtls.cli;

import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.Screen;
import io.etcdtls.report.StopRequests;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Turns Ctrl-C during a run into a request that the loop honours at its next safe point. */
final class Interruption {
    private static final AtomicBoolean REQUESTED = new AtomicBoolean();
    private static final AtomicBoolean GUARDED = new AtomicBoolean();
    private static final CompletableFuture<Integer> EXIT = new CompletableFuture<>();

    private Interruption() {}

    static StopRequests requests(Screen err) {
        return new StopRequests() {
            @Override
            public void defer() {
                guard(err);
            }

            @Override
            public boolean requested() {
                return REQUESTED.get();
            }
        };
    }

    /** From here on a signal waits for the command to end, and the process exits with the command's own code. */
    static void guard(Screen err) {
        if (!GUARDED.getAndSet(true)) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                if (!EXIT.isDone()) {
                    REQUESTED.set(true);
                    err.line("Stopping at the next safe point.");
                }
                Runtime.getRuntime().halt(EXIT.join());
            }));
        }
    }

    /** For a terminal that takes the signal itself. Before a run there is nothing to wait for. */
    static void request() {
        REQUESTED.set(true);
        if (!GUARDED.get()) {
            exit(Exit.INTERRUPTED.code);
        }
    }

    static boolean requested() {
        return REQUESTED.get();
    }

    static void exit(int code) {
        System.out.flush();
        EXIT.complete(code);
        System.exit(code);
    }
}
