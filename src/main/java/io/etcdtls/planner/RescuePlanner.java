package io.etcdtls.planner;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Credentials;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Wanted;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Plans the repair of a cluster that a change to TLS left broken. It only goes forward, and never forces a new cluster. */
public final class RescuePlanner {
    /** How the members are repaired. */
    public enum Order {
        /** Running members get new leaves in place of expired ones, and nothing restarts. */
        SWAP,
        /** Each member restarts in turn, and is waited for. */
        ONE_AT_A_TIME,
        /** Every member restarts, and none is waited for. */
        ALL_AT_ONCE
    }

    private final Survey survey;
    private final Wanted wanted;
    private final ScheduleBuilder builder;

    private RescuePlanner(Survey survey, Wanted wanted) {
        this.survey = survey;
        this.wanted = wanted;
        this.builder = new ScheduleBuilder(wanted, /* probesGateway= */ false);
    }

    /** Without the member list, or after a swap, the steps verify nothing, and another round has to follow. */
    public static Schedule plan(Survey survey, Wanted wanted) {
        RescuePlanner planner = new RescuePlanner(survey.reached(), wanted);
        List<Node> nodes = planner.survey.nodes();
        nodes.forEach(node -> Planner.requireCertificates(node, wanted));
        Order order = order(survey, wanted);
        switch (order) {
            case SWAP -> running(survey).forEach(planner::swap);
            case ONE_AT_A_TIME -> planner.oneAtATime();
            case ALL_AT_ONCE ->
                nodes.forEach(node -> planner.repair(node, registered(node), false)
                        .force(planner.title(node), 1, Step.Guard.NONE, true));
        }
        if (order != Order.SWAP && survey.membership().isPresent()) {
            nodes.forEach(node -> planner.builder.change(node).force("verify", 4, Step.Guard.FULL, false));
        }
        return planner.builder.schedule();
    }

    /** A restart without the gate takes proof that quorum is lost, or else the operator's word, which the caller has to get. */
    public static Order order(Survey survey, Wanted wanted) {
        if (!hasQuorum(survey)) {
            return Order.ALL_AT_ONCE;
        }
        if (runsExpired(survey) && running(survey).allMatch(node -> swaps(node, wanted))) {
            return Order.SWAP;
        }
        return cutOffByExpiry(survey) ? Order.ALL_AT_ONCE : Order.ONE_AT_A_TIME;
    }

    /** No only on proof, since a repair without quorum has no gate. */
    public static boolean hasQuorum(Survey survey) {
        return QuorumProof.of(survey) != QuorumProof.LOST;
    }

    /** Whether the cluster may live on through old connections alone. Then no restart can be gated, and the second ends quorum. */
    public static boolean cutOffByExpiry(Survey survey) {
        return runsExpired(survey)
                && switch (QuorumProof.of(survey)) {
                    case LOST -> false;
                    case NEITHER -> true;
                    case STANDS ->
                        !survey.links().isEmpty() && survey.links().stream().noneMatch(Link::works);
                };
    }

    /** Whether renewed leaves would mend every running member with no restart. */
    public static boolean swapsRenewedLeaves(Survey survey) {
        return running(survey)
                .allMatch(node -> node.has(Feature.RELOADS_LEAF_PAIRS)
                        && (node.kubeadm().isPresent() || OwnLayout.swapsRenewedPairs(node))
                        && shown(survey, node)
                                .noneMatch(
                                        own -> node.verifier(own.authorities()).caHasExpired(own.chain())));
    }

    private static boolean runsExpired(Survey survey) {
        return running(survey)
                .anyMatch(node -> shown(survey, node)
                        .anyMatch(own -> node.verifier(own.authorities()).hasExpired(own.chain())));
    }

    private static Stream<Node> running(Survey survey) {
        return survey.reached().nodes().stream().filter(Node::runs);
    }

    private static Stream<Credentials> shown(Survey survey, Node node) {
        return Arrays.stream(Side.values())
                .filter(side -> survey.inUse(node, side))
                .map(node.runtime()::credentials);
    }

    /** etcd reads its CA files only when it starts, so new leaves help only under the CAs that it has. */
    private static boolean swaps(Node node, Wanted wanted) {
        MemberTls from = wanted.from(node);
        return !Layout.of(node, wanted).needsRestart(from, renewed(node, wanted))
                && Arrays.stream(Side.values())
                        .allMatch(side -> from.port(side).chain().isEmpty()
                                || from.port(side).trustsSame(wanted.to(node).port(side)));
    }

    private static MemberTls renewed(Node node, Wanted wanted) {
        return wanted.from(node)
                .eachPort((side, port) -> port.chain().isEmpty()
                        ? port
                        : port.showing(wanted.to(node).port(side).credentials().pair()));
    }

    /** No gate could pass before the last member has its leaves, and none is needed: open connections stay as they are. */
    private void swap(Node node) {
        ScheduleBuilder.Change change = builder.change(node);
        layout(node).writeCredentials(change, wanted.from(node), renewed(node, wanted), true);
        change.add("new certificates" + layout(node).note(wanted.to(node)), 1, Step.Guard.NONE, false);
    }

    private static List<Url> registered(Node node) {
        return node.member().map(Member::peerUrls).orElse(List.of());
    }

    private void oneAtATime() {
        List<Node> serving = ScheduleBuilder.followersFirst(
                survey.nodes().stream().filter(node -> node.health().serving()).toList());
        // A member that serves does so on old streams. Registering what it listens on mends its links with no restart.
        for (Node node : serving) {
            builder.change(node)
                    .register(asListened(node))
                    .add("register the URL that it listens on", 1, Step.Guard.PATIENT, false);
        }
        // Members that still listen on http may be unable to dial TLS, so one that is cut off rejoins them on http.
        boolean plain = !serving.isEmpty()
                && serving.stream().allMatch(node -> asListened(node).stream().allMatch(Url::plain));
        List<Node> cutOff =
                survey.nodes().stream().filter(node -> !node.health().serving()).toList();
        for (Node node : cutOff) {
            List<Url> urls = plain ? registered(node).stream().map(Url::http).toList() : registered(node);
            repair(node, urls, !plain).register(urls).force(title(node), 1, Step.Guard.PATIENT, true);
        }
        if (plain) {
            serving.stream()
                    .filter(this::isFaulty)
                    .forEach(node -> repair(node, asListened(node), false).add("repair", 2, Step.Guard.PATIENT, true));
            return;
        }
        serving.forEach(node -> roll(node, Pass.WIDEN, wanted.from(node), widened(node), "trust both CAs", 1));
        serving.forEach(node -> roll(
                node,
                Pass.SWITCH,
                widened(node),
                withPairs(widened(node), node),
                "new certificates" + layout(node).note(wanted.to(node)),
                2));
    }

    /** With every peer on http, only a client port that is on TLS already needs the new certificates now. */
    private boolean isFaulty(Node node) {
        return node.settings().listeners(Side.CLIENT).stream().anyMatch(Url::secure);
    }

    private static List<Url> asListened(Node node) {
        return registered(node).stream()
                .map(url -> node.settings().listeners(Side.PEER).stream()
                        .filter(listener -> listener.port() == url.port())
                        .min(Comparator.comparing(listener -> !listener.scheme().equals(url.scheme())))
                        .map(listener -> listener.secure() ? url.https() : url.http())
                        .orElse(url))
                .toList();
    }

    private String title(Node node) {
        return "repair" + layout(node).note(wanted.to(node));
    }

    private Layout layout(Node node) {
        return Layout.of(node, wanted);
    }

    private MemberTls widened(Node node) {
        return wanted.from(node)
                .eachPort((side, port) ->
                        port.trusting(wanted.to(node).port(side).credentials().trust()));
    }

    private MemberTls withPairs(MemberTls state, Node node) {
        return state.eachPort((side, port) ->
                port.showing(wanted.to(node).port(side).credentials().pair()));
    }

    /** A member that serves keeps its URLs, and restarts for each change so that no stale connection hides a fault. */
    private void roll(Node node, Pass pass, MemberTls from, MemberTls to, String title, int stage) {
        ScheduleBuilder.Change change = builder.change(node);
        layout(node).writeCredentials(change, from, to, pass == Pass.SWITCH);
        change.add(title, stage, Step.Guard.PATIENT, true);
    }

    /** Sound certificates, a client port that is as closed as it is wanted, and peer listeners that match the given URLs. */
    private ScheduleBuilder.Change repair(Node node, List<Url> urls, boolean keepOldTrust) {
        MemberTls from = wanted.from(node);
        MemberTls to = wanted.to(node)
                .eachPort((side, port) ->
                        keepOldTrust || port.credentials().trust().isEmpty()
                                ? port
                                : port.trusting(wanted.credentials(node, side).trust()));
        if (!urls.isEmpty()) {
            List<Url> listen = from.peer().listen().stream()
                    .map(listener -> urls.stream()
                                    .filter(url -> url.port() == listener.port())
                                    .findFirst()
                                    .orElse(urls.get(0))
                                    .secure()
                            ? listener.https()
                            : listener.http())
                    .toList();
            to = to.with(Side.PEER, to.peer().at(listen, List.of(), urls));
        }
        ScheduleBuilder.Change change = builder.change(node);
        layout(node).repair(change, from, to);
        // The registered URLs change only where the caller says so, and may have changed in an earlier step.
        return change.register(builder.registered(node));
    }
}
