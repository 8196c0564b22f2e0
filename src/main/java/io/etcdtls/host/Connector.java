package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import javax.crypto.KeyAgreement;
import javax.net.SocketFactory;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.DefaultConfig;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.common.SecurityUtils;

/** Opens authenticated SSH connections, directly or through a jump host or proxy command. */
public final class Connector {
    /** A logged-in client, with whatever carries it. */
    record Connection(SSHClient client, List<AutoCloseable> parts) {
        void close() {
            parts.forEach(Parallel::closeQuietly);
        }
    }

    private static final CompletableFuture<Config> CONFIG = Parallel.start(Connector::configure);

    // sshd drops logins beyond ten at once by default, and a jump host sees them all.
    private final Semaphore jumps = new Semaphore(8);
    private final SshTarget.Resolver resolver;
    private final Login login;
    private final Duration timeout;
    private final Supplier<Optional<String>> sudoPassword;

    public Connector(SshTarget.Resolver resolver, Secrets secrets, Optional<Path> sudoPasswordFile, Duration timeout) {
        this.resolver = resolver;
        this.login = new Login(secrets);
        this.timeout = timeout;
        Optional<String> stored = sudoPasswordFile.map(LocalFiles::password);
        this.sudoPassword = () -> stored.or(() -> secrets.ask("sudo password on the hosts: "));
    }

    private static Config configure() {
        // The JDK has every algorithm that SSH needs, and BouncyCastle's provider is slow to load.
        SecurityUtils.setRegisterBouncyCastle(false);
        return new DefaultConfig();
    }

    /** Loads the usual key exchange, so that it is ready when the first host answers. */
    public static void warmUp() {
        Parallel.await(CONFIG);
        try {
            KeyPair own = KeyPairGenerator.getInstance("X25519").generateKeyPair();
            KeyAgreement agreement = KeyAgreement.getInstance("X25519");
            agreement.init(own.getPrivate());
        } catch (GeneralSecurityException e) {
            // A JVM without these algorithms agrees on others.
        }
    }

    public SshTarget resolve(String alias) {
        return resolver.resolve(alias);
    }

    public Host connect(String alias, boolean sudo) {
        Host host = new Host(this, resolve(alias), sudo);
        try {
            host.open();
            return host;
        } catch (IOException e) {
            throw Failure.refused(
                    alias,
                    "The host cannot be reached over SSH: " + Failure.reason(e) + ".",
                    "Check that it is up and that \"ssh " + alias + "\" works.");
        }
    }

    Optional<String> sudoPassword() {
        return sudoPassword.get();
    }

    Duration timeout() {
        return timeout;
    }

    Connection open(SshTarget target) throws IOException {
        SSHClient client = new SSHClient(Parallel.await(CONFIG));
        Connection connection = new Connection(client, new CopyOnWriteArrayList<>());
        HostKeys keys = new HostKeys(target);
        client.addHostKeyVerifier(keys);
        client.getTransport().setTimeoutMs((int) timeout.multipliedBy(2).toMillis());
        client.getConnection().setTimeoutMs((int) timeout.multipliedBy(2).toMillis());
        try {
            if (target.jump().isPresent()) {
                jumps.acquireUninterruptibly();
                try {
                    Connection jump = open(target.jump().get());
                    connection.parts().add(jump::close);
                    handshake(() ->
                            client.connectVia(jump.client().newDirectConnection(target.hostName(), target.port())));
                } finally {
                    jumps.release();
                }
            } else if (target.proxyCommand().isPresent()) {
                Process proxy = new ProcessBuilder(
                                "/bin/sh", "-c", "exec " + target.proxyCommand().get())
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                connection.parts().add(proxy::destroy);
                handshake(() -> client.connectVia(proxy.getInputStream(), proxy.getOutputStream()));
            } else {
                Socket socket = SocketFactory.getDefault().createSocket();
                connection.parts().add(socket);
                socket.setTcpNoDelay(true);
                handshake(() -> {
                    socket.connect(new InetSocketAddress(target.hostName(), target.port()), (int) timeout.toMillis());
                    client.connectVia(socket.getInputStream(), socket.getOutputStream());
                });
            }
            login.authenticate(client, target);
            return connection;
        } catch (IOException | RuntimeException e) {
            connection.close();
            if (keys.refusal().isPresent()) {
                throw keys.refusal().get();
            }
            if (e instanceof UnknownHostException) {
                throw new IOException("the name " + target.hostName() + " does not resolve");
            }
            throw e;
        }
    }

    private interface Handshake {
        void run() throws IOException;
    }

    private void handshake(Handshake handshake) throws IOException {
        Parallel.within(timeout.multipliedBy(2), () -> {
            handshake.run();
            return true;
        });
    }
}
