package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;
import net.schmizz.sshj.transport.verification.OpenSSHKnownHosts;
import org.jspecify.annotations.Nullable;

/** Accepts only a key that known_hosts lists. No setting turns this off, StrictHostKeyChecking included. */
final class HostKeys implements HostKeyVerifier {
    // The key name already carries any other port, in OpenSSH's notation.
    private static final int PLAIN_PORT = 22;

    private final SshTarget target;
    private final OpenSSHKnownHosts known;
    private final List<String> revoked;
    private volatile @Nullable Failure refusal;

    HostKeys(SshTarget target) throws IOException {
        this.target = target;
        List<String> lines = new ArrayList<>();
        for (Path file : target.knownHosts()) {
            if (Files.isRegularFile(file) && Files.isReadable(file)) {
                lines.addAll(Files.readAllLines(file, ISO_8859_1));
            }
        }
        revoked = lines.stream()
                .filter(line -> line.strip().startsWith("@revoked"))
                .toList();
        known = new OpenSSHKnownHosts(new StringReader(String.join("\n", lines)));
    }

    Optional<Failure> refusal() {
        return Optional.ofNullable(refusal);
    }

    @Override
    public boolean verify(String hostName, int port, PublicKey key) {
        Blob encoded = Blob.of(new Buffer.PlainBuffer().putPublicKey(key).getCompactData());
        // sshj lets an ordinary entry outvote a revocation.
        if (revoked.stream().noneMatch(line -> line.contains(encoded.base64()))
                && known.verify(target.keyName(), PLAIN_PORT, key)) {
            return true;
        }
        String shown = "SHA256:"
                + Base64.getEncoder()
                        .withoutPadding()
                        .encodeToString(Blob.newSha256().digest(encoded.bytes()));
        refusal = findExistingAlgorithms(hostName, port).isEmpty()
                ? Failure.refused(
                        target.alias(),
                        "The host key of " + target.keyName() + " (" + shown + ") is not in known_hosts.",
                        "Run \"ssh " + target.alias() + "\" once, check the fingerprint and accept it.")
                : Failure.refused(
                        target.alias(),
                        "The host key of " + target.keyName() + " (" + shown
                                + ") differs from the one in known_hosts, or is revoked.",
                        "Find out why it changed before you correct known_hosts.");
        return false;
    }

    @Override
    public List<String> findExistingAlgorithms(String hostName, int port) {
        // An RSA key is listed as ssh-rsa, but servers now sign with it only under the newer names.
        return known.findExistingAlgorithms(target.keyName(), PLAIN_PORT).stream()
                .flatMap(type ->
                        type.equals("ssh-rsa") ? Stream.of("rsa-sha2-512", "rsa-sha2-256", type) : Stream.of(type))
                .toList();
    }
}
