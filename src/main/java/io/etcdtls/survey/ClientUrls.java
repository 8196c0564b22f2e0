package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a member's client port listens on and advertises, for each way of treating plaintext.
 *
 * @param sharesPort whether one port may serve both schemes
 * @param sparePort where the second scheme goes otherwise
 * @param reopens whether a closed port may be opened again, as far as the goal says
 */
public record ClientUrls(Goal goal, boolean sharesPort, int sparePort, boolean reopens) {
    public static ClientUrls of(Survey survey, Node node, Goal goal, boolean reopens) {
        return new ClientUrls(goal, canSharePort(node), sparePort(survey, node, goal.sparePort()), reopens);
    }

    /** Members that run on one machine cannot all bind the plan's spare port, so they take the ones after it. */
    public static int sparePort(Survey survey, Node node, int planned) {
        long before = survey.nodes().stream()
                .filter(other -> other.name().compareTo(node.name()) < 0 && sameNetwork(node, other))
                .count();
        return planned + (int) before;
    }

    private static boolean sameNetwork(Node one, Node other) {
        return one.location().host().equals(other.location().host()) && !one.ownNetwork() && !other.ownNetwork();
    }

    /**
     * A release that races on a shared port can lose plaintext gRPC at any start, long after our run. So it gets a second
     * port, unless its clients depend on a shared one already.
     */
    public static boolean canSharePort(Node node) {
        return node.has(Feature.BOTH_SCHEMES_ON_ONE_PORT)
                && !node.settings().has(Settings.HTTP_LISTENERS)
                && (!races(node) || sharesPort(node.settings().listeners(Side.CLIENT)));
    }

    public static boolean races(Node node) {
        return node.version()
                .filter(known -> known.has(Feature.RACES_ON_A_SHARED_PORT))
                .isPresent();
    }

    public static boolean sharesPort(List<Url> listeners) {
        return listeners.stream().anyMatch(url -> url.plain() && listeners.contains(url.https()));
    }

    /** Both schemes, so that applications move at their own pace. A listener that exists is never moved. */
    private List<Url> both(List<Url> listeners) {

        return withTwins(
                listeners,
                listeners.stream()
                        .filter(url -> url.plain() && !hasTls(url, listeners))
                        .map(Url::https));
    }

    /** Plaintext on loopback is for local tools, so TLS on any listener will do beside it. */
    private static boolean hasTls(Url plain, List<Url> listeners) {
        return listeners.stream()
                .filter(Url::secure)
                .anyMatch(secure -> plain.loopback() || secure.covers(plain.withPort(secure.port())));
    }

    private List<Url> withTwins(List<Url> listeners, Stream<Url> otherScheme) {
        List<Url> twins = otherScheme
                .map(url -> sharesPort ? url : url.withPort(sparePort))
                .toList();
        return Stream.concat(listeners.stream(), twins.stream().filter(url -> !shadowed(url, twins)))
                .distinct()
                .toList();
    }

    /** The listeners that are added for the second scheme all share the spare port, and no address can be bound there beside a wildcard. */
    private static boolean shadowed(Url twin, List<Url> twins) {
        return twins.stream()
                .filter(other -> other.wildcard() && other.port() == twin.port())
                .findFirst()
                .filter(wildcard -> !wildcard.equals(twin))
                .isPresent();
    }

    public List<Url> listeners(List<Url> listeners) {
        return switch (goal.plaintext()) {
            case KEEP -> both(listeners);
            case OPEN -> Exposure.of(listeners) == Exposure.OPEN ? both(listeners) : opened(listeners);
            case CLOSE -> closed(listeners);
            case LOOPBACK -> loopback(both(listeners), listeners);
        };
    }

    /** A loopback listener that an earlier run put on the spare port gives way to the new ones. */
    private List<Url> opened(List<Url> listeners) {
        return withTwins(
                listeners.stream()
                        .filter(url -> sharesPort || !url.plain() || url.port() != sparePort)
                        .toList(),
                listeners.stream()
                        .filter(url -> url.secure() && (sharesPort || !listeners.contains(url.http())))
                        .map(Url::http));
    }

    /** Clients that moved to TLS on the spare port keep it. */
    private static List<Url> closed(List<Url> listeners) {
        return listeners.stream().map(Url::https).distinct().toList();
    }

    private List<Url> loopback(List<Url> both, List<Url> present) {
        List<Url> kept = new ArrayList<>(
                both.stream().filter(url -> !url.plain() || url.loopback()).toList());
        if (kept.stream().noneMatch(Url::plain) && (reopens || present.stream().anyMatch(Url::plain))) {
            both.stream()
                    .filter(Url::network)
                    .min(Comparator.comparing(Url::secure))
                    .ifPresent(first -> {
                        Url local = new Url("http", "127.0.0.1", first.port());
                        // A wildcard listener owns its port on loopback too.
                        boolean taken = kept.stream()
                                .anyMatch(url -> url.covers(local) && !(sharesPort && url.equals(local.https())));
                        kept.add(taken ? local.withPort(sparePort) : local);
                    });
        }
        return kept;
    }

    /**
     * Patroni and auto-syncing clients follow these, so they change only when plaintext closes or the plan asks.
     *
     * @param listeners as they will be
     */
    public List<Url> advertised(List<Url> advertised, List<Url> listeners) {
        if (!goal.closesPlaintext() && !goal.advertiseHttps()) {
            return advertised;
        }
        List<Url> secure = listeners.stream().filter(Url::secure).toList();
        boolean apart = !sharesPort(listeners) && secure.stream().allMatch(url -> url.port() == sparePort);
        return advertised.stream()
                .map(url -> apart && url.plain() ? url.https().withPort(sparePort) : url.https())
                .distinct()
                .toList();
    }

    /** The listeners for HTTP alone take one scheme each, and close with the others. */
    public List<Url> httpListeners(List<Url> listeners) {
        return listeners.stream()
                .map(url -> goal.closesPlaintext() && !(goal.plaintext() == Goal.Plaintext.LOOPBACK && url.loopback())
                        ? url.https()
                        : url)
                .toList();
    }
}
