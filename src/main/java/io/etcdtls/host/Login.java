package io.etcdtls.host;

import com.hierynomus.sshj.userauth.agent.AgentIdentity;
import com.hierynomus.sshj.userauth.agent.AgentProxy;
import com.hierynomus.sshj.userauth.agent.UnixSocketAgentConnection;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.userauth.UserAuthException;

/** Logs in to one host. A server allows few tries, so what the configuration names for it goes first. */
final class Login {
    private record Offer(SshKey key, KeyOffer.Signer signer, boolean agent) {}

    private final KeyFiles keyFiles;
    private final SSHClient client;
    private final SshTarget target;
    private final List<Path> identities;
    private final List<SshKey> certificates;
    private final Set<Blob> tried = new HashSet<>();

    Login(KeyFiles keyFiles, SSHClient client, SshTarget target) {
        this.keyFiles = keyFiles;
        this.client = client;
        this.target = target;
        this.identities = target.paths("identityfile");
        List<Path> named = target.paths("certificatefile");
        this.certificates = (named.isEmpty()
                        ? identities.stream().map(file -> Path.of(file + "-cert.pub"))
                        : named.stream())
                .flatMap(file -> SshKey.in(file).stream())
                .filter(key -> key.certificate().isPresent())
                .toList();
    }

    /** Keys that need a passphrase come last, so that nobody is asked for one that the host does not need. */
    void authenticate() throws IOException {
        List<Path> files = identities.stream().filter(Files::isRegularFile).toList();
        try {
            if (withAgent()
                    || withFiles(files, false)
                    || withFiles(
                            files.stream()
                                    .filter(file -> keyFiles.problem(file).isPresent())
                                    .toList(),
                            true)) {
                return;
            }
        } catch (IOException | IllegalStateException e) {
            if (tried.size() < 2) {
                throw e;
            }
            // The server has hung up on us, as it does after MaxAuthTries.
        }
        String listed = files.stream()
                .map(file -> file
                        + keyFiles.problem(file).map(why -> " (" + why + ")").orElse(""))
                .collect(Collectors.joining(", "));
        throw Failure.refused(
                target.alias(),
                "SSH accepted no key for the user " + target.user() + ", of " + tried.size()
                        + " offered. Key files tried: " + (listed.isEmpty() ? "none" : listed) + ".",
                "Set User and IdentityFile in ~/.ssh/config, or use ssh-add. " + Transport.advice(target.alias()));
    }

    private boolean withAgent() throws IOException {
        if (target.agentSocket().isEmpty()) {
            return false;
        }
        try (AgentProxy agent = new AgentProxy(
                new UnixSocketAgentConnection(target.agentSocket().get()))) {
            List<Offer> named = new ArrayList<>();
            List<Offer> others = new ArrayList<>();
            for (AgentIdentity identity : Parallel.within(Duration.ofSeconds(5), agent::getIdentities)) {
                SshKey held = new SshKey(identity.getPublicKey(), Blob.of(identity.getKeyBlob()));
                List<Offer> offers = offers(held, KeyOffer.with(agent, held), true);
                (offers.size() > 1 || identities.stream().anyMatch(file -> KeyFiles.names(file, held)) ? named : others)
                        .addAll(offers);
            }
            return accepted(named) || (!target.enabled("identitiesonly") && accepted(others));
        } catch (IOException e) {
            // A stale agent socket is common, and OpenSSH also goes on to the key files.
            if (!client.isConnected()) {
                throw e;
            }
            return false;
        }
    }

    private boolean withFiles(List<Path> files, boolean mayAsk) throws IOException {
        for (Path file : files) {
            Optional<KeyPair> pair = keyFiles.load(client, file, mayAsk);
            if (pair.isPresent()
                    && accepted(offers(
                            SshKey.of(pair.get().getPublic()),
                            KeyOffer.with(pair.get().getPrivate()),
                            false))) {
                return true;
            }
        }
        return false;
    }

    /** A key's certificates, and then the key. A certificate for some other key is stale, and is left out. */
    private List<Offer> offers(SshKey key, KeyOffer.Signer signer, boolean agent) {
        return Stream.concat(
                        certificates.stream()
                                .filter(certificate -> certificate.plain().same(key)),
                        Stream.of(key))
                .map(offered -> new Offer(offered, signer, agent))
                .toList();
    }

    private boolean accepted(List<Offer> offers) throws IOException {
        for (Offer offer : offers) {
            try {
                if (tried.add(offer.key.encoded())) {
                    client.auth(target.user(), new KeyOffer(offer.key, offer.signer, offer.agent));
                    return true;
                }
            } catch (UserAuthException e) {
                // This one was refused, and the next may be accepted.
            }
        }
        return false;
    }
}
