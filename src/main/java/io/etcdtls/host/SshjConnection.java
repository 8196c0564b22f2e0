package io.etcdtls.host;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.connection.channel.OpenFailException;
import net.schmizz.sshj.connection.channel.direct.DirectConnection;
import net.schmizz.sshj.connection.channel.direct.Session;

/** A logged-in sshj client, with whatever carries it. */
record SshjConnection(SSHClient client, List<AutoCloseable> parts) implements Connection {
    @Override
    public Command start(String commandLine) throws IOException {
        Session session;
        try {
            session = client.startSession();
        } catch (IOException | RuntimeException e) {
            throw new NoSession(e);
        }
        try {
            Session.Command running = session.exec(commandLine);
            return new Command(running.getOutputStream(), running.getInputStream(), running.getErrorStream(), session);
        } catch (IOException | RuntimeException e) {
            Parallel.background(() -> Parallel.closeQuietly(session));
            throw e;
        }
    }

    @Override
    public Optional<Tunnel> dial(String host, int port) throws IOException {
        try {
            DirectConnection channel = client.newDirectConnection(host, port);
            return Optional.of(new Tunnel(channel.getInputStream(), channel.getOutputStream(), channel));
        } catch (OpenFailException e) {
            // Some OpenSSH releases give the reason "connect failed" for a refusal too, with this text.
            if (e.getReason() == OpenFailException.Reason.CONNECT_FAILED && !"open failed".equals(e.getMessage())) {
                throw new IOException(String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT));
            }
            return Optional.empty();
        }
    }

    @Override
    public boolean isOpen() {
        return client.isConnected();
    }

    @Override
    public String name() {
        return "SSH connection";
    }

    @Override
    public void close() {
        parts.forEach(Parallel::closeQuietly);
    }
}
