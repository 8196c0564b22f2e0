package io.etcdtls.plan;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Url;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the client port listens on and advertises, for each way of treating plaintext.
 *
 * @param reopens whether plaintext that is closed may be opened again
 */
record ClientUrls(Goal goal, boolean sharesPort, boolean reopens) {
    /** Both schemes, so that applications move at their own pace. etcd 2 needs a port for each. */
    List<Url> both(List<Url> listeners) {
        if (!sharesPort && (listeners.stream().anyMatch(Url::secure) || goal.plaintext() == Goal.Plaintext.CLOSE)) {
            return listeners;
        }
        // The loopback listener that an earlier run left needs no twin, or a second run would have work to do.
        if (goal.plaintext() == Goal.Plaintext.LOOPBACK
                && listeners.stream().anyMatch(Url::secure)
                && listeners.stream().filter(Url::plain).allMatch(Url::loopback)) {
            return listeners;
        }
        List<Url> twins = listeners.stream()
                .filter(url -> !(url.loopback() && keepsOwnPort(url, listeners)))
                .map(this::twin)
                .toList();
        return Stream.concat(listeners.stream(), twins.stream().filter(url -> !shadowed(url, twins)))
                .distinct()
                .toList();
    }

    /** On etcd 2 all twins share the spare port, and no address can be bound there beside a wildcard. */
    private static boolean shadowed(Url twin, List<Url> twins) {
        return twins.stream()
                .filter(other -> other.wildcard() && other.port() == twin.port())
                .findFirst()
                .filter(wildcard -> !wildcard.equals(twin))
                .isPresent();
    }

    List<Url> listeners(List<Url> listeners) {
        return switch (goal.plaintext()) {
            case KEEP -> reopened(both(listeners));
            case CLOSE -> listeners.stream().map(Url::https).distinct().toList();
            case LOOPBACK -> loopback(listeners.stream().anyMatch(Url::plain) ? both(listeners) : reopened(listeners));
        };
    }

    private List<Url> reopened(List<Url> listeners) {
        return reopens && sharesPort
                ? Stream.concat(listeners.stream(), listeners.stream().map(Url::http))
                        .distinct()
                        .toList()
                : listeners;
    }

    /** Patroni and auto-syncing clients follow these, so keeping plaintext leaves them alone. */
    List<Url> advertised(List<Url> advertised) {
        return switch (goal.plaintext()) {
            case KEEP ->
                goal.advertiseHttps()
                        ? advertised.stream().map(this::twin).distinct().toList()
                        : advertised;
            case LOOPBACK -> advertised.stream().map(this::twin).distinct().toList();
            case CLOSE -> advertised.stream().map(Url::https).distinct().toList();
        };
    }

    private List<Url> loopback(List<Url> both) {
        List<Url> kept = new ArrayList<>(
                both.stream().filter(url -> !url.plain() || url.loopback()).toList());
        if (kept.stream().noneMatch(Url::plain)) {
            both.stream().filter(Url::plain).findFirst().ifPresent(first -> {
                // A wildcard listener owns its port on loopback too.
                boolean taken = kept.stream()
                        .anyMatch(url -> url.port() == first.port()
                                && (url.wildcard() || url.host().equals("localhost")));
                kept.add(new Url("http", "127.0.0.1", taken ? goal.sparePort() : first.port()));
            });
        }
        return kept;
    }

    /** The plaintext port that an earlier run left beside a wildcard needs no TLS twin. */
    private boolean keepsOwnPort(Url url, List<Url> listeners) {
        return url.port() == goal.sparePort() && listeners.stream().anyMatch(Url::secure);
    }

    private Url twin(Url url) {
        return sharesPort || !url.plain() ? url.https() : url.https().withPort(goal.sparePort());
    }
}
