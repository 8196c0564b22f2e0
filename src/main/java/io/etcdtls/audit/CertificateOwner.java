package io.etcdtls.audit;

import io.etcdtls.deployment.NotInControl;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Another program that writes a member's certificates, as k3s does. Both rotate and rescue refuse such a member, so its
 * advice has to be that program's.
 */
public final class CertificateOwner {
    private CertificateOwner() {}

    /** How to renew this member's certificates, if that is not ours to do. */
    public static Optional<String> advice(Node node) {
        try {
            node.deployment().requireNoOwner();
            return Optional.empty();
        } catch (NotInControl e) {
            return e.remedy();
        }
    }

    /** The finding, with the owner's advice in place of a command that would be refused. */
    public static Finding advising(Finding finding, Survey survey) {
        boolean namesOurRenewal = finding.id().ofCertificates()
                && Stream.of("etcdtls rotate", "etcdtls rescue").anyMatch(finding.remedy()::contains);
        return namesOurRenewal
                ? survey.node(finding.member())
                        .flatMap(CertificateOwner::advice)
                        .map(finding::withRemedy)
                        .orElse(finding)
                : finding;
    }
}
