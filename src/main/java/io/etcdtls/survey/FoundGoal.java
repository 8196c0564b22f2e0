package io.etcdtls.survey;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The goal that describes members as they are, so that nothing opens or closes unless the operator says so. */
public final class FoundGoal {
    private static final Set<Integer> USUAL_PORTS = Set.of(2379, 4001);

    private FoundGoal() {}

    /** Whether every port has certificates already. */
    public static boolean onTls(Survey survey) {
        return survey.nodes().stream()
                .allMatch(node -> Arrays.stream(Side.values())
                        .allMatch(side -> !survey.insecure(node, side)
                                && node.credentials(side).pair().isPresent()));
    }

    /** The goal for a plan, which must ask for no change of a port that is on TLS. Where members differ, it leaves each as it is. */
    public static Goal forPlan(Survey survey) {
        List<Node> members = survey.readable();
        Goal found = of(members);
        // Closing also moves the advertised URLs, which clients follow.
        boolean settled = members.stream().map(Exposure::of).distinct().count() == 1 && advertiseHttps(members);
        return settled ? found : found.with(Goal.Plaintext.KEEP);
    }

    /** The goal for a member that is to become like these: it closes what all of them have closed. */
    public static Goal of(List<Node> members) {
        List<Node> secure = members.stream()
                .filter(node -> node.servesTls(Side.CLIENT) && !AutoTls.applies(node.settings(), Side.CLIENT))
                .toList();
        Exposure widest = members.stream()
                .map(Exposure::of)
                .min(Comparator.naturalOrder())
                .orElse(Exposure.OPEN);
        return new Goal(
                Set.of(Side.values()),
                widest.inPlan,
                secure.isEmpty() || secure.stream().anyMatch(node -> node.demandsCertificate(Side.CLIENT)),
                widest == Exposure.OPEN && !secure.isEmpty() && advertiseHttps(members),
                secure.stream()
                        .flatMap(FoundGoal::sparePort)
                        .min(Comparator.naturalOrder())
                        .orElse(Goal.DEFAULT_SPARE_PORT));
    }

    /**
     * What a member that is being repaired has to close, if its own files would leave its port wider open than the
     * others' are.
     */
    public static Optional<Goal> closedByOthers(Survey survey, Node node) {
        List<Node> others = survey.others(node);
        List<Node> serving =
                others.stream().filter(other -> other.health().serving()).toList();
        List<Node> closed = others.stream()
                .filter(other -> Exposure.of(other) != Exposure.OPEN)
                .toList();
        // A member publishes its client URLs only once it serves, so they show how it ran before its files changed.
        Optional<Boolean> ranOnTls = node.member()
                .map(Member::clientUrls)
                .filter(urls -> !urls.isEmpty())
                .map(urls -> urls.stream().allMatch(Url::secure));
        Goal goal;
        if (!serving.isEmpty()) {
            goal = of(serving);
        } else if (!closed.isEmpty() && (ranOnTls.orElse(false) || closed.size() * 2 > others.size())) {
            // A migration by hand may have closed one member, while the clients of the others still need plaintext.
            goal = of(closed);
        } else if (ranOnTls.orElse(false) && !node.servesTls(Side.CLIENT)) {
            goal = Goal.of(Goal.Plaintext.CLOSE);
        } else {
            return Optional.empty();
        }
        boolean wider = goal.plaintext() == Goal.Plaintext.CLOSE
                ? Exposure.of(node) != Exposure.CLOSED
                : Exposure.of(node) == Exposure.OPEN;
        return goal.closesPlaintext() && wider ? Optional.of(goal) : Optional.empty();
    }

    private static boolean advertiseHttps(List<Node> members) {
        return members.stream()
                .flatMap(node -> node.publicUrls(Side.CLIENT).stream())
                .noneMatch(Url::plain);
    }

    /** An earlier run appends the listener on the spare port, so it is the last one, with a scheme of its own. */
    private static Stream<Integer> sparePort(Node node) {
        List<Url> listeners = node.settings().listeners(Side.CLIENT).stream()
                .filter(Url::network)
                .toList();
        Url first = listeners.get(0);
        Url last = listeners.get(listeners.size() - 1);
        return first.secure() != last.secure() && !ClientUrls.sharesPort(listeners)
                ? Stream.of(last.port(), first.port())
                        .filter(port -> first.port() != last.port() && !USUAL_PORTS.contains(port))
                        .limit(1)
                : Stream.empty();
    }
}
