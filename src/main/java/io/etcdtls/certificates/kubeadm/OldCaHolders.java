package io.etcdtls.certificates.kubeadm;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.survey.CaCopy;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.List;

/** What holds the old CA, or a pair from it, where no step reaches. It stops the drop, and a new CA announces it. */
public record OldCaHolders(Survey survey, Supply offered) {
    /** Whether the members trust a CA that the offered certificates lack. Only then are the holders worth a search. */
    public boolean caChanges() {
        return survey.readable().stream()
                .anyMatch(node -> !Authorities.without(
                                node.runtime().credentials(Side.CLIENT).authorities(),
                                offered.orPresent(node, Side.CLIENT).authorities())
                        .isEmpty());
    }

    public static List<String> notices(List<CaCopy> copies) {
        return copies.stream()
                .map(copy -> "Before the old CA is dropped, see to " + copy.where() + ". " + copy.effect() + " "
                        + copy.remedy())
                .toList();
    }

    public Audit againstTheDrop(List<CaCopy> copies, List<DeployedClient> clients) {
        List<Finding> findings = new ArrayList<>();
        for (CaCopy copy : copies) {
            findings.add(new Finding(
                    FindingId.CA_COPY, Finding.Severity.ERROR, "", copy.where(), copy.effect(), copy.remedy()));
        }
        List<Certificate> staying =
                offered.orPresent(survey.readable().get(0), Side.CLIENT).authorities();
        for (DeployedClient client : clients) {
            boolean outOfReach = client.isApiServer()
                    && !client.planned()
                    && client.files().pair().isPresent();
            List<Certificate> chain = client.files().chain();
            if (outOfReach && (chain.isEmpty() || !Authorities.vouchFor(staying, chain))) {
                findings.add(
                        new Finding(
                                FindingId.API_SERVER,
                                Finding.Severity.ERROR,
                                "",
                                client.host() + ": " + client.place(),
                                "Nothing shows that this kube-apiserver has a pair from the new CA. The drop would cut it off from etcd.",
                                "List its hosts under \"applications\" in the plan, as kube-apiserver, and point it at those files: see \"External etcd\" in docs/kubeadm.md."));
            }
        }
        return new Audit(findings);
    }
}
