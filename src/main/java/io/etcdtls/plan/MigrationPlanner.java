package io.etcdtls.plan;

import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Plans the move to TLS. First every member learns to dial TLS (the trust pass); only then may a peer URL become
 * https (the peer pass). The last member of the first pass opens the second, which makes 2N-1 restarts.
 */
public final class MigrationPlanner {
    private final Survey survey;
    private final Intent intent;
    private final ScheduleBuilder builder;

    private MigrationPlanner(Survey survey) {
        this.survey = survey;
        this.intent = survey.intent().orElseThrow();
        this.builder = new ScheduleBuilder(intent);
    }

    public static Schedule plan(Survey survey) {
        return new MigrationPlanner(survey).plan();
    }

    /**
     * Gives a host that has yet to join what a migration would have. Its etcd does not run, so there is nothing to gate.
     *
     * @param member one that shows what the cluster trusts, which during a change of CA is more than the plan names
     */
    public static Schedule enroll(Survey survey, Node joiner, Node member) {
        MigrationPlanner planner = new MigrationPlanner(survey);
        ScheduleBuilder.Change change = planner.secured(joiner);
        for (Side side : Side.values()) {
            List<Certificate> trusted = member.runtime().credentials(side).authorities();
            if (!RotationPlanner.without(
                            trusted, survey.credentials(joiner, side).authorities())
                    .isEmpty()) {
                change.trust(side, trusted);
            }
        }
        Stream<String> listed = survey.membership().orElseThrow().members().stream()
                .filter(Member::started)
                .flatMap(other -> other.peerUrls().stream().map(url -> other.name() + "=" + url));
        Stream<String> own = peerUrls(survey, joiner).stream().map(url -> joiner.name() + "=" + url);
        change.set("initial-cluster", Stream.concat(listed, own).collect(Collectors.joining(",")))
                .set("initial-cluster-state", "existing")
                .add("enroll", 1, Step.Guard.NONE, false, Step.Canary.NONE);
        return planner.builder.schedule();
    }

    /** The peer URLs that a host has once the intended work is done. */
    public static List<Url> peerUrls(Survey survey, Node node) {
        List<Url> urls =
                node.member().map(Member::peerUrls).orElse(node.settings().urls(Side.PEER.advertise()));
        return survey.toSecure(node, Side.PEER)
                ? urls.stream().map(Url::https).distinct().toList()
                : urls;
    }

    private Schedule plan() {
        List<Node> order = ScheduleBuilder.followersFirst(survey.nodes());
        AutoTlsPeers autoTls = new AutoTlsPeers(survey, builder, order);
        autoTls.lend();
        boolean peerPass =
                order.stream().anyMatch(node -> survey.toSecure(node, Side.PEER) && survey.lacksTls(node, Side.PEER));
        List<Node> untrusting = order.stream()
                .filter(node -> peerPass
                        && !secure(builder.change(node), node, Side.PEER).empty())
                .toList();
        List<Node> remaining = new ArrayList<>(order);
        for (int i = 0; i < untrusting.size(); i++) {
            Node node = untrusting.get(i);
            if (i < untrusting.size() - 1) {
                trust(node).add("trust", 1, Step.Guard.FULL, true, canary(node, false));
            } else {
                finish(node, "trust and peer", 2);
                remaining.removeIf(other -> other.name().equals(node.name()));
            }
        }
        remaining.forEach(node -> finish(node, survey.toSecure(node, Side.PEER) ? "peer" : "client", 3));
        autoTls.putBack();
        return builder.schedule();
    }

    /** Clients of a self-made certificate have never had to verify it, nor to show one of their own. */
    private Step.Canary canary(Node node, boolean closesPlaintext) {
        if (survey.leavesAutoTls(node, Side.CLIENT)
                && AutoTls.applies(builder.change(node).present(), Side.CLIENT)) {
            return Step.Canary.ANY;
        }
        return closesPlaintext ? Step.Canary.PLAINTEXT : Step.Canary.NONE;
    }

    private ScheduleBuilder.Change trust(Node node) {
        ScheduleBuilder.Change change = builder.change(node);
        Arrays.stream(Side.values()).filter(intent.goal()::secures).forEach(side -> secure(change, node, side));
        return intent.goal().secures(Side.CLIENT)
                ? change.urls(
                        Side.CLIENT.listen(),
                        clientUrls(node).both(change.present().listeners(Side.CLIENT)))
                : change;
    }

    private ScheduleBuilder.Change secure(ScheduleBuilder.Change change, Node node, Side side) {
        Credentials present = node.runtime().credentials(side);
        Credentials wanted = survey.credentials(node, side);
        if (!wanted.pair().equals(present.pair())) {
            change.install(side, wanted.pair().orElseThrow());
        }
        boolean selfMade = AutoTls.applies(node.settings(), side);
        if (selfMade) {
            change.set(AutoTls.setting(side), "false");
        }
        if (side == Side.CLIENT && !intent.goal().clientCertificates()) {
            // From 3.4 a CA file alone demands certificates. One that is in use stays unless the goal was loosened.
            return survey.inUse(node, side) && !selfMade && !intent.loosens()
                    ? change
                    : change.set(side.caFile(), "")
                            .set(
                                    side.certAuth(),
                                    change.present().enabled(side.certAuth())
                                            ? "false"
                                            : change.present().value(side.certAuth()));
        }
        if (!wanted.trust().equals(present.trust()) && intent.onHosts()) {
            change.set(side.caFile(), wanted.trust().orElseThrow().where());
        } else if (!wanted.trust().equals(present.trust())) {
            change.trust(side, wanted.authorities());
        }
        boolean demanded = change.present().enabled(side.certAuth())
                || (survey.inUse(node, side)
                        && change.present()
                                .demandsCertificate(side, node.version().orElse(Node.ASSUMED)));
        return demanded ? change : change.set(side.certAuth(), "true");
    }

    private void finish(Node node, String title, int stage) {
        List<Url> before = builder.change(node).present().listeners(Side.CLIENT);
        List<Url> after = intent.goal().secures(Side.CLIENT) ? clientUrls(node).listeners(before) : before;
        boolean closes = before.stream().anyMatch(url -> url.plain() && !after.contains(url));
        boolean opens = after.stream().anyMatch(url -> url.plain() && !before.contains(url));
        secured(node)
                .add(
                        title + (closes ? ", close plaintext" : opens ? ", open plaintext" : ""),
                        stage,
                        Step.Guard.FULL,
                        true,
                        canary(node, closes));
    }

    private ScheduleBuilder.Change secured(Node node) {
        ScheduleBuilder.Change change = trust(node);
        Settings present = change.present();
        if (survey.toSecure(node, Side.PEER)) {
            List<Url> registered = peerUrls(survey, node);
            node.member().ifPresent(listed -> change.register(registered));
            change.urls(Side.PEER.advertise(), registered)
                    .urls(
                            Side.PEER.listen(),
                            present.listeners(Side.PEER).stream()
                                    .map(Url::https)
                                    .toList());
            // Unused once a member has data, but whoever rebuilds a member from these settings needs it right.
            if (present.has("initial-cluster")
                    && !present.value("initial-cluster").contains(SourceText.UNKNOWN)) {
                change.set("initial-cluster", present.value("initial-cluster").replace("=http://", "=https://"));
            }
        }

        if (intent.goal().secures(Side.CLIENT)) {
            List<Url> before = present.listeners(Side.CLIENT);
            List<Url> after = clientUrls(node).listeners(before);
            change.set(
                    Side.CLIENT.listen(),
                    Url.same(before, after) ? present.value(Side.CLIENT.listen()) : Url.join(after));
            change.urls(Settings.HTTP_LISTENERS, clientUrls(node).httpListeners(present.urls(Settings.HTTP_LISTENERS)));
            List<Url> advertised = present.has(Side.CLIENT.advertise())
                            && !present.urls(Side.CLIENT.advertise()).isEmpty()
                    ? present.urls(Side.CLIENT.advertise())
                    : node.member().map(Member::clientUrls).orElse(present.urls(Side.CLIENT.advertise()));
            // etcd will not start with listen-client-urls and no advertise-client-urls.
            if (!Url.same(advertised, clientUrls(node).advertised(advertised, after))
                    || (!present.has(Side.CLIENT.advertise()) && !Url.same(before, after))) {
                change.set(Side.CLIENT.advertise(), Url.join(clientUrls(node).advertised(advertised, after)));
            }
        }
        return change;
    }

    private ClientUrls clientUrls(Node node) {
        return ClientUrls.of(survey, node, intent.goal(), intent.loosens());
    }
}
