package io.etcdtls.plan;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Plans the way back to plain HTTP, as a migration in reverse. A member keeps its peer certificates for as long as any
 * peer URL is https, so the last one to leave https is the first to lose them. That makes 2N-1 restarts.
 */
public final class RevertPlanner {
    private static final List<String> FILES =
            List.of("cert-file", "key-file", "trusted-ca-file", "ca-file", "client-cert-file", "client-key-file");

    private final Survey survey;
    private final ScheduleBuilder builder;

    private RevertPlanner(Survey survey) {
        this.survey = survey;
        this.builder = new ScheduleBuilder(survey.intent().orElseThrow());
    }

    public static Schedule plan(Survey survey) {
        return new RevertPlanner(survey).plan();
    }

    private Schedule plan() {
        List<Node> order = ScheduleBuilder.followersFirst(survey.nodes());
        List<Node> secure = order.stream()
                .filter(node -> Stream.concat(
                                node.publicUrls(Side.PEER).stream(), node.settings().listeners(Side.PEER).stream())
                        .anyMatch(Url::secure))
                .toList();
        List<Node> remaining = new ArrayList<>(order);
        for (int i = 0; i < secure.size(); i++) {
            Node node = secure.get(i);
            if (i < secure.size() - 1) {
                openClientPort(plainPeer(node), node)
                        .add("plain peer, open plaintext", 1, Step.Guard.FULL, true, Step.Canary.NONE);
            } else {
                withoutTls(node).add("plain peer, remove TLS", 2, Step.Guard.FULL, true, Step.Canary.NONE);
                remaining.removeIf(other -> other.name().equals(node.name()));
            }
        }
        remaining.forEach(node -> withoutTls(node).add("remove TLS", 3, Step.Guard.FULL, true, Step.Canary.NONE));
        return builder.schedule();
    }

    private ScheduleBuilder.Change plainPeer(Node node) {
        ScheduleBuilder.Change change = builder.change(node);
        change.register(plain(node.member().orElseThrow().peerUrls()));
        toHttp(change, Side.PEER.listen(), Side.PEER.advertise());
        String cluster = change.present().value("initial-cluster");
        return cluster.contains(SourceText.UNKNOWN)
                ? change
                : change.set("initial-cluster", cluster.replace("=https://", "=http://"));
    }

    /** With both schemes for a while, a client that can use either is never without a member. */
    private static ScheduleBuilder.Change openClientPort(ScheduleBuilder.Change change, Node node) {
        List<Url> listeners = change.present().listeners(Side.CLIENT);
        return ClientUrls.canSharePort(node)
                ? change.urls(
                        Side.CLIENT.listen(),
                        Stream.concat(listeners.stream(), plain(listeners).stream())
                                .distinct()
                                .toList())
                : change;
    }

    private ScheduleBuilder.Change withoutTls(Node node) {
        ScheduleBuilder.Change change = plainPeer(node);
        toHttp(change, Side.CLIENT.listen(), Side.CLIENT.advertise(), "listen-client-http-urls", "listen-metrics-urls");
        for (Side side : Side.values()) {
            FILES.forEach(key -> change.set(side.setting(key), ""));
            change.set(side.label() + "-crl-file", "");
            // A config file takes no empty value for a switch.
            Stream.of(side.certAuth(), AutoTls.setting(side))
                    .filter(change.present()::enabled)
                    .forEach(key -> change.set(key, "false"));
        }
        // Only the copies in our own folder, which the run's record keeps for a rollback.
        List<String> used = node.settings().tlsPaths().stream()
                .map(node.deployment()::hostPath)
                .toList();
        node.folder(survey.intent().orElseThrow().tlsFolder()).files().stream()
                .filter(path -> used.contains(path) && node.files().get(path).isFile())
                .forEach(change::remove);
        return change.changesSettings() ? change.dropOurFiles() : change;
    }

    private static void toHttp(ScheduleBuilder.Change change, String... keys) {
        for (String key : keys) {
            change.urls(key, plain(change.present().urls(key)));
        }
    }

    private static List<Url> plain(List<Url> urls) {
        return urls.stream().map(Url::http).distinct().toList();
    }
}
