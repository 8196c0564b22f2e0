package io.etcdtls.audit;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.KnownSettings;
import io.etcdtls.deployment.Setting;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Policy;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Will the settings that a run changes take effect, and leave the peers and the listeners working? */
final class PolicyCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        if (outlook.wanted().isEmpty()) {
            return;
        }
        Wanted wanted = outlook.wanted().get();
        Map<String, String> changes = outlook.changes(node);
        changes.forEach((key, value) -> effect(node, key, value, report));
        for (Side side : Side.values()) {
            Policy.nameRules(side).stream()
                    .filter(rule -> !changes.getOrDefault(rule, "").isEmpty())
                    .forEach(rule -> names(outlook, node, wanted.to(node), side, rule, report));
        }
        if (!changes.isEmpty() || outlook.joining(node)) {
            peers(outlook, wanted, node, report);
        }
        if (changes.containsKey(Policy.METRICS_URLS)) {
            metrics(outlook, node, wanted.from(node), wanted.to(node), report);
        }
    }

    private static String inPlan(String key) {
        return "settings: " + key;
    }

    private static void effect(Node node, String key, String value, Report report) {
        Setting.Layer layer = node.settings().has("config-file") ? Setting.Layer.CONFIG_FILE : Setting.Layer.FLAG;
        Version release = node.release();
        Optional<String> form = KnownSettings.form(key, layer, release);
        if (!value.isEmpty() && form.isEmpty()) {
            report.error(
                    FindingId.CONFIG_IGNORED,
                    inPlan(key),
                    "etcd " + release.label() + " has no " + key
                            + (layer == Setting.Layer.FLAG ? " as a flag or a variable." : " in a config file."),
                    "Take it out of the plan"
                            + KnownSettings.arrives(key, layer, release)
                                    .map(first -> ", or upgrade to " + first.label())
                                    .orElse("")
                            + ".");
        } else if (value.contains(",") && form.equals(Optional.of("text")) && key.contains("-allowed-")) {
            report.error(
                    FindingId.CERT_ALLOWED_NAME,
                    inPlan(key),
                    "etcd " + release.label() + " reads this list as one name, which no certificate has.",
                    "Give one name that all of the certificates share, or upgrade to 3.5.15.");
        }
    }

    private static void names(Outlook outlook, Node node, MemberTls end, Side side, String rule, Report report) {
        Port port = end.port(side);
        if (!port.servesTls() || port.admits() != Port.Admission.CERTIFIED) {
            report.error(
                    FindingId.CONFIG_IGNORED,
                    inPlan(rule),
                    "The " + side.label() + " port will ask nobody for a certificate, so " + rule
                            + " would keep nobody out.",
                    "Have the plan secure that port with client certificates, or take the setting out.");
        } else if (side == Side.CLIENT && outlook.client().isEmpty()) {
            outlook.credentials(node, side)
                    .pair()
                    .filter(pair -> TlsFileCheck.refuses(end.policy(), rule, pair))
                    .ifPresent(pair -> report.error(
                            FindingId.CERT_ALLOWED_NAME,
                            inPlan(rule),
                            "For want of a client pair, etcdtls dials etcd with the server's own certificate, "
                                    + pair.certificate().where() + ", and " + rule + " would refuse it.",
                            "Allow a name of that certificate too."));
        }
    }

    private static void peers(Outlook outlook, Wanted wanted, Node node, Report report) {
        MemberTls end = wanted.to(node);
        outlook.survey().others(node).stream()
                .filter(other ->
                        end.peer().servesTls() && !wanted.to(other).policy().meets(end.policy(), end.peer()))
                .findFirst()
                .ifPresent(other -> report.with(other.name())
                        .error(
                                FindingId.CIPHER_SUITES,
                                inPlan(Policy.MIN_VERSION + ", " + Policy.MAX_VERSION + ", " + Policy.SUITES),
                                other.name()
                                        + " could not dial this member: they would share no TLS version, or no cipher suite that fits its key.",
                                "Name all three under \"settings\" in the plan, so that every member has the same."));
    }

    private static void metrics(Outlook outlook, Node node, MemberTls from, MemberTls end, Report report) {
        String where = inPlan(Policy.METRICS_URLS);
        List<Url> wanted = end.policy().metricsUrls();
        List<Url> present = from.policy().metricsUrls();
        // A deployment adds a listener for probes that would fail. The plan would then take it away again at each run.
        if (node.runtime().process().isEmpty()
                && !node.deployment().probes().isEmpty()
                && !wanted.containsAll(node.settings().urls(Policy.METRICS_URLS))) {
            report.error(
                    FindingId.PROBE_ADDRESS,
                    where,
                    "Its probes cannot show a certificate, and these URLs leave them no http listener that they can reach.",
                    "Add one to the list, such as http://{address}:2381.");
        }
        List<Url> serving = Stream.concat(end.client().listeners().stream(), end.peer().listeners().stream())
                .toList();
        Set<Integer> own = Stream.of(
                        present, from.client().listeners(), from.peer().listeners())
                .flatMap(List::stream)
                .map(Url::port)
                .collect(Collectors.toSet());
        Stream<String> hosts =
                Stream.concat(serving.stream(), end.registered().stream()).map(Url::host);
        List<String> addresses = Stream.concat(hosts, node.facts().sources().values().stream())
                .map(Addresses::canonical)
                .toList();
        for (Url url : wanted.stream()
                .filter(url -> url.network() && !present.contains(url))
                .toList()) {
            // With socket-reuse-port etcd would start, and callers of one port would reach either service by chance.
            if (serving.stream().anyMatch(other -> other.covers(url) || url.covers(other))
                    || (node.facts().ports().contains(url.port()) && !own.contains(url.port()))) {
                report.error(
                        FindingId.METRICS_LISTENER,
                        where,
                        "Port " + url.port() + " is in use on this host, so it cannot serve " + url + ".",
                        "Choose a port that is free, such as 2381.");
            } else if (!url.wildcard() && !url.loopback() && !addresses.contains(Addresses.canonical(url.host()))) {
                report.error(
                        FindingId.METRICS_LISTENER,
                        where,
                        "Nothing shows that " + url.host()
                                + " is an address of this host, and etcd stops if it cannot listen there.",
                        "Write {address} for each member's own, or 0.0.0.0 for all that it has.");
            }
        }
        List<Url> exposed = outlook.impact(node).exposedMetrics();
        if (!exposed.isEmpty() && end.hasTls()) {
            report.warning(
                    FindingId.METRICS_LISTENER,
                    where,
                    Url.join(exposed) + " will serve /metrics and /health to anyone, without TLS"
                            + (present.stream().anyMatch(Url::secure)
                                    ? ", which the present metrics listener has."
                                    : ".")
                            + " It serves no keys.",
                    "If that is too open, use https or 127.0.0.1.");
        }
    }
}
