package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Whether the settings for a first start agree. Most count only then, so for a member with data they are warnings. */
final class BootstrapRules {
    private static final String CLUSTER = "initial-cluster";
    private static final String DEFAULT = "default=http://localhost:2380";

    private BootstrapRules() {}

    /** @param empty whether the member is known to have no data */
    static void judge(Startup startup, boolean empty) {
        Settings settings = startup.settings();
        List<String> sources = Stream.of("discovery", "discovery-srv", "discovery-endpoints", CLUSTER)
                // In a config file etcd cannot tell the default from none.
                .filter(key -> settings.has(key)
                        && !(startup.fromFile(key) && settings.value(key).equals(DEFAULT)))
                .filter(key -> !settings.value(key).contains(SourceText.UNKNOWN))
                .toList();
        if (sources.size() > 1) {
            startup.refuse(
                    sources.get(0),
                    String.join(" and ", sources) + " are set together",
                    "Keep only one. A member with data needs none of them.");
        }

        discovery(startup);
        boolean known = Stream.of(CLUSTER, "name", Side.PEER.advertise())
                .noneMatch(key -> settings.value(key).contains(SourceText.UNKNOWN));
        // A proxy is not in the list that it is given.
        if (known && !startup.proxy() && sources.stream().allMatch(CLUSTER::equals)) {
            GoValues.refusedBrackets(settings.value(CLUSTER), startup.version())
                    .map(host -> "initial-cluster has " + host + ", whose brackets this release refuses")
                    .or(() -> problem(settings))
                    .ifPresent(problem -> report(startup, problem, empty));
        }
    }

    private static void report(Startup startup, String problem, boolean empty) {
        String consequence = empty
                ? ", so with no data etcd will not start."
                : ". That is harmless while it has its data, but without it etcd will not start.";
        startup.report()
                .errorIf(
                        empty,
                        FindingId.URL_SCHEME,
                        startup.settings().where(CLUSTER, startup.where(Side.PEER.advertise())),
                        problem + consequence,
                        "List every member in initial-cluster as NAME=URL, and this one with its initial-advertise-peer-urls.");
    }

    private static void discovery(Startup startup) {
        Settings settings = startup.settings();
        if (settings.has("discovery-token") != settings.has("discovery-endpoints")) {
            startup.refuse(
                    settings.has("discovery-token") ? "discovery-token" : "discovery-endpoints",
                    "Only one of discovery-token and discovery-endpoints is set",
                    "Set both, or neither.");
        }
        if (startup.has(Feature.REFUSES_EMPTY_DISCOVERY_ENDPOINTS)
                && settings.has("discovery-endpoints")
                && Stream.of(settings.value("discovery-endpoints").split(",", -1))
                        .anyMatch(String::isBlank)) {
            startup.refuse("discovery-endpoints", "discovery-endpoints has an empty entry", "Remove the spare comma.");
        }
        if (settings.has("discovery-proxy")
                && Stream.of("endpoints", "token", "cert", "key", "cacert", "user", "password")
                        .anyMatch(key -> settings.has("discovery-" + key))) {
            startup.refuse(
                    "discovery-proxy",
                    "discovery-proxy, of v2 discovery, is set beside a setting of v3 discovery",
                    "Remove discovery-proxy.");
        }
    }

    private static Optional<String> problem(Settings settings) {
        String cluster = settings.has(CLUSTER) ? settings.value(CLUSTER) : DEFAULT;
        // etcd then makes the list from the name and the advertised URLs.
        if (cluster.equals(DEFAULT) && !settings.name().equals("default")) {
            return Optional.empty();
        }
        List<Url> all = new ArrayList<>();
        List<Url> own = new ArrayList<>();
        for (String entry : cluster.split(",")) {
            String[] parts = entry.split("=", 2);
            try {
                if (!entry.isEmpty()) {
                    Url url = Url.parse(parts.length == 2 ? parts[1] : "");
                    all.add(url);
                    own.addAll(parts[0].equals(settings.name()) ? List.of(url) : List.of());
                }
            } catch (IllegalArgumentException e) {
                return Optional.of("initial-cluster has the malformed entry " + GoValues.shown(entry));
            }
        }
        List<Url> advertised = settings.urls(Side.PEER.advertise());
        if (own.isEmpty()) {
            return Optional.of("initial-cluster does not list this member's name, " + GoValues.shown(settings.name()));
        }
        if (Set.copyOf(all).size() < all.size()) {
            return Optional.of("initial-cluster lists a URL twice");
        }
        // A member that joins takes its URLs from the cluster, and beside 0.0.0.0 the default is the host's own
        // address.
        boolean compared = !settings.value("initial-cluster-state").equals("existing")
                && !advertised.isEmpty()
                && (settings.has(Side.PEER.advertise())
                        || settings.listeners(Side.PEER).stream().noneMatch(Url::wildcard));
        boolean agree = own.size() == Set.copyOf(advertised).size()
                && own.stream().allMatch(url -> advertised.stream().anyMatch(other -> mayEqual(url, other)));
        return compared && !agree
                ? Optional.of("initial-cluster lists this member as " + Url.join(own) + ", and it advertises "
                        + Url.join(advertised))
                : Optional.empty();
    }

    /** etcd resolves names before it compares. */
    private static boolean mayEqual(Url one, Url other) {
        return one.scheme().equals(other.scheme()) && one.wildcard() == other.wildcard() && one.covers(other);
    }
}
