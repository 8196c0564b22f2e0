package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Wanted;
import java.util.List;

/** Is a change of CA only half done? Until the old CA is dropped, whoever holds a certificate from it still gets in. */
final class OldCaCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        if (outlook.wanted().isEmpty() || !outlook.wanted().get().supply().issued(node)) {
            return;
        }
        for (Side side : Side.values()) {
            for (Certificate authority : others(outlook.wanted().get(), node, side)) {
                report.cluster()
                        .warning(
                                FindingId.CA_OLD_TRUSTED,
                                authority.subject(),
                                "The members still trust this CA beside the plan's, so every certificate from it gets in.",
                                "Once every client has the plan's CA and a pair from it, run rotate with --drop-old-ca.");
            }
        }
    }

    /** Only a file that a rotation writes counts. Another CA in the operator's own file may be there for clients. */
    private static List<Certificate> others(Wanted wanted, Node node, Side side) {
        List<Certificate> planned = wanted.supply().of(node.name(), side).authorities();
        String file =
                node.deployment().hostPath(node.settings().value(node.settings().caKey(side)));
        boolean ours = node.kubeadm().isPresent()
                || node.folder(wanted.terms().tlsFolder()).files().contains(file);
        return planned.isEmpty() || !ours
                ? List.of()
                : Authorities.without(wanted.to(node).port(side).authorities(), planned);
    }
}
