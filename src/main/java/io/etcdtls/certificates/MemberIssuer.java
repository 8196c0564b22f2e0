package io.etcdtls.certificates;

import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.cluster.Failure;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Issues the members' pairs into a folder. It alone decides whether a cluster may get a new CA. */
public record MemberIssuer(Survey survey, CertificateFolder folder) {
    /**
     * Adds what the folder lacks.
     *
     * @param newCa whether the operator has asked for another CA than the members trust
     */
    public void issue(FolderIssuer issuer, boolean newCa, Addressing planned) {
        List<FolderIssuer.Successor> successors = KubeadmSubjects.of(survey, planned);
        Optional<Pair> borrowed = newCa ? Optional.empty() : hostsCa();
        if (!newCa) {
            FolderOwner.require(folder, survey);
        }
        if (!newCa && borrowed.isEmpty() && folder.awaitsAuthority() && MemberTrust.exists(survey)) {
            throw Failure.refused(
                    folder.folder().toString(),
                    "The members trust a CA already, and this folder does not hold it. A new one would lock their clients out.",
                    "Get the cluster's certificate folder from whoever issued its certificates, or from a backup. Put it here, or name it with --certs or in the plan.");
        }
        if (successors.isEmpty()) {
            issuer.issueMembers(survey.readable().stream()
                    .map(node -> MemberNames.of(survey, node, planned, Map.of()))
                    .toList());
        } else {
            borrowed.ifPresentOrElse(
                    own -> issuer.issueSuccessors(successors, own, Optional.empty()),
                    () -> issuer.issueSuccessors(successors));
        }
        FolderOwner.claim(folder, survey, issuer);
    }

    /** The hosts' own CA spares their clients a new one, unless it has run out too or the folder has another. */
    public Optional<Pair> hostsCa() {
        return KubeadmSubjects.signer(survey, folder)
                .filter(own -> own.leaf().orElseThrow().notAfter().isAfter(Instant.now())
                        && (!folder.has("ca", "") || folder.trusted().equals(own.chain())));
    }
}
