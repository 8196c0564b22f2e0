package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Is each member one distinct, started part of this cluster? */
final class MembershipCheck implements Check {
    @Override
    public void run(Outlook outlook, Report cluster) {
        outlook.survey().membership().ifPresent(membership -> registered(outlook, membership, cluster));
        Map<String, Node> owners = new HashMap<>();
        for (Node node : outlook.survey().readable()) {
            Report report = cluster.about(node.name());
            for (String claim : claims(node)) {
                Node first = owners.putIfAbsent(claim, node);
                if (first != null) {
                    Report ofBoth = report.with(first.name());
                    ofBoth.error(
                            FindingId.MEMBER_DUPLICATE,
                            node.where(claim.startsWith("the name") ? "name" : Side.PEER.advertise()),
                            "The etcd on " + node.location().host() + " has " + claim + ", and so has the one on "
                                    + first.location().host() + ".",
                            "Give each member its own name and peer URL.");
                }
            }
            bootstrap(node, report);
        }
    }

    /** What no other member may have. */
    private static List<String> claims(Node node) {
        Stream<String> addresses =
                node.publicUrls(Side.PEER).stream().map(url -> "the peer address " + url.authority());
        return Stream.concat(Stream.of("the name " + node.settings().name()), addresses)
                .distinct()
                .filter(claim -> !claim.contains(SourceText.UNKNOWN))
                .toList();
    }

    private static void registered(Outlook outlook, Membership membership, Report cluster) {
        for (Member member : membership.members()) {
            Report report = cluster.about(member.label());
            Optional<Node> node = outlook.survey().node(member);
            if (!member.started()) {
                report.error(
                        FindingId.MEMBER_UNSTARTED,
                        Url.join(member.peerUrls()),
                        "This member was added but has never started"
                                + (member.learner() ? "." : ", and it counts against quorum."),
                        "Start it, or run: etcdctl member remove " + member.id());
            } else if (outlook.survey().unplanned().contains(member)) {
                report.error(
                        FindingId.MEMBER_FOREIGN,
                        Url.join(member.peerUrls()),
                        "The cluster has this member, and the plan does not.",
                        "Write the plan again with etcdtls plan.");
            }
            boolean moves = outlook.wanted().isEmpty()
                    ? member.peerUrls().stream().anyMatch(Url::plain)
                    : node.isPresent()
                            && !Url.same(
                                    member.peerUrls(),
                                    outlook.wanted().get().to(node.get()).registered());
            // Whichever member takes the update decides, and every member applies it.
            if (member.learner()
                    && moves
                    && !outlook.survey().readable().stream()
                            .allMatch(seen -> seen.has(Feature.MEMBER_UPDATE_KEEPS_LEARNERS))) {
                report.error(
                        FindingId.MEMBER_LEARNER,
                        Url.join(member.peerUrls()),
                        "This member is a learner, and on this etcd release a member update would make it a voter.",
                        "Promote or remove it first, or upgrade to 3.5.31 or 3.6.12.");
            }
        }
        for (Node node : outlook.survey().readable()) {
            String own = node.health().membership().orElse(membership).clusterId();
            if (node.member().isEmpty() || !own.equals(membership.clusterId())) {
                cluster.about(node.name())
                        .error(
                                FindingId.MEMBER_FOREIGN,
                                node.location().host(),
                                "The etcd on this host is not a member of cluster " + membership.clusterId() + ".",
                                "Name the hosts of one cluster only.");
            }
        }
    }

    /** These settings count only when a member starts with no data. */
    private static void bootstrap(Node node, Report report) {
        Settings settings = node.settings();
        if (settings.value("initial-cluster-state").equals("existing")
                && !settings.has("discovery-srv")
                && Set.of(settings.name()).containsAll(settings.initialCluster().keySet())) {
            report.errorIf(
                    !node.runs(),
                    FindingId.JOIN_SELF_ONLY,
                    node.where("initial-cluster-state"),
                    "This member is told to join an existing cluster, but initial-cluster lists no other member to ask. With an empty data folder it cannot start.",
                    "List every member in initial-cluster.");
        }
        Stream.of("discovery", "discovery-srv", "discovery-endpoints")
                .filter(settings::has)
                .forEach(key -> report.warning(
                        FindingId.DISCOVERY_URL,
                        node.where(key),
                        "A start with no data depends on a discovery service (" + key
                                + "), which may be out of reach and still lists the first URLs.",
                        "Replace it with a static initial-cluster."));
    }
}
