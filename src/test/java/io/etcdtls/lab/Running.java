package io.etcdtls.lab;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A run of the product that a test can watch and cut short. */
public final class Running implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofMinutes(5);

    private final Process process;
    private final Transcript transcript;

    Running(Process process) {
        this.process = process;
        this.transcript = new Transcript(process);
    }

    /** Consumes lines of both streams up to the first in which the pattern is found, and returns that one. */
    public String awaitLine(String regex) {
        Optional<String> line = transcript.next(Pattern.compile(regex), DEADLINE);
        if (line.isEmpty()) {
            kill();
            throw new AssertionError("No line matched " + regex + "; " + finish());
        }
        return line.get();
    }

    /** Sends SIGKILL to the process alone, as a crash would, and waits until it is gone. */
    public Running kill() {
        // Process.destroyForcibly would also close the streams and lose their last lines.
        process.toHandle().destroyForcibly();
        Io.unchecked(process::waitFor);
        return this;
    }

    /** Sends SIGINT. */
    public Running interrupt() {
        Command.must("sh", "-c", "kill -INT " + process.pid());
        return this;
    }

    /** Holds the process still meanwhile, so that a fault lands at one place however slow it is to set up. */
    public Running whileFrozen(Runnable meanwhile) {
        Command.must("sh", "-c", "kill -STOP " + process.pid());
        try {
            meanwhile.run();
        } finally {
            Command.must("sh", "-c", "kill -CONT " + process.pid());
        }
        return this;
    }

    public Result finish() {
        if (!Io.unchecked(() -> process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS))) {
            close();
            throw new AssertionError("Killed after " + DEADLINE + "; " + transcript.result(process.exitValue()));
        }
        return transcript.result(process.exitValue());
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        kill();
    }
}
