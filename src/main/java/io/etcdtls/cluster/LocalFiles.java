package io.etcdtls.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** Files on the operator's machine: bounded reads and atomic writes. */
public final class LocalFiles {
    /** Far above any real plan, unit, config or certificate bundle. */
    public static final int MAX_BYTES = 1 << 20;

    public static final String TOO_LARGE = "it is larger than the limit of 1 MiB";

    private static final String AS_OWNER = "Run the command as its owner.";

    private LocalFiles() {}

    public static Blob read(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException("it is not a regular file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException(TOO_LARGE);
            }
            return Blob.of(bytes);
        }
    }

    /** Text as editors save it: UTF-8 with or without a mark, or the UTF-16 of Windows tools. */
    public static String text(Blob content) {
        byte[] bytes = content.bytes();
        boolean wide = bytes.length > 1 && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
        String text = new String(bytes, wide ? StandardCharsets.UTF_16 : UTF_8);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    /** The first line of a password file. It may be a pipe, such as a shell's process substitution. */
    public static String password(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return text(Blob.of(in.readNBytes(4096)))
                    .lines()
                    .findFirst()
                    .filter(line -> !line.isEmpty())
                    .orElseThrow(() -> new IOException("it is empty"));
        } catch (IOException e) {
            throw failure(file, "The password file cannot be used", e, "Put the password on its first line.");
        }
    }

    /** Takes back a file that this command wrote before it failed. */
    public static void discard(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw failure(
                    file,
                    "A failure left this file behind, and it cannot be removed",
                    e,
                    "Remove it, and run the command again.");
        }
    }

    /** A write goes through a link, so it is the folder at its end that has to allow one. */
    private static Path target(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException absent) {
            return file.toAbsolutePath();
        }
    }

    /** Writes nothing, so that a command can refuse before it has made anything else. */
    public static void requireWritable(Path file) {
        Path folder = requireNonNull(target(file).getParent());
        while (!Files.exists(folder)) {
            folder = requireNonNull(folder.getParent());
        }
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw Failure.invalid(
                    file.toString(),
                    "The file cannot be written: " + folder + " is not a folder that you can write to.",
                    "Choose another place.");
        }
    }

    /** Copies bytes and modes, and returns once they are on the disk. A link is followed. */
    public static void copy(Path source, Path target) {
        try {
            Files.createDirectories(requireNonNull(target.toAbsolutePath().getParent()));
            Files.copy(source, target, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
            try (FileChannel channel = FileChannel.open(target)) {
                channel.force(true);
            }
        } catch (IOException e) {
            throw failure(source, "This file cannot be copied to " + target, e, AS_OWNER);
        }
    }

    public static void move(Path source, Path target) {
        try {
            Files.createDirectories(requireNonNull(target.toAbsolutePath().getParent()));
            Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw failure(target, "This file cannot be replaced", e, "Run the command again as its owner.");
        }
    }

    /** Removes a file or a whole folder. A link is removed and never followed. */
    public static void remove(Path path) {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            entries(path).forEach(LocalFiles::remove);
        }
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            throw Failure.refused(path.toString(), "This cannot be removed: " + Failure.reason(e) + ".", AS_OWNER);
        }
    }

    public static void write(Path file, String text, boolean secret) {
        write(file, text.getBytes(UTF_8), secret);
    }

    public static void write(Path file, byte[] content, boolean secret) {
        try {
            Path target = target(file);
            // A link that leads nowhere is the operator's too, and the move would replace it.
            if (Files.exists(target, LinkOption.NOFOLLOW_LINKS) && !Files.isRegularFile(target)) {
                throw new IOException("it is not a regular file");
            }
            Path temporary = Files.createTempFile(
                    Files.createDirectories(requireNonNull(target.getParent())), ".etcdtls", ".tmp");
            try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
                Channels.newOutputStream(channel).write(content);
                channel.force(true);
                Files.setPosixFilePermissions(
                        temporary,
                        Files.exists(target) && !secret
                                ? Files.getPosixFilePermissions(target)
                                : PosixFilePermissions.fromString(secret ? "rw-------" : "rw-r--r--"));
                Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw failure(file, "The file cannot be written", e, "Choose a place that you can write to.");
        }
    }

    public static List<Path> entries(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw failure(folder, "This folder cannot be read", e, AS_OWNER);
        }
    }

    private static Failure failure(Path path, String problem, IOException cause, String remedy) {
        return Failure.invalid(path.toString(), problem + ": " + Failure.reason(cause) + ".", remedy);
    }
}
