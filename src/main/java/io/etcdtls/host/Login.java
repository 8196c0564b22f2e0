package io.etcdtls.host;

import static java.util.stream.Collectors.joining;

import com.hierynomus.sshj.userauth.agent.AgentIdentity;
import com.hierynomus.sshj.userauth.agent.AgentProxy;
import com.hierynomus.sshj.userauth.agent.AuthAgent;
import com.hierynomus.sshj.userauth.agent.UnixSocketAgentConnection;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.keyprovider.KeyProvider;
import net.schmizz.sshj.userauth.method.AuthMethod;
import net.schmizz.sshj.userauth.method.AuthPublickey;
import net.schmizz.sshj.userauth.password.PasswordFinder;
import net.schmizz.sshj.userauth.password.Resource;

/** Authenticates with the agent, then with key files. An encrypted key is unlocked once for all hosts. */
final class Login {
    private final Secrets secrets;
    private final Map<Path, KeyProvider> keys = new HashMap<>();
    private final Map<Path, String> unusable = new HashMap<>();

    Login(Secrets secrets) {
        this.secrets = secrets;
    }

    /** Keys that need a passphrase come last, so that nobody is asked for one that the host does not need. */
    void authenticate(SSHClient client, SshTarget target) throws IOException {
        if (withAgent(client, target)) {
            return;
        }
        List<Path> files =
                target.identities().stream().filter(Files::isRegularFile).toList();
        for (boolean mayAsk : List.of(false, true)) {
            for (Path file : files) {
                if (mayAsk && !problem(file).isPresent()) {
                    continue;
                }
                Optional<KeyProvider> key = load(client, file, mayAsk);
                if (key.isPresent() && accepted(client, target, new AuthPublickey(key.get()))) {
                    return;
                }
            }
        }
        String tried = files.stream()
                .map(file -> file + problem(file).map(why -> " (" + why + ")").orElse(""))
                .collect(joining(", "));
        throw Failure.refused(
                target.alias(),
                "SSH accepted no key for the user " + target.user() + ". Key files tried: "
                        + (tried.isEmpty() ? "none" : tried) + ".",
                "Make \"ssh " + target.alias()
                        + "\" work with a key: set User and IdentityFile in ~/.ssh/config, or use ssh-add.");
    }

    private boolean withAgent(SSHClient client, SshTarget target) throws IOException {
        if (target.agentSocket().isEmpty()) {
            return false;
        }
        try (AgentProxy agent = new AgentProxy(
                new UnixSocketAgentConnection(target.agentSocket().get()))) {
            for (AgentIdentity identity : Parallel.within(Duration.ofSeconds(5), agent::getIdentities)) {
                if ((!target.identitiesOnly() || isNamed(identity, target))
                        && accepted(client, target, new AuthAgent(agent, identity))) {
                    return true;
                }
            }
        } catch (IOException e) {
            // A stale agent socket is common, and OpenSSH also goes on to the key files.
            if (!client.isConnected()) {
                throw e;
            }
        }
        return false;
    }

    private static boolean isNamed(AgentIdentity identity, SshTarget target) throws IOException {
        for (Path file : target.identities()) {
            Path listed = file.toString().endsWith(".pub") ? file : Path.of(file + ".pub");
            if (Files.isRegularFile(listed)
                    && LocalFiles.read(listed)
                            .text()
                            .contains(Blob.of(identity.getKeyBlob()).base64())) {
                return true;
            }
        }
        return false;
    }

    private static boolean accepted(SSHClient client, SshTarget target, AuthMethod method) throws IOException {
        try {
            client.auth(target.user(), method);
            return true;
        } catch (UserAuthException e) {
            return false;
        }
    }

    private synchronized Optional<String> problem(Path file) {
        return Optional.ofNullable(unusable.get(file));
    }

    private synchronized Optional<KeyProvider> load(SSHClient client, Path file, boolean mayAsk) {
        if (!keys.containsKey(file)) {
            Passphrase passphrase =
                    new Passphrase(() -> mayAsk ? secrets.ask("Passphrase for " + file + ": ") : Optional.empty());
            try {
                KeyProvider key = client.loadKeys(file.toString(), passphrase);
                key.getPrivate();
                keys.put(file, key);
            } catch (IOException | RuntimeException e) {
                unusable.put(file, passphrase.wanted ? "encrypted, and no passphrase opened it" : Failure.reason(e));
            }
        }
        return Optional.ofNullable(keys.get(file));
    }

    private static final class Passphrase implements PasswordFinder {
        private final Supplier<Optional<String>> source;
        private boolean wanted;

        Passphrase(Supplier<Optional<String>> source) {
            this.source = source;
        }

        @Override
        public char[] reqPassword(Resource<?> resource) {
            wanted = true;
            return source.get().orElseThrow().toCharArray();
        }

        @Override
        public boolean shouldRetry(Resource<?> resource) {
            return false;
        }
    }
}
