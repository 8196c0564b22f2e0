package io.etcdtls.host;

import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Work on many hosts at once, and deadlines for calls that have none of their own. */
public final class Parallel {
    private static final ThreadFactory DAEMONS = task -> {
        Thread thread = new Thread(task, "etcdtls");
        thread.setDaemon(true);
        return thread;
    };
    private static final ExecutorService POOL = Executors.newCachedThreadPool(DAEMONS);

    private Parallel() {}

    public static ThreadFactory daemons() {
        return DAEMONS;
    }

    public static <T> CompletableFuture<T> start(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, POOL);
    }

    public static void background(Runnable task) {
        POOL.execute(task);
    }

    public static <T> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Waits for every task, even after one has failed, so that none acts behind the caller's back. */
    public static <T, R> List<R> map(Collection<T> items, Function<T, R> task) {
        List<CompletableFuture<R>> futures =
                items.stream().map(item -> start(() -> task.apply(item))).toList();
        await(CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)));
        return futures.stream().map(Parallel::await).toList();
    }

    public static <T> void each(Collection<T> items, Consumer<T> task) {
        map(items, item -> {
            task.accept(item);
            return item;
        });
    }

    /** Gives up on the call at the deadline. The caller closes whatever the call is blocked on. */
    public static <T> T within(Duration deadline, Callable<T> call) throws IOException {
        Future<T> future = POOL.submit(call);
        try {
            return future.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new InterruptedIOException("no answer within " + Durations.format(deadline));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Failure failure) {
                throw failure;
            }
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
    }

    public static void sleep(Duration duration) {
        try {
            Thread.sleep(Math.max(0, duration.toMillis()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public static void closeQuietly(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception ignored) {
            // The connection is being given up, so there is nothing to do about it.
        }
    }
}
