package io.etcdtls.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.host.UserFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds etcd, or installs it into the user's cache. Nothing here needs root. */
public final class EtcdBinary {
    private EtcdBinary() {}

    public static Path find(Consumer<String> progress, Consumer<Path> wrote) {
        Path cache = UserFolder.CACHE.in(System.getenv()).resolve("etcd");
        List<Path> places = Stream.concat(
                        Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":"))
                                .filter(folder -> folder.startsWith("/"))
                                .map(folder -> Path.of(folder, "etcd")),
                        Stream.of(cache.resolve("etcd")))
                .toList();
        return places.stream().filter(EtcdBinary::usable).findFirst().orElseGet(() -> {
            progress.accept("Installing etcd into " + cache + ".");
            String complaint;
            try {
                complaint = run(
                                List.of(
                                        "/bin/sh",
                                        "-c",
                                        Script.resource(EtcdBinary.class, "install-etcd.sh", cache)
                                                .text()),
                                Duration.ofMinutes(10))
                        .complaint();
            } catch (IOException e) {
                complaint = Failure.reason(e);
            }
            if (Files.exists(cache)) {
                wrote.accept(cache);
            }
            if (!usable(cache.resolve("etcd"))) {
                throw Failure.refused(
                        "etcd",
                        "No etcd 3.4 or later was found, and none could be installed: " + complaint + ".",
                        "Install etcd, and put it on the PATH.");
            }
            return cache.resolve("etcd");
        });
    }

    private static boolean usable(Path binary) {
        try {
            return Files.isExecutable(binary)
                    && Version.find(run(List.of(binary.toString(), "--version"), Duration.ofSeconds(20))
                                    .out())
                            .filter(version -> version.atLeast(3, 4) && version.has(Feature.SUPPORTED))
                            .isPresent();
        } catch (IOException e) {
            return false;
        }
    }

    static Output run(List<String> command, Duration deadline) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            process.getOutputStream().close();
            return Parallel.within(deadline, () -> {
                String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
                return new Output(process.waitFor(), printed, printed);
            });
        } finally {
            process.destroy();
        }
    }
}
