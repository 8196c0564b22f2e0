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

/** Reaches hosts: over SSH, directly or through a jump host or proxy command, and this machine with none. */
public final class Connector {
    private static final CompletableFuture<Config> CONFIG = Parallel.start(Connector::configure);

    // sshd drops logins beyond ten at once by default, and a jump host sees them all.
    private final Semaphore jumps = new Semaphore(8);
    private final SshTarget.Resolver resolver;
    private final Login login;
    private final Duration timeout;
    private final Supplier<Optional<String>> sudoPassword;

    private final boolean local;

    /** @param local whether this machine is a member's host, to be reached with no SSH */
    public Connector(
            SshTarget.Resolver resolver,
            Secrets secrets,
            Optional<Path> sudoPasswordFile,
            Duration timeout,
            boolean local) {
        this.local = local;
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

    /** Whether the SSH configuration says anything special about how to reach this name. */
    public boolean configured(String alias) {
        return target(alias).filter(SshTarget::configured).isPresent();
    }

    /** A machine whose members are all local needs no OpenSSH. If one is not, connecting to it says so. */
    private Optional<SshTarget> target(String alias) {
        try {
            return Optional.of(resolver.resolve(alias));
        } catch (Failure e) {
            if (local) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public Host connect(String alias, boolean sudo) {
        Route route = route(alias);
        Host host = new Host(this, route, sudo);
        try {
            host.open();
            return host;
        } catch (IOException e) {
            throw route.local()
                    ? Failure.refused(
                            alias,
                            "No shell could be started on this machine: " + Failure.reason(e) + ".",
                            "--local needs Linux, with /bin/sh and util-linux's setsid.")
                    : Failure.refused(
                            alias,
                            "The host cannot be reached over SSH: " + Failure.reason(e) + ".",
                            "Check that it is up and that \"ssh " + alias + "\" works.");
        }
    }

    Route route(String alias) {
        boolean planned = ThisMachine.isLocalDestination(alias);
        if (planned) {
            ThisMachine.require(alias, local);
        }
        if (planned || (local && leadsHere(alias))) {
            return new Route(
                    alias, System.getProperty("user.name"), true, () -> new LocalConnection(timeout.multipliedBy(2)));
        }
        SshTarget target = resolver.resolve(alias);
        return new Route(target.alias(), target.user(), false, () -> open(target));
    }

    private boolean leadsHere(String alias) {
        return SshConfig.written(alias)
                .filter(written -> ThisMachine.isCalled(written.getHostString())
                        || target(alias)
                                // Behind a jump host, our own address can be another machine's.
                                .map(target -> target.jump().isEmpty()
                                        && target.proxyCommand().isEmpty()
                                        && ThisMachine.answersAt(target.hostName(), target.port()))
                                .orElseGet(() -> ThisMachine.answersAt(written.getHostString(), written.getPort())))
                .isPresent();
    }

    Optional<String> sudoPassword() {
        return sudoPassword.get();
    }

    Duration timeout() {
        return timeout;
    }

    private SshjConnection open(SshTarget target) throws IOException {
        SSHClient client = new SSHClient(Parallel.await(CONFIG));
        SshjConnection connection = new SshjConnection(client, new CopyOnWriteArrayList<>());
        HostKeys keys = new HostKeys(target);
        client.addHostKeyVerifier(keys);
        client.getTransport().setTimeoutMs((int) timeout.multipliedBy(2).toMillis());
        client.getConnection().setTimeoutMs((int) timeout.multipliedBy(2).toMillis());
        try {
            if (target.jump().isPresent()) {
                jumps.acquireUninterruptibly();
                try {
                    SshjConnection jump = open(target.jump().get());
                    connection.parts().add(jump);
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
