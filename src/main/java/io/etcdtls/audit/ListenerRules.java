package io.etcdtls.audit;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import java.util.ArrayList;
import java.util.List;

/** Whether etcd can bind every listener, and has what it must advertise. */
final class ListenerRules {
    private static final String HTTP = Settings.HTTP_LISTENERS;
    private static final String METRICS = "listen-metrics-urls";

    private record Listener(String key, Url url) {}

    private ListenerRules() {}

    static void judge(Startup startup) {
        Settings settings = startup.settings();
        List<Listener> bound = new ArrayList<>();
        for (String key : startup.proxy()
                ? List.of(Side.CLIENT.listen())
                : List.of(Side.PEER.listen(), Side.CLIENT.listen(), HTTP, METRICS)) {
            for (Url url : settings.urls(key).stream().filter(Url::network).toList()) {
                Listener next = new Listener(key, url);
                if (startup.has(Feature.LISTENS_ON_ADDRESSES_ONLY)
                        && !url.host().equals("localhost")
                        && (Addresses.literal(url.host()).isEmpty()
                                || url.host().contains("%"))) {
                    startup.refuse(
                            FindingId.URL_INVALID,
                            key,
                            key + " has " + url + ", and a listener takes only an IP address or localhost",
                            "Listen on the address, or on 0.0.0.0. The name belongs in the advertised URL.");
                }
                bound.stream()
                        .filter(earlier -> collide(startup, earlier, next))
                        .findFirst()
                        .ifPresent(earlier -> startup.refuse(
                                FindingId.URL_INVALID,
                                settings.has(key) ? key : earlier.key,
                                url + " in " + key + " needs the port that " + earlier.url + " in " + earlier.key
                                        + " has",
                                "Give one of them another port, or remove it."));
                bound.add(next);
                if (url.secure()
                        && (key.equals(HTTP) || key.equals(METRICS))
                        && !settings.has(Side.CLIENT.certFile())
                        && !settings.enabled("auto-tls")) {
                    startup.refuse(
                            FindingId.CERT_MISSING,
                            key,
                            key + " uses https, and there is no cert-file",
                            "Set cert-file and key-file, or use http.");
                }
            }
        }
        advertised(startup);
    }

    private static boolean collide(Startup startup, Listener one, Listener other) {
        if (one.url.port() != other.url.port() || one.url.port() == 0) {
            return false;
        }
        boolean sameText = one.url.authority().equals(other.url.authority());
        if (sameText && one.key.equals(other.key)) {
            // The client port keeps one socket for each address as it is spelled, and serves both schemes on it.
            boolean shared = one.key.contains("client") && startup.has(Feature.BOTH_SCHEMES_ON_ONE_PORT);
            if (shared
                    || (one.url.equals(other.url)
                            && startup.has(Feature.DROPS_REPEATED_URLS)
                            && !startup.fromFile(one.key))) {
                return false;
            }
        }
        if (startup.settings().enabled("socket-reuse-port")
                || startup.settings().has("socket-options")) {
            return sameText && one.key.equals(Side.CLIENT.listen()) && other.key.equals(HTTP);
        }
        // Go binds 0.0.0.0 and :: for both families.
        return one.url.wildcard() || other.url.wildcard() || address(one.url).equals(address(other.url));
    }

    private static String address(Url url) {
        return url.host().equals("localhost") ? "127.0.0.1" : Addresses.canonical(url.host());
    }

    private static void advertised(Startup startup) {
        Settings settings = startup.settings();
        for (Side side : Side.values()) {
            if (startup.has(Feature.ADVERTISED_URLS_NEED_A_HOST)
                    && settings.urls(side.advertise()).stream()
                            .anyMatch(url -> url.network() && url.host().isEmpty())) {
                startup.refuse(
                        FindingId.URL_INVALID,
                        side.advertise(),
                        side.advertise() + " has a URL with no host",
                        "Put this member's address there. A variable in it may be empty.");
            }
        }
        boolean mayBeProxy = settings.value("proxy").matches("on|readonly")
                || (startup.has(Feature.V2_PROXY)
                        && settings.has("discovery")
                        && !settings.value("discovery-fallback").equals("exit"));
        // A config file falls back on the default.
        if (settings.has(Side.CLIENT.listen())
                && !settings.all().containsKey(Side.CLIENT.advertise())
                && !settings.has("config-file")
                && !mayBeProxy) {
            startup.refuse(
                    Side.CLIENT.listen(),
                    "listen-client-urls is set without advertise-client-urls",
                    "Set advertise-client-urls too.");
        }
    }
}
