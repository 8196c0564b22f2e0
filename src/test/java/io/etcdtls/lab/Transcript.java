package io.etcdtls.lab;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** What a process prints: each stream whole, and the lines of both in order of arrival. */
final class Transcript {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    private final CountDownLatch open = new CountDownLatch(2);

    Transcript(Process process) {
        follow(process.getInputStream(), out);
        follow(process.getErrorStream(), err);
    }

    /** Empty if both streams end, or the limit passes, without a match. */
    Optional<String> next(Pattern pattern, Duration limit) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < limit.toNanos() && (open.getCount() > 0 || !lines.isEmpty())) {
            String line = Io.unchecked(() -> lines.poll(50, TimeUnit.MILLISECONDS));
            if (line != null && pattern.matcher(line).find()) {
                return Optional.of(line);
            }
        }
        return Optional.empty();
    }

    Result result(int exit) {
        // Bounded, because an orphaned child can hold a pipe open.
        Io.unchecked(() -> open.await(5, TimeUnit.SECONDS));
        return new Result(exit, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }

    private void follow(InputStream stream, ByteArrayOutputStream whole) {
        Thread reader = new Thread(() -> copy(stream, whole), "transcript");
        reader.setDaemon(true);
        reader.start();
    }

    private void copy(InputStream stream, ByteArrayOutputStream whole) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try (stream) {
            for (int next = stream.read(); next >= 0; next = stream.read()) {
                whole.write(next);
                if (next == '\n') {
                    lines.add(line.toString(StandardCharsets.UTF_8));
                    line.reset();
                } else {
                    line.write(next);
                }
            }
            if (line.size() > 0) {
                lines.add(line.toString(StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            open.countDown();
        }
    }
}
