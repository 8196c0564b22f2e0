package io.etcdtls.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Keeps the secrets that we write out of git. It only appends to a .gitignore, and hides nothing else. */
public final class GitIgnore {
    public static final String FILE = ".gitignore";

    private GitIgnore() {}

    public static void keys(Path folder) {
        add(folder, List.of("/*-key.pem"));
    }

    public static void everything(Path folder) {
        add(folder, List.of("*"));
    }

    /** Makes an exception of these keys, which the caller has found encrypted. It has to follow the line that hides all keys. */
    public static void show(Path folder, List<String> keys) {
        keys(folder);
        add(folder, keys.stream().map(name -> "!/" + name).toList());
    }

    /** Whether git would take a file of any of these names, whatever it held. */
    public static boolean shows(Path folder, List<String> keys) {
        try {
            return LocalFiles.text(LocalFiles.read(folder.resolve(FILE)))
                    .lines()
                    .anyMatch(
                            line -> keys.stream().anyMatch(name -> line.strip().equals("!/" + name)));
        } catch (IOException none) {
            return false;
        }
    }

    public static void secret(Path file) {
        add(
                file.resolveSibling(""),
                List.of("/" + String.valueOf(file.getFileName()).replaceAll("[\\\\*?\\[]", "\\\\$0")));
    }

    public static void snapshots(Path folder) {
        add(folder, List.of("/snapshot-*.db", "/snapshot-*.tar.gz", "/snapshot-*.part"));
    }

    private static void add(Path folder, List<String> patterns) {
        Path file = folder.resolve(FILE);
        try {
            Files.createDirectories(folder.toAbsolutePath());
            String text = Files.exists(file) ? LocalFiles.text(LocalFiles.read(file)) : "";
            List<String> present = text.lines().map(String::stripTrailing).toList();
            List<String> missing = patterns.stream()
                    .filter(pattern -> !present.contains(pattern))
                    .toList();
            if (!missing.isEmpty()) {
                // git does not follow such a link, and the lines would land in a file of another kind.
                if (Files.isSymbolicLink(file)) {
                    throw new IOException("it is a link");
                }
                String end = text.contains("\r\n") ? "\r\n" : "\n";
                String comment = missing.get(0).startsWith("!")
                        ? "# These keys are encrypted, so git may hold them."
                        : "# Secrets that etcdtls writes here.";
                String lines = (text.isEmpty() || text.endsWith("\n") ? "" : end)
                        + comment
                        + end
                        + String.join(end, missing)
                        + end;
                Files.writeString(file, lines, UTF_8, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw Failure.invalid(
                    file.toString(),
                    "This file keeps secrets out of git, and it cannot be written: " + Failure.reason(e) + ".",
                    "Choose a place that you can write to, or add these lines yourself: " + String.join(" ", patterns));
        }
    }
}
