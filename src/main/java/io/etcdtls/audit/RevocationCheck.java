package io.etcdtls.audit;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Does a member's revocation list shut out a certificate that will be shown to it? */
final class RevocationCheck implements Check {
    /** A pair, and the member whose finding it is. */
    private record Caller(String member, Pair pair) {}

    @Override
    public void run(Survey survey, Consumer<Finding> sink) {
        survey.readable().forEach(node -> judge(survey, node, sink));
    }

    private static void judge(Survey survey, Node node, Consumer<Finding> sink) {
        Report report = new Report(node.name(), sink);
        for (Side side : Side.values()) {
            String key = side.label() + "-crl-file";
            // etcd opens the list only for a TLS connection.
            if (!node.reads(key) || !(survey.inUse(node, side) || survey.toSecure(node, side))) {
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
                        survey.live()
                                && (survey.inUse(node, side) || survey.intent().isPresent()),
                        FindingId.CERT_REVOKED,
                        node.where(key),
                        key + " names " + path + ", and "
                                + (file.isFile() ? "it is no revocation list" : file.problem())
                                + ". etcd then rejects every caller over TLS.",
                        "Put the list there, or remove the setting and restart the member.");
                continue;
            }
            callers(survey, node, side)
                    .forEach(caller -> list.get()
                            .listed(caller.pair)
                            .ifPresent(serial -> new Report(caller.member, sink)
                                    .error(
                                            FindingId.CERT_REVOKED,
                                            caller.pair.certificate().where(),
                                            "The revocation list " + path + " (" + key + ") has serial number " + serial
                                                    + " of this certificate, so " + node.name()
                                                    + " would reject it. etcd compares the number alone, whichever CA issued it.",
                                            "Reissue it with another serial number, or correct the list.")));
        }
    }

    private static Stream<Caller> callers(Survey survey, Node node, Side side) {
        if (side == Side.CLIENT) {
            // The JSON gateway dials its own member with the server pair.
            return Stream.concat(
                            survey.intent().flatMap(Intent::client).stream(),
                            survey.credentials(node, side).pair().stream())
                    .map(pair -> new Caller(node.name(), pair));
        }
        // Copies may come from many clusters, whose serial numbers say nothing about each other.
        return survey.readable().stream()
                .filter(peer -> !peer.location().equals(node.location())
                        && (survey.live() || node.settings().initialCluster().containsKey(peer.name())))
                .flatMap(peer -> {
                    Optional<Pair> future = survey.credentials(peer, side).pair();
                    return (future.equals(peer.runtime().credentials(side).pair())
                                    ? peer.runtime().dialPair()
                                    : future)
                            .map(pair -> new Caller(peer.name(), pair)).stream();
                });
    }
}
