package io.etcdtls.command;

import io.etcdtls.certificates.Applications;
import io.etcdtls.certificates.FolderOwner;
import io.etcdtls.certificates.MemberIssuer;
import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Issues every pair of a cluster again, each with the profile that it has now. */
final class Renewal {

    /** Into a new folder, so that the present one stays whole for a rollback. */
    static Plan.Certificates issue(Plan plan, Session session) {
        CertificateFolder present = plan.certificates().folder();
        CertificateFolder next = new CertificateFolder(
                plan.file().resolveSibling(session.workspace.newFolderName()),
                Map.of(),
                present.store(),
                present.signer());
        Survey survey = session.cluster.survey();
        Optional<Pair> borrowed = KubeadmSubjects.signer(survey, present);
        if (borrowed.isEmpty() && plan.certificates().issue()) {
            FolderOwner.require(present, survey);
        }
        List<FolderIssuer.Successor> successors = KubeadmSubjects.of(survey);
        boolean dryRun = session.consent.dryRun();
        CertificateFolder filled = session.preflight
                .issued()
                .stage(
                        next,
                        Issuer.renewing(session.workspace.now()),
                        dryRun,
                        issuer -> {
                            if (borrowed.isPresent()) {
                                issuer.issueSuccessors(
                                        successors,
                                        borrowed.get(),
                                        present.client().leaf());
                            } else {
                                issuer.adoptAuthorities(present);
                                if (successors.isEmpty()) {
                                    survey.readable().forEach(node -> renew(issuer, survey, node));
                                } else {
                                    issuer.issueSuccessors(successors);
                                }
                            }
                            Pair authority = authority(plan, survey);
                            issuer.renew(new Applications(plan, survey).renewableBy(authority), authority);
                            issuer.note(FolderOwner.RENEWAL_MARK, plan.clusterId() + "\n");
                        },
                        count -> Optional.empty());
        return new Plan.Certificates(filled, borrowed.isEmpty(), false);
    }

    /** The CA that a renewal issues the clients' pairs under. */
    static Pair authority(Plan plan, Survey survey) {
        CertificateFolder folder = plan.certificates().folder();
        return KubeadmSubjects.signer(survey, folder).orElseGet(() -> folder.authority(Side.CLIENT));
    }

    private static void renew(FolderIssuer issuer, Survey survey, Node node) {
        FolderIssuer.Names names = survey.names(node);
        Map<Side, Certificate> present = new EnumMap<>(Side.class);
        for (Side side : Side.values()) {
            node.runtime().credentials(side).pair().flatMap(Pair::leaf).ifPresent(leaf -> present.put(side, leaf));
        }
        issuer.issueMember(
                new FolderIssuer.Names(
                        node.name(),
                        KubeadmSubjects.withPresent(names.server(), node, Side.CLIENT),
                        KubeadmSubjects.withPresent(names.peer(), node, Side.PEER),
                        names.optional(),
                        MemberIssuer.admitsPeersByName(survey)),
                present);
    }
}
