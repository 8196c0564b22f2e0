package io.etcdtls.certificates;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Key;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Pkcs12Store;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * An application's pair with the CAs that it needs, for a client that takes no PEM files. Everything is encoded anew
 * from the certificates and the one key, so nothing else in those files comes along.
 */
public record ExportedPair(Application application, List<Certificate> authorities) {
    private static final int LONGEST_NAME = 40;

    /** Only an application's pair leaves this machine: never a CA's, a member's or the operator's. */
    public static Application find(CertificateFolder folder, String name) {
        List<Application> all = Application.in(folder, List.of());
        Application found = all.stream()
                .filter(application -> application.name().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> Failure.invalid(
                                name,
                                folder.folder() + " has no application's pair of this name. "
                                        + (all.isEmpty()
                                                ? "It has none at all."
                                                : all.stream()
                                                        .map(Application::name)
                                                        .collect(joining(", ", "It has: ", "."))),
                                "Issue one with \"etcdtls certs issue -f PLAN --client NAME\". A CA's key, a member's and your own are never exported."));
        for (Defect defect : found.pair().defects()) {
            throw Failure.invalid(defect.where(), defect.message(), defect.remedy());
        }
        return found;
    }

    /** It gets the CAs that a delivery would give it. Where no port serves TLS, those are the folder's. */
    public static ExportedPair of(Application application, CertificateFolder folder, ClientPorts ports) {
        List<Certificate> own = folder.trusted();
        Pair pair = application.pair();
        Instant now = Instant.now();
        if (ports.serveTls()
                ? !ports.admit(pair, now)
                : !new Verifier(own, now, GoRelease.LENIENT).accepts(pair.chain(), Usage.CLIENT)) {
            throw Failure.refused(
                    pair.certificate().where(),
                    "The members would not let this pair in: it has expired, or is not from a CA that they trust.",
                    "Renew it with \"etcdtls rotate -f PLAN\", or move it away and issue it again.");
        }
        // The old CA vouches for cross-signed members until it is dropped, and a rollback would need it again.
        List<Certificate> vouching = ports.states().stream()
                .flatMap(port ->
                        port.authorities().stream().filter(ca -> Authorities.vouchFor(List.of(ca), port.chain())))
                .toList();
        List<Certificate> above = Authorities.union(
                folder.roots(), pair.chain().subList(1, pair.chain().size()));
        return new ExportedPair(
                application,
                ports.serveTls() ? ports.caFile(own, above, vouching) : Authorities.union(own, folder.roots()));
    }

    /** Kubernetes takes only lower case, digits and dashes. A digest keeps two names apart that would become one. */
    String secretName() {
        String name = application.name();
        String valid =
                name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
        if (valid.equals(name) && name.length() <= LONGEST_NAME) {
            return name + "-etcd-client";
        }
        return (valid.substring(0, Math.min(valid.length(), LONGEST_NAME)) + "-"
                        + Blob.of(name).sha256().substring(0, 8) + "-etcd-client")
                .replaceFirst("^-", "");
    }

    public String secret() {
        UnaryOperator<String> encoded = pem -> Base64.getEncoder().encodeToString(pem.getBytes(UTF_8));
        return secretHead()
                + "  tls.crt: "
                + encoded.apply(Certificate.pem(application.pair().chain())) + "\n"
                + "  tls.key: " + encoded.apply(key().pem()) + "\n"
                + "  ca.crt: " + encoded.apply(Certificate.pem(authorities)) + "\n";
    }

    /** Whether this text is an export of the same application that nobody has added to. */
    public boolean isEarlierSecret(String text) {
        return text.matches(Pattern.quote(secretHead()) + "(  (tls\\.crt|tls\\.key|ca\\.crt): \\S+\n){3}");
    }

    private String secretHead() {
        return "apiVersion: v1\nkind: Secret\nmetadata:\n  name: " + secretName()
                + "\ntype: kubernetes.io/tls\ndata:\n";
    }

    public byte[] pkcs12(String password) {
        // A key store takes a chain only in order, which a PEM file need not have.
        List<Certificate> chain = new Verifier(authorities, Instant.now(), GoRelease.LENIENT)
                .paths(application.pair().chain()).stream()
                        .findFirst()
                        .orElse(application.pair().chain());
        return Pkcs12Store.of(application.name(), key(), chain, authorities, password);
    }

    private Key key() {
        return application.pair().key().key().orElseThrow();
    }
}
