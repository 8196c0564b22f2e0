package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Redaction;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Opens connections with the operator's own ssh: one master for each host, or the one that they have open already. */
final class OpensshClient {
    private static final String READY = "etcdtls-master-ready";
    // Time to touch a key, or to sign in to a session proxy.
    private static final Duration LOGIN = Duration.ofMinutes(2);
    private static final List<String> OPTIONS = List.of(
            // These beat the configuration, so that no setting turns the check of the host key off.
            "StrictHostKeyChecking=yes",
            "NoHostAuthenticationForLocalhost=no",
            "ControlPersist=no",
            "ClearAllForwardings=yes",
            "RemoteCommand=none",
            // Below this level ssh ends in silence when no algorithm is agreed on, or the host hangs up.
            "LogLevel=INFO",
            "PermitLocalCommand=yes",
            "LocalCommand=echo " + READY);

    private final Semaphore logins = new Semaphore(8);
    private final SshTarget.Resolver resolver;
    private final Duration timeout;

    OpensshClient(SshTarget.Resolver resolver, Duration timeout) {
        this.resolver = resolver;
        this.timeout = timeout;
    }

    Connection open(SshTarget target) throws IOException {
        Optional<String> shared = target.option("controlpath");
        if (shared.isPresent()
                && SshTools.run(ssh(target, List.of("ssh", "-O", "check")), "").ok()) {
            return new OpensshConnection(Path.of(shared.get()), Optional.empty(), timeout.multipliedBy(2));
        }
        logins.acquireUninterruptibly();
        try {
            return master(target, true);
        } catch (Failure e) {
            // Where a newer Java has a console with no terminal, the second try only fails again.
            boolean canAsk = Optional.ofNullable(System.console()).isPresent() || System.getenv("SSH_ASKPASS") != null;
            if (!canAsk || !e.problem().contains("Permission denied")) {
                throw e;
            }
            // ssh may have a question for the operator, and asks it on the terminal, so one host goes at a time.
            synchronized (Secrets.TERMINAL) {
                return master(target, false);
            }
        } finally {
            logins.release();
        }
    }

    private List<String> ssh(SshTarget target, List<String> before) {
        return Stream.concat(before.stream(), resolver.sshArguments(target.alias()).stream())
                .toList();
    }

    private Connection master(SshTarget target, boolean batch) throws IOException {
        // A socket's path has to be short, which a user's own temporary folder may not be.
        Path folder = Files.createTempDirectory(Path.of("/tmp"), "etcdtls");
        Path socket = folder.resolve("ssh");
        List<String> arguments = new ArrayList<>(List.of("-M", "-N", "-T", "-a", "-x", "-S", socket.toString()));
        Stream.concat(
                        OPTIONS.stream(),
                        Stream.of(
                                "BatchMode=" + (batch ? "yes" : "no"),
                                "ConnectTimeout="
                                        + Math.max(1, timeout.multipliedBy(2).toSeconds())))
                .forEach(option -> arguments.addAll(List.of("-o", option)));
        Process master = new ProcessBuilder(
                        "/bin/sh",
                        "-c",
                        Script.resource(OpensshClient.class, "master.sh", folder.toString(), ssh(target, arguments))
                                .text())
                .redirectErrorStream(true)
                .start();
        BufferedReader printed = master.inputReader(UTF_8);
        try {
            Parallel.within(LOGIN, () -> awaitReady(target, printed));
        } catch (IOException | Failure e) {
            master.getOutputStream().close();
            throw e;
        }
        // A full pipe would stop ssh.
        Parallel.background(() -> Parallel.closeQuietly(() -> printed.transferTo(Writer.nullWriter())));
        return new OpensshConnection(socket, Optional.of(master), timeout.multipliedBy(2));
    }

    private static boolean awaitReady(SshTarget target, BufferedReader printed) throws IOException {
        Deque<String> said = new ArrayDeque<>();
        for (String line = printed.readLine(); line != null; line = printed.readLine()) {
            if (line.endsWith(READY)) {
                return true;
            }
            said.addAll(line.isBlank() || line.startsWith("@") ? List.of() : List.of(line.strip()));
            if (said.size() > 3) {
                said.remove();
            }
        }
        String reason = Redaction.ofHostText(String.join(" ", said)).replaceFirst("\\.$", "");
        throw Failure.refused(
                target.alias(),
                "ssh could not log in: "
                        + (reason.contains("Could not resolve")
                                ? "the name " + target.hostName() + " does not resolve"
                                : reason)
                        + ".",
                "Make \"ssh -o StrictHostKeyChecking=yes " + target.alias()
                        + "\" work. For a new host, run ssh once and check the fingerprint.");
    }
}
