package io.etcdtls.audit;

import io.etcdtls.cluster.Link;
import io.etcdtls.deployment.EtcdProcess;
import java.util.function.Consumer;

/** Does every member reach every other on a new connection? Health cannot tell, because old streams live on. */
final class LinkCheck implements Check {
    @Override
    public void run(Outlook outlook, Consumer<Finding> sink) {
        for (Link link : outlook.survey().links()) {
            boolean stopped = outlook.survey()
                    .node(link.to())
                    .filter(node -> node.problem().isEmpty() && !node.runs())
                    .isPresent();
            // A stopped container has no network to dial from, and its host may not know its peers' names.
            boolean noNetwork = outlook.survey()
                            .node(link.from())
                            .filter(node -> !node.runs())
                            .isPresent()
                    && outlook.survey()
                            .node(link.to())
                            .flatMap(node -> node.runtime().process())
                            .filter(EtcdProcess::ownNetwork)
                            .isPresent();
            boolean unknown = link.state() == Link.State.UNKNOWN;
            // AccessCheck names what could not be probed for want of root.
            boolean excused = unknown
                    && outlook.survey().nodes().stream()
                            .anyMatch(node -> node.runtime().withoutRoot().isPresent()
                                    && (node.name().equals(link.from())
                                            || link.from().isEmpty()));
            if (!link.works() && !stopped && !noNetwork && !excused) {
                new Report(link.from(), sink)
                        .with(link.to())
                        .error(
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
