package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Caller;
import java.util.List;

/** What still lets a stranger in? */
final class PlaintextCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        Settings settings = node.settings();
        for (Side side : node.proxy() ? List.of(Side.CLIENT) : List.of(Side.values())) {
            List<Url> plain =
                    settings.allListeners(side).stream().filter(Url::plain).toList();
            boolean secure = node.servesTls(side);
            boolean demands = node.demandsCertificate(side);
            if (!plain.isEmpty()) {
                report.warning(
                        FindingId.PLAINTEXT_OPEN,
                        node.where(side.listen()),
                        "The " + side.label() + " port takes plaintext on " + Url.join(plain) + "."
                                + (demands ? " That bypasses the certificate check." : ""),
                        side == Side.PEER || !secure
                                ? "Run etcdtls migrate."
                                : "Once clients have moved, set \"plaintext: close\" in the plan, and run etcdtls migrate.");
            }
            if (secure && !demands) {
                report.warning(
                        FindingId.CLIENT_AUTH,
                        node.where(side.certAuth()),
                        "The " + side.label() + " port encrypts, but asks nobody for a certificate.",
                        "Set " + side.caFile() + " and " + side.certAuth() + ".");
            } else if (secure && !settings.enabled(side.certAuth())) {
                report.info(
                        FindingId.CLIENT_AUTH,
                        node.where(settings.caKey(side)),
                        side.certAuth()
                                + " is off, but on this release a CA file alone makes etcd demand certificates.",
                        "Set it to true, so that the files say what happens.");
            } else if (secure && !settings.has(settings.caKey(side))) {
                report.warning(
                        FindingId.CLIENT_AUTH,
                        node.where(side.certAuth()),
                        "Certificates are demanded with no CA file, so any that the host's own store trusts gets in.",
                        "Set " + side.caFile() + ".");
            }
        }

        List<Url> metrics = outlook.policy(node).metricsUrls();
        if (metrics.stream().anyMatch(Url::secure)) {
            report.warning(
                    FindingId.METRICS_LISTENER,
                    node.where("listen-metrics-urls"),
                    "An https metrics listener takes the client port's TLS settings, so scrapers need a client certificate.",
                    "Give them one, or put an http URL in listen-metrics-urls under \"settings\" in the plan.");
        } else if (metrics.isEmpty() && outlook.impact(node).loses(Caller.Kind.PLAINTEXT)) {
            report.info(
                    FindingId.METRICS_LISTENER,
                    node.where(Side.CLIENT.listen()),
                    "/metrics and /health are served on the client port only, and close to plaintext with it.",
                    "Give scrapers a certificate, or set listen-metrics-urls under \"settings\" in the plan.");
        }
    }
}
