package io.etcdtls.plan;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Plans the repair of a cluster that a change to TLS left broken. It only goes forward, and never forces a new cluster. */
public final class RescuePlanner {
    private final Survey survey;
    private final ScheduleBuilder builder;

    private RescuePlanner(Survey survey) {
        this.survey = survey;
        this.builder = new ScheduleBuilder(survey.intent().orElseThrow());
    }

    /** Without the member list, the steps only make the peer ports readable, and another round has to follow. */
    public static Schedule plan(Survey survey) {
        RescuePlanner planner = new RescuePlanner(survey.reached());
        if (hasQuorum(survey)) {
            planner.oneAtATime();
        } else {
            planner.survey
                    .nodes()
                    .forEach(node -> planner.repair(node, registered(node), false)
                            .force(planner.title(node), 1, Step.Guard.NONE, true, Step.Canary.NONE));
        }
        if (survey.membership().isPresent()) {
            planner.survey
                    .nodes()
                    .forEach(node ->
                            planner.builder.change(node).force("verify", 4, Step.Guard.FULL, false, Step.Canary.NONE));
        }
        return planner.builder.schedule();
    }

    /** No only on proof, since a repair without quorum has no gate. */
    public static boolean hasQuorum(Survey survey) {
        return QuorumProof.of(survey) != QuorumProof.LOST;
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
                    .add("register the URL that it listens on", 1, Step.Guard.PATIENT, false, Step.Canary.NONE);
        }
        // Members that still listen on http may be unable to dial TLS, so one that is cut off rejoins them on http.
        boolean plain = !serving.isEmpty()
                && serving.stream().allMatch(node -> asListened(node).stream().allMatch(Url::plain));
        List<Node> cutOff =
                survey.nodes().stream().filter(node -> !node.health().serving()).toList();
        for (Node node : cutOff) {
            List<Url> urls = plain ? registered(node).stream().map(Url::http).toList() : registered(node);
            repair(node, urls, !plain).register(urls).force(title(node), 1, Step.Guard.PATIENT, true, Step.Canary.NONE);
        }
        if (plain) {
            serving.stream()
                    .filter(this::isFaulty)
                    .forEach(node -> repair(node, asListened(node), false)
                            .add("repair", 2, Step.Guard.PATIENT, true, Step.Canary.NONE));
            return;
        }
        RotationPlanner rotation = new RotationPlanner(survey, builder, Step.Guard.PATIENT);
        serving.forEach(rotation::trustBoth);
        serving.forEach(rotation::swapLeaves);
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
        return "repair"
                + KeptRotation.of(survey, node).map(KeptRotation::keyNote).orElse("");
    }

    private void install(ScheduleBuilder.Change change, Node node, boolean keepOldTrust) {
        for (Side side : Side.values()) {
            Credentials present = node.runtime().credentials(side);
            Credentials wanted = survey.credentials(node, side);
            if (wanted.pair().isPresent() && !wanted.equals(present)) {
                change.install(side, wanted.pair().get());
                if (side == Side.PEER || present.trust().isPresent()) {
                    change.trust(
                            side,
                            Stream.concat(
                                            wanted.authorities().stream(),
                                            keepOldTrust ? present.authorities().stream() : Stream.empty())
                                    .distinct()
                                    .toList());
                }
            }
        }
    }

    /** Sound certificates, and peer listeners that match the given URLs. */
    private ScheduleBuilder.Change repair(Node node, List<Url> urls, boolean keepOldTrust) {
        ScheduleBuilder.Change change = builder.change(node);
        KeptRotation.of(survey, node)
                .ifPresentOrElse(kept -> kept.swap(change, keepOldTrust), () -> install(change, node, keepOldTrust));
        FoundGoal.closedByOthers(survey, node).ifPresent(goal -> close(change, node, goal));
        // Before etcd 3.4 a CA file alone lets any stranger in on the peer port.
        if (urls.stream().anyMatch(Url::secure)
                && !demandsCertificate(node, Side.PEER)
                && survey.readable().stream().anyMatch(other -> demandsCertificate(other, Side.PEER))) {
            change.set(Side.PEER.certAuth(), "true");
        }
        if (!urls.isEmpty()) {
            change.urls(Side.PEER.advertise(), urls)
                    .urls(
                            Side.PEER.listen(),
                            change.present().listeners(Side.PEER).stream()
                                    .map(listener -> urls.stream()
                                                    .filter(url -> url.port() == listener.port())
                                                    .findFirst()
                                                    .orElse(urls.get(0))
                                                    .secure()
                                            ? listener.https()
                                            : listener.http())
                                    .toList());
        }
        return change;
    }

    private static boolean demandsCertificate(Node node, Side side) {
        return node.settings().demandsCertificate(side, node.version().orElse(Node.ASSUMED));
    }

    /** One open member gives away every key, so a member whose files went back to http must not rejoin with them. */
    private void close(ScheduleBuilder.Change change, Node node, Goal goal) {
        ClientUrls urls = ClientUrls.of(survey, node, goal, false);
        List<Url> listeners = urls.listeners(change.present().listeners(Side.CLIENT));
        change.urls(Side.CLIENT.listen(), listeners)
                .urls(
                        Settings.HTTP_LISTENERS,
                        urls.httpListeners(change.present().urls(Settings.HTTP_LISTENERS)))
                .urls(
                        Side.CLIENT.advertise(),
                        urls.advertised(change.present().urls(Side.CLIENT.advertise()), listeners));
        Credentials supplied = survey.intent().orElseThrow().supplied(node, Side.CLIENT);
        if (node.runtime().credentials(Side.CLIENT).pair().isEmpty()) {
            change.install(
                    Side.CLIENT,
                    supplied.pair()
                            .filter(Pair::usable)
                            .orElseThrow(() -> Failure.refused(
                                    node.name(),
                                    "The other members have closed plaintext, and there is no server certificate to close it here too.",
                                    "Put its pair into the folder that --certs names.")));
        }
        if (goal.clientCertificates() && !demandsCertificate(node, Side.CLIENT)) {
            change.trust(Side.CLIENT, supplied.authorities());
            change.set(Side.CLIENT.certAuth(), "true");
        }
    }
}
