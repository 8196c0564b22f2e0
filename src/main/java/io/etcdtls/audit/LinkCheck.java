package io.etcdtls.audit;

import io.etcdtls.cluster.Link;
import io.etcdtls.survey.Survey;
import java.util.function.Consumer;

/** Does every member reach every other on a new connection? Health cannot tell, because old streams live on. */
final class LinkCheck implements Check {
    @Override
    public void run(Survey survey, Consumer<Finding> sink) {
        for (Link link : survey.links()) {
            boolean stopped = survey.node(link.to())
                    .filter(node ->
                            node.problem().isEmpty() && node.runtime().process().isEmpty())
                    .isPresent();
            if (!link.works() && !stopped) {
                boolean unknown = link.state() == Link.State.UNKNOWN;
                new Report(link.from(), sink)
                        .error(
                                FindingId.PEER_LINK,
                                link.from() + " -> " + link.to(),
                                (unknown
                                                ? "This link cannot be probed: "
                                                : "A new connection fails, so this link will not survive a restart: ")
                                        + link.detail() + ".",
                                unknown
                                        ? "Allow TCP forwarding in sshd, or install bash."
                                        : "See the other findings for these two members, and check the firewall between them.");
            }
        }
    }
}
