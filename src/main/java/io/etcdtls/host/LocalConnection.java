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

/** This machine, with no SSH. Commands are our children, and their input ends when we do. */
final class LocalConnection implements Connection {
    // What a login would set. A DOCKER_HOST or an ETCD_* of the operator's must not change what a script does.
    private static final Set<String> INHERITED = Set.of("PATH", "HOME", "USER", "LOGNAME");

    private final Duration timeout;
    private final Parts parts = new Parts();

    LocalConnection(Duration timeout) {
        this.timeout = timeout;
    }

    @Override
    public Command start(String commandLine) throws IOException {
        // In a session of its own, neither Ctrl-C nor a closed terminal stops it in the middle of a step.
        ProcessBuilder builder = new ProcessBuilder("setsid", "/bin/sh", "-c", commandLine).directory(new File("/"));
        builder.environment().keySet().retainAll(INHERITED);
        return parts.command(builder.start(), () -> {});
    }

    @Override
    public Optional<Tunnel> dial(String host, int port) throws IOException {
        IOException last = new UnknownHostException(host);
        for (InetAddress address : InetAddress.getAllByName(host)) {
            Socket socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.setTcpNoDelay(true);
                socket.connect(new InetSocketAddress(address, port), (int) timeout.toMillis());
                return Optional.of(new Tunnel(socket.getInputStream(), socket.getOutputStream(), parts.own(socket)));
            } catch (IOException e) {
                socket.close();
                last = e;
            }
        }
        throw new IOException(Failure.reason(last).toLowerCase(Locale.ROOT));
    }

    @Override
    public boolean isOpen() {
        return !parts.closed();
    }

    @Override
    public String name() {
        return "local shell";
    }

    @Override
    public void close() {
        parts.close();
    }
}
