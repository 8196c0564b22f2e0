package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import picocli.CommandLine.Command;

/** This machine, with no SSH. Commands are our children, and their input ends when we do. */
final class LocalConnection implements Connection {
    // What a login would set. A DOCKER_HOST or an ETCD_* of the operator's must not change what a script does.
    private static final Set<String> INHERITED = Set.of("PATH", "HOME", "USER", "LOGNAME");

    private final Duration timeout;
    private final Set<AutoCloseable> parts = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    LocalConnection(Duration timeout) {
        this.timeout = timeout;
    }

    @Override
    public Command start(String commandLine) throws IOException {
        // In a session of its own, neither Ctrl-C nor a closed terminal stops it in the middle of a step.
        ProcessBuilder builder = new ProcessBuilder("setsid", "/bin/sh", "-c", commandLine).directory(new File("/"));
        builder.environment().keySet().retainAll(INHERITED);
        Process process = builder.start();
        return new Command(process.getOutputStream(), process.getInputStream(), process.getErrorStream(), own(() -> {
            // Closing the input waits for a write that is under way.
            Parallel.background(() -> Parallel.closeQuietly(process.getOutputStream()));
            Parallel.background(() -> Parallel.closeQuietly(process.getInputStream()));
            Parallel.background(() -> Parallel.closeQuietly(process.getErrorStream()));
        }));
    }

    @Override
    public Optional<Tunnel> dial(String host, int port) throws IOException {
        IOException last = new UnknownHostException(host);
        for (InetAddress address : InetAddress.getAllByName(host)) {
            Socket socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.setTcpNoDelay(true);
                socket.connect(new InetSocketAddress(address, port), (int) timeout.toMillis());
                return Optional.of(new Tunnel(socket.getInputStream(), socket.getOutputStream(), own(socket)));
            } catch (IOException e) {
                socket.close();
                last = e;
            }
        }
        throw new IOException(Failure.reason(last).toLowerCase(Locale.ROOT));
    }

    private AutoCloseable own(AutoCloseable part) {
        parts.add(part);
        if (closed) {
            close();
        }
        return () -> {
            parts.remove(part);
            part.close();
        };
    }

    @Override
    public boolean isOpen() {
        return !closed;
    }

    @Override
    public String name() {
        return "local shell";
    }

    @Override
    public void close() {
        closed = true;
        parts.forEach(Parallel::closeQuietly);
    }
}
