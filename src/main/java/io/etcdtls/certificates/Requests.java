package io.etcdtls.certificates;

import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes keys and requests for an outside CA. With a plan they are for a renewal, and follow what is in use.
 *
 * @param afresh whether the operator has named profiles, which then decide the keys and subjects
 */
public record Requests(Survey survey, CertificateFolder folder, Optional<Plan> plan, boolean afresh) {
    public void write(FolderIssuer issuer) {
        Optional<CertificateFolder> inUse =
                plan.map(known -> known.certificates().folder());
        inUse.filter(present -> !present.isAt(folder.folder()) && hasOutsideCa(present))
                .ifPresent(issuer::copyOutsideAuthority);
        List<FolderIssuer.Successor> successors = KubeadmSubjects.of(survey, planned());
        if (successors.isEmpty()) {
            choosePeerCa(issuer, inUse);
            survey.readable().forEach(node -> requestMember(issuer, node, inUse));
        } else {
            issuer.requestSuccessors(successors);
        }
        issuer.requestClient(
                "client", client(inUse.flatMap(present -> present.client().leaf()), ""));
        plan.ifPresent(known -> requestApplications(issuer, known));
    }

    private Addressing planned() {
        return plan.map(Plan::addressing).orElse(Addressing.NONE);
    }

    private static boolean hasOutsideCa(CertificateFolder present) {
        Pair authority = present.authority(Side.CLIENT);
        return !authority.key().present()
                && authority.leaf().filter(ca -> !Issuer.made(ca)).isPresent();
    }

    /**
     * Under a company's CA, each of the company's certificates would open the peer port, so a new folder gets a private
     * one. A renewal keeps what the peers have, since anything else is a change of CA.
     */
    private void choosePeerCa(FolderIssuer issuer, Optional<CertificateFolder> inUse) {
        if (folder.has("peer-ca", "")
                || survey.readable().stream()
                        .anyMatch(node -> folder.has("key", node.name()) || folder.has("cert", node.name()))) {
            return;
        }
        if (inUse.filter(present -> present.has("peer-ca", "")).isPresent()) {
            issuer.copyPeerAuthority(inUse.orElseThrow());
        } else if (!MemberTrust.exists(survey)
                || inUse.map(present -> present.authority(Side.CLIENT).key().present())
                        .orElse(true)) {
            issuer.issuePeerAuthority();
        }
    }

    private void requestMember(FolderIssuer issuer, Node node, Optional<CertificateFolder> inUse) {
        Map<Side, Certificate> present = new EnumMap<>(Side.class);
        if (inUse.isPresent()) {
            for (Side side : Side.values()) {
                // A plan that adopted a cluster has nothing in its folder.
                inUse.get()
                        .credentials(node.name(), side)
                        .pair()
                        .flatMap(Pair::leaf)
                        .or(() -> MemberTrust.present(node, side).pair().flatMap(Pair::leaf))
                        .ifPresent(leaf -> present.put(side, leaf));
            }
        }
        issuer.requestMember(MemberNames.of(survey, node, planned(), present), afresh ? Map.of() : present);
    }

    private void requestApplications(FolderIssuer issuer, Plan known) {
        Pair authority = known.certificates().folder().authority(Side.CLIENT);
        for (Application application : new Applications(known, survey).renewableBy(authority)) {
            issuer.requestClient(application.name(), client(application.pair().leaf(), ""));
        }
        for (PlannedApplication planned : known.applications()) {
            // One that has a pair and got no request above is revoked, or from another CA.
            if (known.certificates().folder().pair(planned.name()).leaf().isEmpty()) {
                issuer.requestClient(
                        planned.name(), client(Optional.empty(), planned.commonName() ? planned.name() : ""));
            }
        }
    }

    /** Under RBAC the common name is the user, so it stays under other profiles too. */
    private Issuer.Subject client(Optional<Certificate> present, String commonName) {
        return new Issuer.Subject(
                "client",
                present.map(Certificate::commonName).orElse(commonName),
                present.map(Certificate::names).orElse(List.of()),
                afresh ? Optional.empty() : present,
                false);
    }
}
