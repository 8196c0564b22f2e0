package io.etcdtls.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps checked exceptions out of tests, where any of them just means failure. */
final class Io {
    interface Call<T> {
        T call() throws IOException, InterruptedException;
    }

    private Io() {}

    static <T> T unchecked(Call<T> call) {
        try {
            return call.call();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    static String read(Path file) {
        return new String(unchecked(() -> Files.readAllBytes(file)), StandardCharsets.UTF_8);
    }

    static void write(Path file, String text) {
        unchecked(() -> Files.createDirectories(file.toAbsolutePath().getParent()));
        unchecked(() -> Files.writeString(file, text));
    }

    static void delete(Path file) {
        unchecked(() -> Files.deleteIfExists(file));
    }
}
