package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * One shell that stays open on a host and reads scripts from its input. A script then costs one round trip and no new
 * sudo, a key never shows on a command line, and a lock that the shell holds ends with the connection.
 */
final class RootShell {
    private final String mark = "etcdtls-" + UUID.randomUUID();
    private final Connection connection;
    private final Connection.Command command;
    private final boolean inputRecorded;
    private final boolean outputRecorded;
    private final BlockingQueue<Optional<String>> out = new LinkedBlockingQueue<>();
    private final BlockingQueue<Optional<String>> err = new LinkedBlockingQueue<>();

    /** The shell did not start. The message is what sudo or the login shell said. */
    static final class Denied extends IOException {
        private static final long serialVersionUID = 1L;

        Denied(String message) {
            super(message);
        }
    }

    RootShell(Connection connection, boolean sudo, Optional<String> password, Duration deadline) throws IOException {
        this.connection = connection;
        // BusyBox's readlink takes one path. With no answer from it, a recorded stream would go unnoticed.
        String streams = "echo; echo " + mark + "-streams; readlink /proc/self/fd/0; readlink /proc/self/fd/1; ";
        String shell = "/bin/sh -c \"" + streams + "echo; echo " + mark + " 0; echo >&2; echo " + mark
                + " 0 >&2; exec /bin/sh\"";
        // The prompt is one word with no quotes, so that any login shell passes it on.
        String elevate = password.isPresent() ? "sudo -S -p " + mark + "-ask " : "sudo -n ";
        command = connection.start("/bin/sh -c "
                + Script.quote(
                        sudo
                                ? "if [ \"$(id -u)\" = 0 ]; then exec " + shell + "; else " + streams + "exec "
                                        + elevate + shell + "; fi"
                                : "exec " + shell));
        Parallel.background(() -> pump(command.output(), out, Optional.empty()));
        Parallel.background(() -> pump(command.errors(), err, password));
        long end = System.nanoTime() + deadline.toNanos();
        StringBuilder complaint = new StringBuilder();
        StringBuilder greeting = new StringBuilder();
        if (take(err, complaint, end).isEmpty() || take(out, greeting, end).isEmpty()) {
            throw new Denied(complaint
                    .toString()
                    .strip()
                    .lines()
                    .reduce((first, last) -> last)
                    .orElse("the shell ended at once"));
        }
        String[] seen = greeting.toString().split(mark + "-streams\n", -1);
        inputRecorded = replaced(seen, 0);
        outputRecorded = replaced(seen, 1);
        // It prints nothing, so it needs no round trip of its own.
        write("LC_ALL=C; PATH=$PATH:/usr/sbin:/usr/bin:/sbin:/bin; export LC_ALL PATH; umask 077; cd /\n");
    }

    /**
     * To record a stream, sudo puts a pipe of its own in its place. Comparing both sides of sudo shows that whatever
     * turned it on: a default, a tag, LDAP or a plugin.
     */
    private static boolean replaced(String[] seen, int descriptor) {
        return seen.length == 3
                && !seen[1].lines()
                        .skip(descriptor)
                        .findFirst()
                        .equals(seen[2].lines().skip(descriptor).findFirst());
    }

    boolean inputRecorded() {
        return inputRecorded;
    }

    boolean outputRecorded() {
        return outputRecorded;
    }

    /** Runs in a subshell, so a script can neither end the shell nor hand its lock to a daemon. */
    Output run(Script script, Duration deadline) throws IOException {
        return send("( eval " + Script.quote(script.text()) + " ) </dev/null 9>&-", deadline);
    }

    /** Runs in the shell itself, for a script that opens a descriptor which must stay open. */
    Output runInPlace(Script script, Duration deadline) throws IOException {
        return send("etcdtls_in_place() {\n" + script.text() + "}; etcdtls_in_place </dev/null", deadline);
    }

    private Output send(String text, Duration deadline) throws IOException {
        long end = System.nanoTime() + deadline.toNanos();
        write(text + "\nprintf '\\n%s %s\\n' " + mark + " $?; printf '\\n%s 0\\n' " + mark + " >&2\n");
        StringBuilder printed = new StringBuilder();
        StringBuilder complained = new StringBuilder();
        OptionalInt status = take(out, printed, end);
        if (status.isEmpty() || take(err, complained, end).isEmpty()) {
            throw new IOException("the " + connection.name() + " was closed");
        }
        return new Output(status.getAsInt(), printed.toString(), complained.toString());
    }

    private void write(String text) throws IOException {
        command.input().write(text.getBytes(UTF_8));
        command.input().flush();
    }

    /** Collects lines up to the mark. Empty when the stream ends first. */
    private OptionalInt take(BlockingQueue<Optional<String>> lines, StringBuilder into, long end) throws IOException {
        try {
            while (true) {
                Optional<String> line = lines.poll(end - System.nanoTime(), TimeUnit.NANOSECONDS);
                if (line == null) {
                    throw new InterruptedIOException("the host did not answer in time");
                }
                if (line.isEmpty()) {
                    return OptionalInt.empty();
                }
                if (line.get().startsWith(mark + " ")) {
                    return OptionalInt.of(Integer.parseInt(line.get().substring(mark.length() + 1)));
                }
                into.append(line.get()).append('\n');
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    /**
     * sudo's prompt has no line end, so it is looked for as bytes arrive. sudo prints ours alone, and sudo-rs prints
     * "[sudo: OURS] Password: ". The password is tried once.
     */
    private void pump(InputStream stream, BlockingQueue<Optional<String>> lines, Optional<String> password) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] buffer = new byte[16384];
        boolean answered = false;
        try {
            for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
                int start = 0;
                for (int i = 0; i < count; i++) {
                    if (buffer[i] == '\n') {
                        line.write(buffer, start, i - start);
                        lines.add(Optional.of(line.toString(UTF_8)));
                        line.reset();
                        start = i + 1;
                    }
                }
                line.write(buffer, start, count - start);
                if (password.isPresent() && line.toString(UTF_8).contains(mark + "-ask")) {
                    line.reset();
                    if (answered) {
                        lines.add(Optional.of("sudo did not accept the password"));
                        break;
                    }
                    answered = true;
                    write(password.get() + "\n");
                }
            }
        } catch (IOException e) {
            lines.add(Optional.of(Failure.reason(e)));
        }
        lines.add(Optional.empty());
    }
}
