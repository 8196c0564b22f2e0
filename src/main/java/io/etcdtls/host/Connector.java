package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Reaches hosts: over SSH, directly or through a jump host or proxy command, and this machine with none. */
public final class Connector {
    /**
     * How every host is reached.
     *
     * @param local whether this machine is a member's host, to be reached with no SSH
     * @param rootOptional whether a host that denies sudo is still of use, as it is to an audit
     */
    public record Options(
            Transport transport,
            Optional<Path> sudoPasswordFile,
            Duration timeout,
            boolean local,
            boolean rootOptional) {}

    // By default sshd drops logins beyond ten at once. A jump host sees them all, from every cluster of a fleet.
    private static final int LOGINS_AT_ONCE = 8;
    private static final Map<String, Semaphore> LOGINS = new ConcurrentHashMap<>();

    private final SshTarget.Resolver resolver;
    private final Options options;
    private final SshjClient sshj;
    private final OpensshClient openssh;
    private final Supplier<Optional<String>> sudoPassword;
    private final boolean local;

    public Connector(SshTarget.Resolver resolver, Secrets secrets, Options options) {
        this.options = options;
        this.local = options.local();
        this.resolver = resolver;
        this.sshj = new SshjClient(secrets, options.timeout());
        this.openssh = new OpensshClient(resolver, options.timeout());
        Optional<String> stored = options.sudoPasswordFile().map(LocalFiles::password);
        this.sudoPassword = () ->
                stored.or(() -> secrets.ask("sudo password on the hosts: ")).filter(password -> !password.isEmpty());
    }

    public static void warmUp() {
        SshjClient.warmUp();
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
                            "Check that it is up"
                                    + (options.transport() == Transport.SSHJ
                                            ? ". " + Transport.advice(alias)
                                            : " and that \"ssh " + alias + "\" works."));
        }
    }

    Route route(String alias) {
        boolean planned = ThisMachine.isLocalDestination(alias);
        if (planned) {
            ThisMachine.require(alias, local);
        }
        if (planned || (local && leadsHere(alias))) {
            return new Route(
                    alias,
                    System.getProperty("user.name"),
                    true,
                    () -> new LocalConnection(timeout().multipliedBy(2)));
        }
        SshTarget target = resolver.resolve(alias);
        return new Route(target.alias(), target.user(), false, () -> logIn(target));
    }

    private Connection logIn(SshTarget target) throws IOException {
        SshTarget first = target;
        while (first.jump().isPresent()) {
            first = first.jump().get();
        }
        Semaphore logins =
                LOGINS.computeIfAbsent(first.hostName() + ":" + first.port(), server -> new Semaphore(LOGINS_AT_ONCE));
        logins.acquireUninterruptibly();
        try {
            return options.transport() == Transport.SSHJ ? sshj.open(target) : openssh.open(target);
        } finally {
            logins.release();
        }
    }

    private boolean leadsHere(String alias) {
        return SshConfig.written(alias)
                .filter(written -> ThisMachine.isCalled(written.getHostString())
                        || target(alias)
                                // Behind a jump host, our own address can be another machine's.
                                .map(target -> target.jump().isEmpty()
                                        && target.option("proxycommand").isEmpty()
                                        && ThisMachine.answersAt(target.hostName(), target.port()))
                                .orElseGet(() -> ThisMachine.answersAt(written.getHostString(), written.getPort())))
                .isPresent();
    }

    Optional<String> sudoPassword() {
        return sudoPassword.get();
    }

    Duration timeout() {
        return options.timeout();
    }

    boolean rootOptional() {
        return options.rootOptional();
    }
}
