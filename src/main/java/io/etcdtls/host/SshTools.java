package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Version;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/** Runs one of OpenSSH's programs, or one that its configuration names, to its end. */
final class SshTools {
    private static final Duration DEADLINE = Duration.ofSeconds(20);

    private SshTools() {}

    static Output run(List<String> command, String input) throws IOException {
        Process process = new ProcessBuilder(command).start();
        try {
            return Parallel.within(DEADLINE, () -> {
                Future<String> errors =
                        Parallel.start(() -> process.errorReader(UTF_8).lines().collect(Collectors.joining("\n")));
                Parallel.background(() -> Parallel.closeQuietly(() -> {
                    try (OutputStream out = process.getOutputStream()) {
                        out.write(input.getBytes(UTF_8));
                    }
                }));
                String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
                return new Output(process.waitFor(), printed, errors.get());
            });
        } finally {
            process.destroy();
        }
    }

    static boolean atLeast(int major, int minor) throws IOException {
        return Version.find(run(List.of("ssh", "-V"), "").err())
                .filter(version -> version.atLeast(major, minor))
                .isPresent();
    }
}
