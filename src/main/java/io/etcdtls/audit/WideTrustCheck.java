package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Verifier;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Policy;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Does a CA file let in more than this cluster's members and clients? etcd accepts every certificate under a CA that it trusts. */
final class WideTrustCheck implements Check.PerNode {
    // Even a rotation on top of another needs only a few.
    private static final int BUNDLE = 10;
    // Go reads a handshake message of up to 64 KB, and a little of that is for other things.
    private static final int MAX_NAME_BYTES = 65_000;
    private static final Pattern GENERAL_PURPOSE = Pattern.compile(
            "(?i)root[ _-]?(ca|cert)|\\b(corp|corporate|company|enterprise|issuing)\\b|(^|,)(DC=|CN=kubernetes(-ca)?(,|$))");
    // A bare "Root CA" is what people call one that they made just now.
    private static final Pattern MADE_FOR_THIS = Pattern.compile("(?i)etcd|^CN=root[ _-]?ca$");
    private static final String OWN_CA =
            "etcd a CA of its own: etcdtls certs issue makes one, and --certs gives it to plan or rotate.";

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        for (Side side : Side.values()) {
            requireListable(node.credentials(side), outlook.credentials(node, side), report.cluster());
            // A rule on names keeps strangers out only if this release reads it.
            boolean restricted = Policy.nameRules(side).stream().anyMatch(node::reads);
            boolean asksForNone =
                    side == Side.CLIENT && outlook.brings(node, side) && !outlook.demandsCertificate(node);
            if (!asksForNone && !restricted) {
                judge(outlook.credentials(node, side), report.cluster());
            }
        }
    }

    /** A port names every CA that it trusts in each handshake. During a rotation those are the present and the new ones. */
    static void requireListable(Credentials present, Credentials wanted, Report report) {
        int bytes = Stream.concat(present.authorities().stream(), wanted.authorities().stream())
                .distinct()
                .mapToInt(authority -> authority.subjectLength() + 2)
                .sum();
        if (bytes > MAX_NAME_BYTES) {
            wanted.trust()
                    .ifPresent(file -> report.error(
                            FindingId.CERT_CHAIN,
                            file.where(),
                            "The names of the trusted CAs take " + bytes + " bytes, and a TLS handshake has room for "
                                    + MAX_NAME_BYTES + ". Nobody could connect.",
                            "Keep only the CA that signs for this cluster."));
        }
    }

    static void judge(Credentials credentials, Report report) {
        List<Certificate> trusted = credentials.authorities();
        if (trusted.isEmpty()) {
            return;
        }
        String where = credentials.trust().orElseThrow().where();
        if (trusted.stream().filter(authority -> !Issuer.made(authority)).count() >= BUNDLE) {
            report.warning(
                    FindingId.TRUST_TOO_WIDE,
                    where,
                    "This file holds " + trusted.size() + " CAs, and every certificate under any of them gets in.",
                    "Keep only the CA that signs for this cluster, or give " + OWN_CA);
            return;
        }
        Optional<List<Certificate>> indirect = new Verifier(trusted, Instant.EPOCH, GoRelease.LENIENT)
                .paths(credentials.chain()).stream()
                        .filter(path -> path.size() > 2 && !Issuer.made(path.get(path.size() - 1)))
                        // During a rotation the new CA is also shown as signed by the old one, which is no root above
                        // it.
                        .filter(path -> trusted.stream().noneMatch(ca -> ca.selfIssued() && ca.sameKey(path.get(1))))
                        .findFirst();
        if (indirect.isPresent()) {
            List<Certificate> path = indirect.get();
            report.warning(
                    FindingId.TRUST_TOO_WIDE,
                    where,
                    "This file trusts " + path.get(path.size() - 1).subject()
                            + ", so every certificate under that root gets in, not only those from the members' intermediate.",
                    "If " + path.get(1).subject()
                            + " signs for this cluster alone, put only that in the members' CA file. Otherwise give "
                            + OWN_CA);
            return;
        }
        trusted.stream()
                .filter(authority ->
                        GENERAL_PURPOSE.matcher(authority.subject()).find()
                                && !MADE_FOR_THIS.matcher(authority.subject()).find())
                .forEach(authority -> report.warning(
                        FindingId.TRUST_TOO_WIDE,
                        where,
                        "By its name, " + authority.subject()
                                + " signs for more than this cluster, and every certificate under it gets in.",
                        "Trust only an intermediate that signs for this cluster alone, or give " + OWN_CA));
    }
}
