package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.survey.Node;
import java.util.Optional;
import java.util.stream.Stream;

/** Does a member's revocation list shut out a certificate that will be shown to it? */
final class RevocationCheck implements Check.PerNode {
    /** A pair, and the member whose finding it is. */
    private record Caller(String member, Pair pair) {}

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        for (Side side : Side.values()) {
            String key = Settings.revocationKey(side);
            // etcd opens the list only for a TLS connection.
            if (!outlook.survey().inUse(node, side) && !outlook.toSecure(node, side)) {
                continue;
            }
            RevocationList present = node.reads(key) ? node.runtime().revoked(side) : RevocationList.NONE;
            RevocationList list = outlook.wanted()
                    .map(end -> end.to(node).policy().revoked(side))
                    .orElse(present);
            boolean replaced = !list.isEmpty() && !list.equals(present);
            if (node.reads(key) && !replaced) {
                requireReadable(outlook, node, side, report);
            }
            if (side == Side.CLIENT
                    && node.reads(key)
                    && node.reads(Settings.HTTP_LISTENERS)
                    && !node.release().latest().has(Feature.REVOKES_ON_A_SPLIT_PORT)) {
                report.warning(
                        FindingId.CONFIG_IGNORED,
                        node.where(key),
                        "Beside " + Settings.HTTP_LISTENERS + ", this release does not apply " + key
                                + " to the gRPC port.",
                        "Upgrade to etcd 3.5.32, 3.6.13 or later, or remove " + Settings.HTTP_LISTENERS + ".");
            }
            if (side == Side.CLIENT && !list.isEmpty()) {
                RevocationGaps.of(node, outlook.end(node, side), Finding.Severity.WARNING)
                        .forEach(report.sink());
            }
            String path = replaced ? "that this run installs" : node.settings().value(key);
            for (Caller caller : callers(outlook, node, side).toList()) {
                Report ofCaller = report.about(caller.member).with(node.name());
                list.listed(caller.pair)
                        .ifPresent(serial -> ofCaller.error(
                                FindingId.CERT_REVOKED,
                                caller.pair.certificate().where(),
                                "The revocation list " + path + " (" + key + ") has serial number " + serial
                                        + " of this certificate, so " + node.name()
                                        + " would reject it. etcd compares the number alone, whichever CA issued it.",
                                "Reissue it with another serial number, or correct the list."));
            }
        }
    }

    private static void requireReadable(Outlook outlook, Node node, Side side, Report report) {
        String key = Settings.revocationKey(side);
        String path = node.settings().value(key);
        HostFile file = node.fileSeenAt(path);
        boolean blocking = outlook.survey().live()
                && (outlook.survey().inUse(node, side) || outlook.wanted().isPresent());
        if (file.denied()) {
            return;
        }
        if (RevocationList.parse(file.content()).isEmpty()) {
            report.errorIf(
                    blocking,
                    FindingId.CERT_REVOKED,
                    node.where(key),
                    key + " names " + path + ", and " + (file.isFile() ? "it is no revocation list" : file.problem())
                            + ". etcd then rejects every caller over TLS.",
                    "Put the list there, or remove the setting and run etcdtls restart.");
        } else if (node.has(Feature.READS_ONLY_DER_VERSION_2_LISTS) && !RevocationList.isDerVersion2(file.content())) {
            report.errorIf(
                    blocking,
                    FindingId.CERT_REVOKED,
                    node.where(key),
                    key + " names " + path
                            + ", which is not in DER or not of version 2. From 3.6, etcd then rejects every caller over TLS.",
                    "Have the CA write version 2, and convert it: openssl crl -outform DER");
        }
    }

    private static Stream<Caller> callers(Outlook outlook, Node node, Side side) {
        if (side == Side.CLIENT) {
            // The JSON gateway dials its own member with the server pair.
            return Stream.concat(outlook.client().stream(), outlook.credentials(node, side).pair().stream())
                    .map(pair -> new Caller(node.name(), pair));
        }
        // Copies may come from many clusters, whose serial numbers say nothing about each other.
        return outlook.survey().readable().stream()
                .filter(peer -> !peer.location().equals(node.location())
                        && (outlook.survey().live()
                                || node.settings().initialCluster().containsKey(peer.name())))
                .flatMap(peer -> dialPair(outlook, peer).map(pair -> new Caller(peer.name(), pair)).stream());
    }

    private static Optional<Pair> dialPair(Outlook outlook, Node peer) {
        Optional<Pair> future = outlook.credentials(peer, Side.PEER).pair();
        return future.equals(peer.credentials(Side.PEER).pair())
                ? peer.runtime().dialPair()
                : future;
    }
}
