package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A private copy of a certificate folder that is gone afterwards, so that a dry run can issue and leave nothing. */
final class Scratch {
    private Scratch() {}

    static <T> T with(Path original, Function<Path, T> work) {
        try {
            Path copy = Files.createTempDirectory("etcdtls-dry-run");
            try {
                for (Path file : files(original)) {
                    Files.copy(file, copy.resolve(file.getFileName()));
                }
                return work.apply(copy);
            } finally {
                for (Path file : files(copy)) {
                    Files.delete(file);
                }
                Files.delete(copy);
            }
        } catch (IOException e) {
            throw Failure.invalid(
                    original.toString(),
                    "A temporary copy of this folder failed: " + Failure.reason(e) + ".",
                    "Check that it can be read, and that the temporary folder has room.");
        }
    }

    private static List<Path> files(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
