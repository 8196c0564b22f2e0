package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One connection of OpenSSH's. Every command and tunnel is an ssh process that talks to its master. */
final class OpensshConnection implements Connection {
    // ssh tells only at its first debug level that a forwarding has been opened.
    private static final String OPENED = "master session id";
    // Such a process ends on Ctrl-C, unless it has a session of its own. macOS has no setsid.
    private static final List<String> DETACHED = Stream.of("/usr/bin/setsid", "/bin/setsid")
            .filter(path -> Files.isExecutable(Path.of(path)))
            .limit(1)
            .toList();

    private final Path socket;
    private final Optional<Process> master;
    private final Duration timeout;
    private final Parts parts = new Parts();
    private volatile boolean forwarded;

    /** @param master empty for the operator's own, which stays open */
    OpensshConnection(Path socket, Optional<Process> master, Duration timeout) {
        this.socket = socket;
        this.master = master;
        this.timeout = timeout;
        master.ifPresent(process -> parts.own(process.getOutputStream()));
    }

    private Command ssh(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(DETACHED);
        // Without its master, ssh would log in by itself, with none of our options. The failing proxy stops that.
        command.addAll(List.of(
                "ssh",
                "-F",
                "/dev/null",
                "-T",
                "-o",
                "ProxyCommand=false",
                "-S",
                socket.toString().replace("%", "%%")));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).start();
        return parts.command(process, process.toHandle()::destroy);
    }

    @Override
    public Command start(String commandLine) throws IOException {
        return ssh("--", "host", commandLine);
    }

    @Override
    public Optional<Tunnel> dial(String host, int port) throws IOException {
        Command forwarding = ssh("-v", "-W", "[" + host + "]:" + port, "--", "host");
        try {
            if (Parallel.within(
                    timeout,
                    () -> new BufferedReader(new InputStreamReader(forwarding.errors(), UTF_8))
                            .lines()
                            .anyMatch(line -> line.contains(OPENED)))) {
                forwarded = true;
                return Optional.of(new Tunnel(forwarding.output(), forwarding.input(), forwarding.streams()));
            }
            throw new Unexplained(forwarded);
        } catch (IOException e) {
            Parallel.closeQuietly(forwarding.streams());
            throw e;
        }
    }

    @Override
    public boolean isOpen() {
        return !parts.closed() && master.map(Process::isAlive).orElseGet(() -> Files.exists(socket));
    }

    @Override
    public String name() {
        return "SSH connection";
    }

    @Override
    public void close() {
        parts.close();
    }
}
