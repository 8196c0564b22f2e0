package io.etcdtls.tls;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.survey.Node;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A member's TLS and metrics settings, by their flag names, and its revocation lists, by content.
 *
 * @param settings only those that are set, with commas between the items of a list
 * @param revoked the ports that have a revocation list with something in it
 */
public record Policy(Map<String, String> settings, Map<Side, RevocationList> revoked) {
    public static final String MIN_VERSION = "tls-min-version";
    public static final String MAX_VERSION = "tls-max-version";
    public static final String SUITES = "cipher-suites";
    public static final String METRICS_URLS = "listen-metrics-urls";

    /** The settings that a plan may name. */
    public static final List<String> KEYS = List.of(
            MIN_VERSION,
            MAX_VERSION,
            SUITES,
            "peer-cert-allowed-cn",
            "peer-cert-allowed-hostname",
            "client-cert-allowed-cn",
            "client-cert-allowed-hostname",
            METRICS_URLS,
            "metrics");

    private static final String TLS_1_2 = "TLS1.2";
    private static final String TLS_1_3 = "TLS1.3";

    public Policy {
        Map<String, String> set = new TreeMap<>(settings);
        set.values().removeIf(String::isEmpty);
        settings = Collections.unmodifiableMap(set);
        Map<Side, RevocationList> lists = new HashMap<>(revoked);
        lists.values().removeIf(RevocationList::isEmpty);
        revoked = Map.copyOf(lists);
    }

    /** What these settings give on this member. One that its release ignores has no effect, and so is left out. */
    public static Policy of(Node node, Settings settings) {
        Optional<Version> release = node.version().filter(known -> known.has(Feature.SUPPORTED));
        return new Policy(
                KEYS.stream()
                        .filter(key ->
                                settings.has(key) && (release.isEmpty() || settings.isReadBy(key, release.get())))
                        .collect(Collectors.toMap(key -> key, settings::value)),
                Map.of());
    }

    public String value(String key) {
        return settings.getOrDefault(key, "");
    }

    public List<String> items(String key) {
        return value(key).isEmpty() ? List.of() : List.of(value(key).split(","));
    }

    /** With these values in place of its own. An empty one removes a setting. */
    public Policy with(Map<String, String> changes) {
        Map<String, String> changed = new TreeMap<>(settings);
        changed.putAll(changes);
        return new Policy(changed, revoked);
    }

    public RevocationList revoked(Side side) {
        return revoked.getOrDefault(side, RevocationList.NONE);
    }

    /** With these certificates revoked beside those that are already. */
    public Policy revoking(Map<Side, RevocationList> more) {
        Map<Side, RevocationList> lists = new HashMap<>(revoked);
        more.forEach((side, list) -> lists.merge(side, list, RevocationList::plus));
        return new Policy(settings, lists);
    }

    /** What has to be set to get from here to the other. */
    public Map<String, String> changesTo(Policy other) {
        Map<String, String> changes = new TreeMap<>();
        Stream.concat(settings.keySet().stream(), other.settings.keySet().stream())
                .filter(key -> !value(key).equals(other.value(key)))
                .forEach(key -> changes.put(key, other.value(key)));
        return changes;
    }

    public List<Url> metricsUrls() {
        return Settings.NONE.with(settings).urls(METRICS_URLS);
    }

    private List<String> versions() {
        return Stream.of(TLS_1_2, TLS_1_3)
                .filter(version -> version.equals(TLS_1_2)
                        ? !value(MIN_VERSION).equals(TLS_1_3)
                        : !value(MAX_VERSION).equals(TLS_1_2))
                .toList();
    }

    /** Whether two members can agree on a version and, below TLS 1.3, on a suite that fits the listener's kind of key. */
    public boolean meets(Policy listener, Port port) {
        List<String> common =
                versions().stream().filter(listener.versions()::contains).toList();
        if (common.isEmpty() || common.contains(TLS_1_3)) {
            return !common.isEmpty();
        }
        Optional<Boolean> rsa =
                port.credentials().pair().flatMap(pair -> pair.key().key()).map(key -> key.isRsa());
        return suites().isEmpty()
                || listener.suites().isEmpty()
                || suites().stream()
                        .filter(listener.suites()::contains)
                        .anyMatch(suite ->
                                rsa.map(kind -> kind == suite.contains("_RSA_")).orElse(true));
    }

    /** Go has two names for each ChaCha20 suite. */
    private List<String> suites() {
        return items(SUITES).stream()
                .map(suite -> suite.replace("POLY1305_SHA256", "POLY1305"))
                .toList();
    }

    /** With the other's versions and suites beside its own. */
    public Policy alsoSpeaking(Policy other) {
        return with(Map.of(
                MIN_VERSION, other.versions().contains(TLS_1_2) ? other.value(MIN_VERSION) : value(MIN_VERSION),
                MAX_VERSION, other.versions().contains(TLS_1_3) ? other.value(MAX_VERSION) : value(MAX_VERSION),
                SUITES,
                        suites().isEmpty() || other.suites().isEmpty()
                                ? ""
                                : Stream.concat(items(SUITES).stream(), other.items(SUITES).stream())
                                        .distinct()
                                        .collect(joining(","))));
    }

    /** Whether a client that shakes hands under this policy may fail to under the other. */
    boolean losesHandshakesTo(Policy other) {
        return !other.versions().containsAll(versions())
                || (versions().contains(TLS_1_2) && narrows(suites(), other.suites()));
    }

    /** The settings that limit a port to certificates with certain names. */
    public static List<String> nameRules(Side side) {
        return List.of(side.label() + "-cert-allowed-cn", side.label() + "-cert-allowed-hostname");
    }

    /** Whether one of those settings lets this certificate in. */
    public boolean allows(String rule, Certificate leaf) {
        return items(rule).isEmpty()
                || items(rule).stream()
                        .anyMatch(name -> rule.endsWith("-cn") ? name.equals(leaf.commonName()) : leaf.isFor(name));
    }

    /** Whether a client whose name this policy allows may be refused under the other. */
    boolean losesNamesTo(Policy other) {
        return nameRules(Side.CLIENT).stream().anyMatch(rule -> narrows(items(rule), other.items(rule)));
    }

    /** An empty list sets no limit. */
    private static boolean narrows(List<String> before, List<String> after) {
        return !after.isEmpty() && (before.isEmpty() || !after.containsAll(before));
    }
}
