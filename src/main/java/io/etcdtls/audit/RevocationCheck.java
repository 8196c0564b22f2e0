package io.etcdtls.audit;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.survey.Node;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Does a member's revocation list shut out a certificate that will be shown to it? */
final class RevocationCheck implements Check {
    /** A pair, and the member whose finding it is. */
    private record Caller(String member, Pair pair) {}

    @Override
    public void run(Outlook outlook, Consumer<Finding> sink) {
        outlook.survey().readable().forEach(node -> judge(outlook, node, sink));
    }

    private static void judge(Outlook outlook, Node node, Consumer<Finding> sink) {
        Report report = new Report(node.name(), sink);
        for (Side side : Side.values()) {
            String key = side.label() + "-crl-file";
            // etcd opens the list only for a TLS connection.
            if (!node.reads(key) || !(outlook.survey().inUse(node, side) || outlook.toSecure(node, side))) {
                continue;
            }
            String path = node.settings().value(key);
            HostFile file = node.fileSeenAt(path);
            if (file.denied()) {
                continue;
            }
            Optional<RevocationList> list = RevocationList.parse(file.content());
            if (list.isEmpty()) {
                report.errorIf(
                        outlook.survey().live()
                                && (outlook.survey().inUse(node, side)
                                        || outlook.wanted().isPresent()),
                        FindingId.CERT_REVOKED,
                        node.where(key),
                        key + " names " + path + ", and "
                                + (file.isFile() ? "it is no revocation list" : file.problem())
                                + ". etcd then rejects every caller over TLS.",
                        "Put the list there, or remove the setting and restart the member.");
                continue;
            }
            callers(outlook, node, side)
                    .forEach(caller -> list.get()
                            .listed(caller.pair)
                            .ifPresent(serial -> new Report(caller.member, sink)
                                    .with(node.name())
                                    .error(
                                            FindingId.CERT_REVOKED,
                                            caller.pair.certificate().where(),
                                            "The revocation list " + path + " (" + key + ") has serial number " + serial
                                                    + " of this certificate, so " + node.name()
                                                    + " would reject it. etcd compares the number alone, whichever CA issued it.",
                                            "Reissue it with another serial number, or correct the list.")));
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
                .flatMap(peer -> {
                    Optional<Pair> future = outlook.credentials(peer, side).pair();
                    return (future.equals(peer.runtime().credentials(side).pair())
                                    ? peer.runtime().dialPair()
                                    : future)
                            .map(pair -> new Caller(peer.name(), pair)).stream();
                });
    }
}
