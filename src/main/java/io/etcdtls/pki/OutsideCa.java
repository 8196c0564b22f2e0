package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A CA whose key we never see. Nothing that it returns is kept before it has been judged.
 *
 * @param trusted the CA file that its certificates must lead to
 */
record OutsideCa(SignCommand command, PemFile trusted, Issuer issuer) {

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
        String user = subject.profile().equals("client") ? issuer.commonName(subject) : "";
        Optional<String> problem =
                new Asked(issuer.usages(subject), needed, user).problem(chain, trusted.certificates());
        if (problem.isPresent()) {
            throw unusable(name, problem.get());
        }
        return new Pair(PemFile.of(name, Certificate.pem(chain)), key);
    }

    private Failure unusable(String name, String problem) {
        return Failure.refused(
                SignCommand.WHERE,
                "What the command returned for " + name + " cannot be used. " + problem,
                "It must print the leaf and then any intermediates, with the request's names and usages, from the CA in "
                        + trusted.where() + ".");
    }
}
