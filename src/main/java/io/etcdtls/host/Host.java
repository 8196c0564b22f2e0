package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One host, over SSH or local. A connection that has dropped is opened again by the next call. */
public final class Host implements Dialer, AutoCloseable {
    public static final Duration SCRIPT_DEADLINE = Duration.ofSeconds(20);
    private static final String DATA_FOLLOWS = "etcdtls-data-follows";

    /** Runs scripts in a shell that has just been opened, before anything else does. */
    public interface Greeting {
        void greet(InPlace shell) throws IOException;
    }

    public interface InPlace {
        Output run(Script script) throws IOException;
    }

    private record Line(Connection connection, RootShell shell, Tunnels tunnels, Optional<String> password) {}

    private final Connector connector;
    private final Route route;
    private volatile boolean sudo;
    private volatile Optional<Failure> withoutRoot = Optional.empty();
    private final AtomicReference<@Nullable Line> line = new AtomicReference<>();
    private final EarlyTunnels early = new EarlyTunnels();
    private volatile Greeting greeting = shell -> {};
    private volatile boolean closed;
    private @Nullable Lease lease;

    Host(Connector connector, Route route, boolean sudo) {
        this.connector = connector;
        this.route = route;
        this.sudo = sudo;
    }

    public String alias() {
        return route.alias();
    }

    /** Why its commands run as the SSH user, although root was wanted. */
    public Optional<Failure> withoutRoot() {
        return withoutRoot;
    }

    /** Another connection to this host, if that would carry bulk faster. One keeps the cipher that it began with. */
    public Optional<Host> faster() {
        Line current = line.get();
        if (!NativeCrypto.active() || current == null || !(current.connection() instanceof SshjConnection)) {
            return Optional.empty();
        }
        try {
            return Optional.of(connector.connect(alias(), sudo));
        } catch (Failure e) {
            // A server may allow one connection only, and the first will do.
            return Optional.empty();
        }
    }

    /** Whether its shell is a child of this process. */
    public boolean isLocal() {
        return route.local();
    }

    public Output run(Script script) throws IOException {
        return run(script, SCRIPT_DEADLINE);
    }

    /** After a failure the script's outcome is unknown, and its shell is given up. */
    public synchronized Output run(Script script, Duration deadline) throws IOException {
        return run(reopen(), script, deadline);
    }

    private Output run(Line current, Script script, Duration deadline) throws IOException {
        try {
            return current.shell()
                    .run(lease == null ? script : lease.covering(script, deadline, System.nanoTime()), deadline);
        } catch (IOException e) {
            drop(current);
            throw e;
        }
    }

    /** Runs a script that reads the given lines from its input. They reach no command line and no log of sudo's. */
    public synchronized Output runWithSecrets(Script script, List<String> lines, Duration deadline) throws IOException {
        Line current = reopen();
        if (lines.isEmpty() || !current.shell().inputRecorded()) {
            // printf is built into the shell.
            return run(current, Script.of("printf '%s\\n' {} |", lines).then(script), deadline);
        }
        try (SecretPipe pipe = new SecretPipe(current.tunnels(), lines)) {
            return run(current, Script.of("exec <{}", pipe.path()).then(script), deadline);
        }
    }

    /** From now on no script, however long it takes, lets this newly written file grow older than half a minute. */
    public synchronized void keepFresh(String file) {
        lease = new Lease(file, System.nanoTime());
    }

    /** Renews the lease while no script runs. */
    public synchronized void refresh() throws IOException {
        if (lease != null) {
            run(lease.renewal(Duration.ZERO, System.nanoTime()));
        }
    }

    /** Runs the greeting in the present shell, and in every shell that replaces it. */
    public synchronized void onEveryShell(Greeting next) throws IOException {
        RootShell shell = reopen().shell();
        next.greet(script -> shell.runInPlace(script, SCRIPT_DEADLINE));
        greeting = next;
    }

    /** Whether sudo logs what is sent to a command of root's, such as the relay into a container's network. */
    public boolean recordsInput() throws IOException {
        return reopen().shell().inputRecorded();
    }

    private interface Opening {
        Tunnel on(Line line) throws IOException;
    }

    @Override
    public Tunnel dial(Url url) throws IOException {
        Optional<Tunnel> ready = early.take(url);
        return ready.isPresent() ? ready.get() : dialNow(url);
    }

    /** Opens a connection for the next {@link #dial} of that address. Running the result closes it if none came. */
    public Runnable dialAhead(Url url) {
        Line current = line.get();
        // Relays are few, and one that waited unused could hold up another that is needed.
        return current != null && current.tunnels().forwards() ? early.open(url, this::dialNow) : () -> {};
    }

    private Tunnel dialNow(Url url) throws IOException {
        return tunnel(current -> current.tunnels().open(url.host().replace("%25", "%"), url.port()));
    }

    /** Talks to a one-line command that runs as root, and that announces itself once it is ready. */
    Tunnel converse(Script command) throws IOException {
        // sudo may not ask this time, and then its password must not be passed on as data.
        String skip = "while read -r line && [ \"$line\" != " + DATA_FOLLOWS + " ]; do :; done; ";
        String text = command.text().strip();
        // sudo-rs reads past the password and loses the rest, so nothing more is sent until its shell has spoken.
        return tunnel(current -> current.password().isEmpty()
                ? current.tunnels().stream(asRoot(current, text), List.of())
                : current.tunnels().stream(
                        asRoot(current, Tunnels.announce() + skip + text),
                        List.of(current.password().get(), DATA_FOLLOWS)));
    }

    private Tunnel tunnel(Opening opening) throws IOException {
        Line current = line.get();
        try {
            current = current != null && current.connection().isOpen() ? current : reopen();
        } catch (IOException e) {
            throw new Tunnel.Unavailable(route.label() + " failed: " + Failure.reason(e));
        }
        try {
            return opening.on(current);
        } catch (IOException | IllegalStateException e) {
            if (!current.connection().isOpen()) {
                throw new Tunnel.Unavailable(route.label() + " dropped");
            }
            throw e instanceof IOException failure ? failure : new IOException(e);
        }
    }

    /** Streams what a one-line command prints as root, for output too large for {@link #run}. */
    public Tunnel download(Script command) throws IOException {
        Line current = reopen();
        return current.tunnels().stream(
                asRoot(current, Tunnels.announce() + command.text().strip()),
                current.password().stream().toList());
    }

    private String asRoot(Line current, String command) {
        String shell = "/bin/sh -c " + Script.quote(command);
        String elevated = "if [ \"$(id -u)\" = 0 ]; then exec " + shell + "; else exec sudo "
                + (current.password().isPresent() ? "-S " : "-n ") + shell + "; fi";
        return sudo ? "/bin/sh -c " + Script.quote(elevated) : shell;
    }

    private Line reopen() throws IOException {
        try {
            return open();
        } catch (Failure e) {
            throw new IOException(e.problem(), e);
        }
    }

    synchronized Line open() throws IOException {
        Line current = line.get();
        if (current != null && current.connection().isOpen()) {
            return current;
        }
        if (current != null) {
            drop(current);
        }
        if (closed) {
            throw new IOException("the connection was closed");
        }
        Connection connection = route.opener().open();
        try {
            Line opened = elevate(connection);
            greeting.greet(script -> opened.shell().runInPlace(script, SCRIPT_DEADLINE));
            line.set(opened);
            return opened;
        } catch (IOException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private Line elevate(Connection connection) throws IOException {
        Optional<String> password = Optional.empty();
        while (true) {
            try {
                RootShell shell = new RootShell(connection, sudo, password, SCRIPT_DEADLINE.plus(connector.timeout()));
                if (shell.outputRecorded()) {
                    // Even an audit reads keys, to probe the peers with, and environments that may hold passwords.
                    throw Failure.refused(
                            alias(),
                            "sudo records what root prints here (log_output), and etcdtls reads private keys.",
                            "Log in as root, or add \"Defaults:" + route.user()
                                    + " !log_output\" to sudoers and remove any LOG_OUTPUT tag. log_input can stay on.");
                }
                return new Line(connection, shell, new Tunnels(connection), password);
            } catch (RootShell.Denied e) {
                boolean tried = password.isPresent();
                // sudo speaks of a password, and sudo-rs of authentication.
                boolean aboutPassword = Failure.reason(e).matches("(?i).*(passw|authentication).*");
                password = !tried && aboutPassword ? connector.sudoPassword() : Optional.empty();
                if (password.isEmpty()) {
                    Failure denied = Failure.refused(
                            alias(),
                            "The user " + route.user() + " cannot become root with sudo: "
                                    + Failure.reason(e).replaceFirst("\\.$", "") + ".",
                            "Allow that user sudo, pass its password with --sudo-password-file, or log in as root.");
                    // Whoever gave a password meant to be root, and would not want a lesser audit for a typing error.
                    if (!connector.rootOptional() || !sudo || (tried && aboutPassword)) {
                        throw denied;
                    }
                    withoutRoot = Optional.of(denied);
                    sudo = false;
                }
            }
        }
    }

    private void drop(Line dead) {
        if (line.compareAndSet(dead, null)) {
            dead.connection().close();
        }
    }

    @Override
    public void close() {
        closed = true;
        Line current = line.get();
        if (current != null) {
            drop(current);
        }
    }
}
