package io.etcdtls.planner;

import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.Invariant;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Wanted;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Plans one restart of each member into the operator's own edits. No step writes a file. */
public final class RestartPlanner {
    private RestartPlanner() {}

    /**
     * Members that are down come first, since the gate lets no other go until they are back. The leader comes last.
     *
     * @param restarted the members that an unfinished restart has dealt with, which only pass the gate again
     */
    public static Schedule plan(Survey survey, List<NextStart> starts, Set<String> restarted, Wanted wanted) {
        Planner.requirePlannable(survey, wanted);
        List<NextStart> order = starts.stream()
                .sorted(Comparator.comparing((NextStart start) -> !start.down())
                        .thenComparing(start -> !restarted.contains(start.now().name()))
                        .thenComparing(start -> start.now().health().leader()))
                .toList();
        long down = starts.stream().filter(NextStart::down).count();
        Invariant invariant = new Invariant(survey);
        ScheduleBuilder builder = new ScheduleBuilder(wanted);
        for (int place = 0; place < order.size(); place++) {
            Node node = order.get(place).now();
            for (int other = 0; other < order.size(); other++) {
                Node peer = order.get(other).now();
                if (other != place) {
                    requireLink(
                            invariant,
                            node,
                            wanted.to(node),
                            peer,
                            other < place ? wanted.to(peer) : wanted.from(peer));
                }
            }
            boolean restart = !restarted.contains(node.name());
            Impact impact = Impact.of(node.name(), wanted.from(node), wanted.to(node), List.of());
            builder.change(node)
                    .watching(Step.Canary.of(impact))
                    .applying(restart ? Optional.of(audited(order.get(place))) : Optional.empty())
                    .force(
                            !restart ? "check, restarted already" : place < down ? "bring back" : "restart",
                            1,
                            // The whole gate needs every member to serve, so only the last to come back can pass it.
                            place < down - 1 ? Step.Guard.PATIENT : Step.Guard.FULL,
                            restart);
        }
        return builder.schedule();
    }

    private static void requireLink(Invariant invariant, Node node, MemberTls state, Node peer, MemberTls peerState) {
        if (!invariant.holds(node.name(), state, peer.name(), peerState)) {
            throw new Refusal(
                    Refusal.Reason.LINK,
                    node.name(),
                    node.location().host(),
                    "Once " + node.name() + " has restarted with its edits, it and " + peer.name()
                            + " could not make new connections to each other.",
                    "Undo the edit, or make it in two restarts: first let every member accept both the old and the new. etcdtls rotate does that for certificates.");
        }
    }

    private static OwnEdits audited(NextStart start) {
        Deployment deployment = start.now().deployment();
        return new OwnEdits(
                start.now().runtime().process().map(EtcdProcess::identity).orElse(""),
                start.node().version().map(Version::label).orElse(""),
                NextStart.digests(
                        deployment, deployment.settingsInFiles(), start.node().runtime()));
    }
}
