package io.etcdtls.audit;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.Node;
import java.util.List;

/** Does a port show a certificate that etcd made itself, and can a migration replace it? */
final class AutoTlsCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        for (Side side : Side.values()) {
            if (!AutoTls.applies(node.settings(), side)) {
                continue;
            }
            String where = node.where(AutoTls.setting(side));
            String problem = "The " + side.label() + " port uses a self-made certificate that nobody verifies.";
            if (outlook.brings(node, side) && !outlook.toSecure(node, side)) {
                report.error(FindingId.AUTO_TLS, where, problem, "Move it to a real CA with etcdtls migrate first.");
            } else if (outlook.wanted().isEmpty() || !outlook.toSecure(node, side)) {
                report.warning(FindingId.AUTO_TLS, where, problem, "Migrate this side to move it to a real CA.");
            } else if (side == Side.PEER
                    && outlook.survey().nodes().size() > 1
                    && outlook.survey().inUse(node, side)) {
                peerFiles(node, where, report);
            } else if (side == Side.CLIENT && outlook.survey().inUse(node, side)) {
                clients(outlook.demandsCertificate(node), where, report);
            }
        }
    }

    private static void peerFiles(Node node, String where, Report report) {
        List<String> files = AutoTls.peerFiles(node.settings());
        String folder = HostFile.parent(files.get(0));
        if (node.runtime().peerDialPair().isPresent() && files.stream().allMatch(path -> sameOnHost(node, path))) {
            report.warning(
                    FindingId.AUTO_TLS,
                    where,
                    "Until every member verifies its peers, the real pair stands in for the self-made one in " + folder
                            + ". Both files are put back at the end.",
                    "Nothing. Peers stay on TLS throughout.");
        } else {
            report.error(
                    FindingId.AUTO_TLS,
                    where,
                    "The host has no usable self-made pair in " + folder
                            + ", where the real one has to stand in for it.",
                    "Keep the data folder on the host. Then remove that folder and restart the member, which makes the pair again.");
        }
    }

    /** In a container, the file that etcd reads may be one that no mount shows on the host. */
    private static boolean sameOnHost(Node node, String path) {
        HostFile onHost = node.files().get(node.deployment().hostPath(path));
        return onHost.isFile() && onHost.content().equals(node.fileSeenAt(path).content());
    }

    private static void clients(boolean demands, String where, Report report) {
        report.warning(
                FindingId.AUTO_TLS,
                where,
                "The client port will show another certificate, which a client that pins the self-made one refuses."
                        + (demands ? " It will also refuse every https client that has no certificate." : ""),
                demands
                        ? "Give clients ca.pem and a pair first, or set \"client-certificates: false\" in the plan, and demand them in a later run."
                        : "Give such clients ca.pem first.");
    }
}
