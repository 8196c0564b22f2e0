package io.etcdtls.pki;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Failure;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A CA whose key we never see. Nothing that it returns is kept before it has been judged.
 *
 * @param trusted the CA file that its certificates must lead to
 */
record OutsideCa(SignCommand command, PemFile trusted, Issuer issuer) {
    // A CA whose clock is a little ahead of ours has done nothing wrong. The audit goes by the hosts' clocks.
    private static final Duration SKEW = Duration.ofMinutes(1);

    OutsideCa {
        if (trusted.certificates().isEmpty()) {
            throw Failure.invalid(
                    trusted.where(),
                    "What the sign command returns is checked against this CA file, and it cannot be used: "
                            + trusted.certificateProblem() + ".",
                    "Put your CA's PEM certificate there.");
        }
    }

    /** For a dry run, which must not make the CA issue anything. */
    Pair standIn(Issuer.Subject subject) {
        return issuer.standIn(subject, trusted.certificates().get(0));
    }

    /**
     * Has a new key signed.
     *
     * @param needed the hosts that the CA may not leave out
     */
    Pair sign(String name, Issuer.Subject subject, Collection<String> needed) {
        Issuer.Request request = issuer.request(subject);
        String printed = command.run(name, subject.profile(), request.requestPem(), SignCommand.DEADLINE);
        PemFile answer =
                PemFile.of("the answer", printed.lines().map(String::strip).collect(Collectors.joining("\n")));
        if (answer.certificates().isEmpty()) {
            throw unusable(name, "It cannot be read: " + answer.certificateProblem() + ".");
        }
        Certificate leaf = answer.certificates().get(0);
        // A root that is served along would outlast its place in the CA file.
        List<Certificate> chain = answer.certificates().stream()
                .filter(certificate -> certificate.equals(leaf) || !certificate.selfIssued())
                .toList();
        PemFile key = PemFile.of("the request's key", request.keyPem());
        if (!key.key().orElseThrow().matches(leaf)) {
            throw unusable(name, "Its first certificate is not for the key of the request.");
        }
        Instant now = Instant.now();
        Instant judged = leaf.notBefore().isAfter(now) ? now.plus(SKEW) : now;
        for (Defect defect : new Verifier(trusted.certificates(), judged, GoRelease.NEWEST)
                .judge(name, chain, issuer.usages(subject))) {
            throw unusable(name, defect.message());
        }
        List<String> missing = needed.stream()
                .filter(host -> !leaf.isFor(host) && !isLoopback(host))
                .distinct()
                .toList();
        if (!missing.isEmpty()) {
            throw unusable(name, "It has " + leaf.describeNames() + ", and lacks " + String.join(", ", missing) + ".");
        }
        // Under RBAC the common name is the user.
        String user = subject.like().map(Certificate::commonName).orElse(subject.commonName());
        if (subject.profile().equals("client") && !user.isEmpty() && !user.equals(leaf.commonName())) {
            throw unusable(name, "Its common name is \"" + leaf.commonName() + "\", not \"" + user + "\".");
        }
        return new Pair(PemFile.of(name, Certificate.pem(chain)), key);
    }

    /** Many CAs never sign these. The audit says whether a member can do without. */
    private static boolean isLoopback(String host) {
        return host.equals("localhost")
                || Addresses.literal(host)
                        .filter(InetAddress::isLoopbackAddress)
                        .isPresent();
    }

    private Failure unusable(String name, String problem) {
        return Failure.refused(
                SignCommand.WHERE,
                "What the command returned for " + name + " cannot be used. " + problem,
                "It must print the leaf and then any intermediates, with the request's names and usages, from the CA in "
                        + trusted.where() + ".");
    }
}
