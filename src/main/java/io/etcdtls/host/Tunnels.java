package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dials from a host: by SSH forwarding or, where sshd forbids that, through bash's /dev/tcp. */
final class Tunnels {
    private static final String OPEN = "etcdtls-tunnel-open";
    // Whichever direction ends first takes the other with it, so no connection outlives its channel.
    // BusyBox's cat, which knows no --version, waits for a socket in sendfile. That locks sshd's pipe, and stalls sshd.
    private static final String RELAY = "exec 3<>\"/dev/tcp/$1/$2\" || exit 1; echo; echo " + OPEN
            + "; copy=cat; cat --version >/dev/null 2>&1 </dev/null || copy=tee"
            + "; exec 4<&0; { $copy <&4 >&3; kill $$; } >/dev/null 2>&1 & exec $copy <&3";

    private final Connection connection;
    // sshd allows ten sessions on a connection by default, and the shell has one.
    private final Semaphore sessions = new Semaphore(8);
    private volatile boolean forwarding = true;

    Tunnels(Connection connection) {
        this.connection = connection;
    }

    boolean forwards() {
        return forwarding;
    }

    Tunnel open(String host, int port) throws IOException {
        if (forwarding) {
            Optional<Tunnel> direct;
            try {
                direct = connection.dial(host, port);
            } catch (Connection.Unexplained e) {
                return secondOpinion(host, port, e);
            }
            if (direct.isPresent()) {
                return direct.get();
            }
            forwarding = false;
        }
        return relay(host, port);
    }

    /** The relay either gives the reason, or gets through and so shows that forwarding is forbidden. */
    private Tunnel secondOpinion(String host, int port, Connection.Unexplained failure) throws IOException {
        try {
            Tunnel relayed = relay(host, port);
            forwarding = failure.othersWorked;
            return relayed;
        } catch (Tunnel.Unavailable e) {
            throw failure.othersWorked ? failure : e;
        }
    }

    /**
     * The output of a command, after whatever the login shell printed first. The command announces itself once, or once
     * after each of the lines that it is sent.
     */
    Tunnel stream(String command, List<String> lines) throws IOException {
        sessions.acquireUninterruptibly();
        Connection.Command running;
        try {
            running = connection.start(command);
        } catch (Connection.NoSession e) {
            sessions.release();
            throw new Tunnel.Unavailable("sshd refused another session: " + Failure.reason(e));
        } catch (IOException | RuntimeException e) {
            sessions.release();
            throw e;
        }
        AutoCloseable release = () -> {
            Parallel.closeQuietly(running.streams());
            sessions.release();
        };
        try {
            boolean announced = !lines.isEmpty() || skipToMark(running.output());
            for (int i = 0; announced && i < lines.size(); i++) {
                running.input().write((lines.get(i) + "\n").getBytes(UTF_8));
                running.input().flush();
                announced = skipToMark(running.output());
            }
            if (!announced) {
                String said = new String(running.errors().readAllBytes(), UTF_8);
                Matcher refused = Pattern.compile("/dev/tcp/\\S+: (.*)").matcher(said);
                throw refused.find() && !said.contains("No such file")
                        ? new IOException(refused.group(1).toLowerCase(Locale.ROOT))
                        : new Tunnel.Unavailable(said.strip());
            }
            return new Tunnel(running.output(), running.input(), release);
        } catch (IOException | RuntimeException e) {
            Parallel.background(() -> Parallel.closeQuietly(release));
            throw e;
        }
    }

    /** A command that joins its input and output to a new connection. */
    static List<String> relayCommand(String host, int port) {
        return List.of("bash", "-c", RELAY, "-", host, Integer.toString(port));
    }

    static String announce() {
        return "echo; echo " + OPEN + "; ";
    }

    private Tunnel relay(String host, int port) throws IOException {
        try {
            return stream(Script.of("exec {}", relayCommand(host, port)).text().strip(), List.of());
        } catch (Tunnel.Unavailable e) {
            throw new Tunnel.Unavailable("sshd forbids forwarding, and bash could not stand in: " + e.getMessage());
        }
    }

    private static boolean skipToMark(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next >= 0; next = in.read()) {
            if (next != '\n') {
                line.append((char) next);
            } else if (OPEN.contentEquals(line)) {
                return true;
            } else {
                line.setLength(0);
            }
        }
        return false;
    }
}
