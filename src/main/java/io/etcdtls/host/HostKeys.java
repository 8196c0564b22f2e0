package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.InetAddresses;
import com.hierynomus.sshj.userauth.certificate.Certificate;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;
import org.jspecify.annotations.Nullable;

/** Accepts a host only where OpenSSH would, with StrictHostKeyChecking on. No setting turns this off. */
final class HostKeys implements HostKeyVerifier {
    private static final long HOST_CERTIFICATE = 2;
    private static final String KRL = "SSHKRL\n";

    private final SshTarget target;
    private final List<String> preferred;
    private volatile @Nullable Failure refusal;

    HostKeys(SshTarget target) throws IOException {
        this.target = target;
        KnownHosts known = KnownHosts.of(target, target.keyName(), "ORDER", Optional.empty());
        this.preferred = Stream.concat(
                        Arrays.stream(KeyType.values())
                                .filter(type -> type.getParent() != null
                                        && !known.types(KnownHosts.AUTHORITY).isEmpty())
                                .map(KeyType::toString),
                        known.types("").stream())
                .toList();
    }

    Optional<Failure> refusal() {
        return Optional.ofNullable(refusal);
    }

    @Override
    public List<String> findExistingAlgorithms(String hostName, int port) {
        return preferred;
    }

    /** The arguments name the tunnel, and are of no use. */
    @Override
    public boolean verify(String hostName, int port, PublicKey key) {
        try {
            require(SshKey.of(key));
            return true;
        } catch (Failure e) {
            refusal = e;
        } catch (IOException e) {
            refusal = Failure.refused(
                    target.alias(),
                    "Its host key cannot be checked: " + Failure.reason(e) + ".",
                    "Check the files that the SSH configuration names.");
        }
        return false;
    }

    private void require(SshKey shown) throws IOException {
        SshKey plain = shown.plain();
        List<SshKey> involved = new ArrayList<>(List.of(plain));
        if (shown.certificate().isPresent()) {
            involved.add(SshKey.of(shown.certificate().get().getSignatureKey()));
        }
        KnownHosts known = KnownHosts.of(target, target.keyName(), "HOSTNAME", Optional.of(shown));
        if (involved.stream().anyMatch(key -> known.has(KnownHosts.REVOKED, key)) || listedAsRevoked(shown, involved)) {
            throw refused(shown, "is revoked", "Find out why before you trust another key for this host.");
        }
        if (plain.key() instanceof RSAKey rsa
                && rsa.getModulus().bitLength()
                        < Integer.parseInt(target.option("requiredrsasize").orElse("1024"))) {
            throw refused(shown, "is shorter than RequiredRSASize", "Give the host a longer key.");
        }
        // With no line for the port, ssh goes by those for the bare name.
        KnownHosts trusted = known.entries().isEmpty() && !target.keyName().equals(target.principal())
                ? KnownHosts.of(target, target.principal(), "HOSTNAME", Optional.of(shown))
                : known;
        Optional<String> certificateFault = Optional.empty();
        if (involved.stream().noneMatch(key -> trusted.has(KnownHosts.REVOKED, key))) {
            if (involved.size() > 1 && trusted.has(KnownHosts.AUTHORITY, involved.get(1))) {
                certificateFault = fault(shown);
                if (certificateFault.isEmpty()) {
                    return;
                }
            }
            // A certificate that does not hold leaves the key itself to be looked up.
            if (trusted.has("", plain) && permitted(plain)) {
                requireSameAtItsAddress(plain);
                return;
            }
        }
        throw certificateFault
                .map(fault ->
                        refused(shown, "has a certificate that " + fault, "Have the host's certificate issued again."))
                .orElseGet(() -> trusted.types("").isEmpty()
                        ? refused(
                                shown,
                                "is not in known_hosts",
                                "Run \"ssh " + target.alias() + "\" once, check the fingerprint and accept it. "
                                        + Transport.advice(target.alias()))
                        : refused(
                                shown,
                                "differs from the one in known_hosts, or is revoked",
                                "Find out why it changed before you correct known_hosts."));
    }

    private boolean permitted(SshKey plain) {
        return SshAlgorithms.of(plain.type()).stream()
                .anyMatch(algorithm -> target.allows("hostkeyalgorithms", algorithm.getName()));
    }

    private Optional<String> fault(SshKey shown) throws IOException {
        Certificate<?> certificate = shown.certificate().orElseThrow();
        List<String> principals = certificate.getValidPrincipals();
        if (certificate.getType() != HOST_CERTIFICATE) {
            return Optional.of("is a user's");
        }
        if (!certificate.getCritOptions().isEmpty()) {
            return Optional.of("has critical options");
        }
        String signature = new Buffer.PlainBuffer(certificate.getSignature()).readString();
        if (!target.allows("casignaturealgorithms", signature)) {
            return Optional.of("is signed with " + signature + ", which CASignatureAlgorithms lacks");
        }
        // Before 10.3 a certificate with no principals is for every host. From 10.3 it is for none, and wildcards
        // count.
        if (!principals.contains(target.principal()) && principals.isEmpty() == SshTools.atLeast(10, 3)) {
            return Optional.of("is not for " + target.principal());
        }
        return Optional.ofNullable(KeyType.CertUtils.verifyHostCertificate(
                        shown.encoded().bytes(), certificate, target.principal()))
                .map(reason -> "does not hold: " + reason);
    }

    /** A list that cannot be read refuses every host, as it does for ssh. */
    private boolean listedAsRevoked(SshKey shown, List<SshKey> involved) throws IOException {
        for (Path file : target.paths("revokedhostkeys")) {
            if (!Files.isReadable(file)) {
                throw new IOException("RevokedHostKeys names " + file + ", which cannot be read");
            }
            String text = new String(Files.readAllBytes(file), US_ASCII);
            if (text.startsWith(KRL)) {
                Output asked = SshTools.run(
                        List.of("ssh-keygen", "-Q", "-f", file.toString(), "/dev/stdin"), shown.line() + "\n");
                if (asked.out().contains("REVOKED")) {
                    return true;
                }
                asked.checked();
                continue;
            }
            for (String line : text.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .toList()) {
                String[] fields = line.split("\\s+");
                if (fields.length < 2 || !fields[1].matches("AAAA[A-Za-z0-9+/=]+")) {
                    throw new IOException("RevokedHostKeys names " + file + ", which has a line that is no key");
                }
                String listed = fields[0].contains("-cert-")
                        ? SshKey.of(Base64.getMimeDecoder().decode(fields[1]))
                                .plain()
                                .encoded()
                                .base64()
                        : fields[1];
                if (involved.stream().anyMatch(key -> key.encoded().base64().equals(listed))) {
                    return true;
                }
            }
        }
        return false;
    }

    private void requireSameAtItsAddress(SshKey plain) throws IOException {
        if (target.enabled("checkhostip")
                && target.jump().isEmpty()
                && target.option("proxycommand").isEmpty()) {
            String address = InetAddresses.toAddrString(InetAddress.getAllByName(target.hostName())[0]);
            KnownHosts known = KnownHosts.of(target, target.withPort(address), "ADDRESS", Optional.of(plain));
            if (known.types("").contains(plain.type().toString()) && !known.has("", plain)) {
                throw refused(
                        plain,
                        "differs from the one that known_hosts has for " + address,
                        "Find out why it changed before you correct known_hosts.");
            }
        }
    }

    private Failure refused(SshKey shown, String fault, String remedy) {
        return Failure.refused(
                target.alias(),
                "The host key of " + target.keyName() + " (" + shown.fingerprint() + ") " + fault + ".",
                remedy);
    }
}
