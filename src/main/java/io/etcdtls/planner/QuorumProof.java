package io.etcdtls.planner;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.List;

/** What a survey proves about quorum. A rescue goes without the gate only on {@link #LOST}. */
public enum QuorumProof {
    STANDS,
    LOST,
    NEITHER;

    public static QuorumProof of(Survey survey) {
        List<Node> voters = survey.nodes().stream()
                .filter(node -> survey.membership().isEmpty()
                        || node.member().filter(member -> !member.learner()).isPresent())
                .toList();
        int size = survey.membership().map(list -> list.voters().size()).orElse(voters.size());
        int quorum = size / 2 + 1;
        long serving = voters.stream().filter(node -> node.health().serving()).count();
        // The gate cannot count a member that will not talk to us, and that member may be what quorum rests on.
        boolean gateCanCount = serving >= quorum
                || voters.stream().noneMatch(node -> node.health().unknown());
        boolean allLinked = !survey.links().isEmpty() && survey.links().stream().allMatch(Link::works);
        if (serving > 0 || allLinked) {
            return gateCanCount ? STANDS : NEITHER;
        }
        long down =
                voters.stream().filter(node -> provedDown(node, survey, quorum)).count();
        return size - down < quorum ? LOST : NEITHER;
    }

    private static boolean provedDown(Node node, Survey survey, int quorum) {
        if (node.problem().isPresent() || node.health().unknown()) {
            return false;
        }
        // A member that starts without quorum is silent on its client port. So is one behind a firewall, or a slow one,
        // and only its links tell them apart.
        boolean silent =
                node.runtime().process().isPresent() && node.health().memberId().isEmpty();
        long linked = survey.membership().stream()
                .flatMap(list -> list.voters().stream())
                .map(Member::name)
                .filter(peer -> mayWork(survey, node.name(), peer) && mayWork(survey, peer, node.name()))
                .count();
        return !silent || linked == 0 || linked + 1 < quorum;
    }

    private static boolean mayWork(Survey survey, String from, String to) {
        return survey.links().stream()
                .anyMatch(link -> link.state() != Link.State.FAILS
                        && link.from().equals(from)
                        && link.to().equals(to));
    }
}
