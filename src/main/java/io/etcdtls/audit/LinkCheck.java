package io.etcdtls.audit;

import io.etcdtls.cluster.Link;
import io.etcdtls.survey.Node;
import java.util.Optional;

/** Does every member reach every other on a new connection? Health cannot tell, because old streams live on. */
final class LinkCheck implements Check {
    @Override
    public void run(Outlook outlook, Report cluster) {
        for (Link link : outlook.survey().links()) {
            Optional<Node> from = outlook.survey().node(link.from());
            Optional<Node> to = outlook.survey().node(link.to());
            boolean stopped =
                    to.isPresent() && to.get().problem().isEmpty() && !to.get().runs();
            // A stopped container has no network to dial from, and its host may not know its peers' names.
            boolean noNetwork = from.isPresent()
                    && !from.get().runs()
                    && to.filter(Node::ownNetwork).isPresent();
            boolean unknown = link.state() == Link.State.UNKNOWN;
            // AccessCheck names what could not be probed for want of root.
            boolean excused = unknown
                    && outlook.survey().nodes().stream()
                            .anyMatch(node -> node.runtime().withoutRoot().isPresent()
                                    && (node.name().equals(link.from())
                                            || link.from().isEmpty()));
            if (!link.works() && !stopped && !noNetwork && !excused) {
                Report ofBoth = cluster.about(link.from()).with(link.to());
                ofBoth.error(
                        FindingId.PEER_LINK,
                        link.from() + " -> " + link.to(),
                        (unknown
                                        ? "This link cannot be probed: "
                                        : "A new connection fails, so this link will not survive a restart: ")
                                + link.detail() + ".",
                        unknown
                                ? "Allow TCP forwarding in sshd, or install bash. A container's own network takes bash and util-linux on its host."
                                : "See the other findings for these two members, and check the firewall between them.");
            }
        }
    }
}
