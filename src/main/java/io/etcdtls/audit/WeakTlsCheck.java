package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.KnownSettings;
import io.etcdtls.deployment.Setting;
import io.etcdtls.pki.Key;
import io.etcdtls.survey.ListeningPort;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.PortPolicy;
import java.util.List;
import java.util.stream.Collectors;

/** Does a member offer a suite or a version that a security scan would report? */
final class WeakTlsCheck implements Check.PerNode {
    private static final String SUITES = "cipher-suites";

    private record Flaw(String pattern, String name) {}

    private static final List<Flaw> FLAWS = List.of(
            new Flaw(".*_RC4_.*", "RC4"),
            new Flaw(".*_3DES_.*", "3DES"),
            new Flaw(".*_CBC_SHA256", "CBC with SHA-256"),
            new Flaw("TLS_RSA_.*", "no forward secrecy"));

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        List<Side> sides = ListeningPort.of(node.settings()).stream()
                .filter(ListeningPort::servesTls)
                .map(port -> port.kind().side)
                .distinct()
                .toList();
        if (sides.isEmpty()) {
            return;
        }
        // Both sides share the versions and the suites.
        PortPolicy policy = PortPolicy.of(node, ListeningPort.Kind.CLIENT);
        if (node.has(Feature.ACCEPTS_TLS_1_0)) {
            report.warning(
                    FindingId.WEAK_TLS,
                    node.where("tls-min-version"),
                    "This release accepts TLS 1.0 and 1.1, and has no setting against that.",
                    "Upgrade etcd. From 3.0 it demands TLS 1.2.");
        }
        if (policy.minVersion().equals("TLS1.3")) {
            return;
        }
        List<String> broken = policy.suites().stream()
                .filter(suite -> !flaws(suite).isEmpty())
                .map(suite -> suite + " (" + flaws(suite) + ")")
                .toList();
        if (!broken.isEmpty()) {
            report.warning(
                    FindingId.WEAK_TLS,
                    node.where(SUITES),
                    "cipher-suites allows broken suites: " + String.join(", ", broken) + ".",
                    remedy(node));
        }
        // Each of Go's default suites with 3DES, or without forward secrecy, needs an RSA key.
        boolean rsa = sides.stream()
                .flatMap(side -> outlook.credentials(node, side).pair().stream())
                .flatMap(pair -> pair.key().key().stream())
                .anyMatch(Key::isRsa);
        if (policy.suites().isEmpty() && rsa && node.isKnownToHave(Feature.OFFERS_3DES_BY_DEFAULT)) {
            report.warning(
                    FindingId.WEAK_TLS,
                    node.where(SUITES),
                    "With an RSA key and no cipher-suites, this release offers Go's default suites, which include 3DES.",
                    remedy(node));
        }
    }

    private static String flaws(String suite) {
        return FLAWS.stream()
                .filter(flaw -> suite.matches(flaw.pattern()))
                .map(Flaw::name)
                .collect(Collectors.joining(", "));
    }

    private static String remedy(Node node) {
        Version release = node.release().latest();
        if (KnownSettings.form(SUITES, Setting.Layer.VARIABLE, release).isEmpty()) {
            return "This release cannot choose its suites. Upgrade etcd, or give the member an ECDSA key.";
        }
        return "Put \"settings: {cipher-suites: [TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]}\""
                + " into the plan, and run etcdtls migrate."
                + (release.has(Feature.TLS_VERSION_SETTINGS) && !node.reads(SUITES)
                        ? " If every client speaks TLS 1.3, \"settings: {tls-min-version: TLS1.3}\" does it too."
                        : "");
    }
}
