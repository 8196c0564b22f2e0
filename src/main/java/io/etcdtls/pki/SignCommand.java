package io.etcdtls.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Redaction;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The operator's shell command that has an outside CA sign: a PEM request in, a PEM chain out.
 *
 * @param folder where it runs
 */
public record SignCommand(String command, Path folder) {
    static final String WHERE = "sign-command";
    static final Duration DEADLINE = Duration.ofSeconds(30);

    private static final int QUOTED_CHARACTERS = 400;
    private static final long POLL_MILLIS = 50;

    public SignCommand {
        folder = folder.toAbsolutePath().normalize();
    }

    /** The same command for another folder. One that names a file by a relative path has to come back here. */
    public SignCommand from(Path other) {
        SignCommand moved = new SignCommand(command, other);
        boolean local = Arrays.stream(command.split("[\\s\"'=<;|()]+"))
                .anyMatch(word -> !word.startsWith("/") && Files.isRegularFile(folder.resolve(word)));
        return local && !moved.equals(this)
                ? new SignCommand("cd '" + folder.toString().replace("'", "'\\''") + "' && " + command, other)
                : moved;
    }

    /** Runs the command, and returns what it printed. */
    String run(String name, String profile, String request, Duration deadline) {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", command).directory(folder.toFile());
        builder.environment().put("ETCDTLS_NAME", name);
        builder.environment().put("ETCDTLS_PROFILE", profile);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Set<ProcessHandle> started = new LinkedHashSet<>();
        try {
            Process process = builder.start();
            started.add(process.toHandle());
            feed(process, request);
            long start = System.nanoTime();
            boolean ended = false;
            while (!ended) {
                ended = process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
                // Its children are noted as they appear, since a child cannot be traced once its parent has gone.
                process.descendants().forEach(started::add);
                drain(process.getInputStream(), out);
                drain(process.getErrorStream(), err);
                if (!ended && System.nanoTime() - start > deadline.toNanos()) {
                    throw new IOException("it did not end within " + Durations.format(deadline));
                }
            }
            if (process.exitValue() != 0) {
                throw new IOException("it exited with " + process.exitValue());
            }
            if (!out.toString(UTF_8).contains("-----BEGIN CERTIFICATE-----")) {
                throw new IOException("it printed no PEM certificate");
            }
            return out.toString(UTF_8);
        } catch (IOException | InterruptedException e) {
            started.forEach(ProcessHandle::destroyForcibly);
            throw Failure.refused(
                    WHERE,
                    "The command did not sign for " + name + ": " + Failure.reason(e) + "." + quoted(err),
                    "Try it by hand in " + folder
                            + ", with a PEM request on its standard input and ETCDTLS_NAME and ETCDTLS_PROFILE set.");
        }
    }

    /** A request is smaller than a pipe's buffer, so this never waits. */
    private static void feed(Process process, String request) {
        try (OutputStream in = process.getOutputStream()) {
            in.write(request.getBytes(UTF_8));
        } catch (IOException unread) {
            // It ended without reading, and its exit code and its words say more than a broken pipe does.
        }
    }

    /** Reads only what has arrived, since a child in the background may hold the pipe open for ever. */
    private static void drain(InputStream from, ByteArrayOutputStream to) throws IOException {
        for (int ready = from.available(); ready > 0; ready = from.available()) {
            to.write(from.readNBytes(ready));
            if (to.size() > LocalFiles.MAX_BYTES) {
                throw new IOException("it printed more than 1 MiB");
            }
        }
    }

    private static String quoted(ByteArrayOutputStream err) {
        // Secrets are hidden first, since the cut could take away the part by which one is known.
        String text = Redaction.ofSignerText(err.toString(UTF_8), System.getenv())
                .replaceAll("[\\s\\p{Cc}]+", " ")
                .strip();
        String last = text.substring(Math.max(0, text.length() - QUOTED_CHARACTERS));
        return text.isEmpty() ? "" : " It said: " + (last.equals(text) ? "" : "...") + last;
    }
}
