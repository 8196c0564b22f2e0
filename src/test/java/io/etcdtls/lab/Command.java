package io.etcdtls.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a helper program to its end. */
final class Command {
    private static final Duration DEADLINE = Duration.ofMinutes(3);

    private Command() {}

    static String must(String... command) {
        return run(List.of(command)).expect(0).out();
    }

    static Result run(List<String> command) {
        return Io.unchecked(() -> {
            // Files, because a pipe stays open while anything that the command left in the background lives.
            Path out = Files.createTempFile("lab", ".out");
            Path err = Files.createTempFile("lab", ".err");
            try {
                Process process = new ProcessBuilder(command)
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
                process.getOutputStream().close();
                if (!process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                    process.destroyForcibly();
                    throw new AssertionError(command + " did not end:\n" + Io.read(out) + Io.read(err));
                }
                return new Result(process.exitValue(), Io.read(out), Io.read(err));
            } finally {
                Io.delete(out);
                Io.delete(err);
            }
        });
    }
}
