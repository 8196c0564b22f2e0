package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.EngineCheck;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.Node;
import java.util.Map;
import java.util.stream.Stream;

/** Will the health checks pass? A failing probe of the kubelet's has etcd killed every few minutes. */
final class ProbeCheck implements Check.PerNode {
    private static final String REMEDY = "point the probe at an http address in listen-metrics-urls.";

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        // A copy of a host does not tell what the kubelet puts in for a pod's address.
        if (Stream.of(Side.CLIENT.listen(), "listen-metrics-urls")
                .anyMatch(key -> node.settings().value(key).contains(SourceText.UNKNOWN))) {
            return;
        }
        node.deployment().engineCheck().ifPresent(check -> ofEngine(outlook, node, check, report));
        for (HealthProbe probe : node.deployment().probes()) {
            switch (probe.outcome(node.settings(), node.release())) {
                case PASSES -> {}
                case NO_LISTENER ->
                    report.error(
                            FindingId.PROBE_ADDRESS,
                            probe.where(),
                            "The " + probe.name() + " asks " + probe.url()
                                    + ", where etcd does not listen, so the kubelet will keep restarting it.",
                            "Use one of " + Url.join(node.settings().listeners(Side.CLIENT)) + ". Or " + REMEDY);
                case NEEDS_PLAINTEXT ->
                    report.warning(
                            FindingId.PROBE_ADDRESS,
                            probe.where(),
                            "The " + probe.name()
                                    + " uses plaintext on the client port, and will fail once that closes.",
                            "A run that closes it moves the probe too. If you close it by hand, " + REMEDY);
                case NO_CERTIFICATE ->
                    report.error(
                            FindingId.PROBE_ADDRESS,
                            probe.where(),
                            "The " + probe.name() + " shows no certificate to a port that demands one.",
                            "The kubelet has none, so " + REMEDY);
            }
        }
    }

    /** No run moves this one, so it is judged against the client port as the run would leave it. */
    private static void ofEngine(Outlook outlook, Node node, EngineCheck check, Report report) {
        Settings end = outlook.wanted().isEmpty()
                ? node.settings()
                : node.settings()
                        .with(Map.of(
                                Side.CLIENT.listen(),
                                        Url.join(outlook.end(node, Side.CLIENT).listen()),
                                Side.CLIENT.certAuth(), String.valueOf(outlook.demandsCertificate(node))));
        for (HealthProbe probe : check.targets()) {
            HealthProbe.Outcome outcome = probe.outcome(end, node.release());
            String problem = switch (outcome) {
                case PASSES -> "";
                case NO_LISTENER ->
                    "asks " + probe.url() + ", and the client port is left with "
                            + Url.join(end.listeners(Side.CLIENT));
                case NEEDS_PLAINTEXT -> "uses plaintext on the client port, and will fail once that closes";
                case NO_CERTIFICATE -> "shows no certificate to a port that demands one";
            };
            if (!problem.isEmpty()) {
                report.errorIf(
                        !outcome.passes() && !check.consequence().isEmpty(),
                        FindingId.PROBE_ADDRESS,
                        probe.where(),
                        ("The " + probe.name() + " " + problem + ". " + check.consequence()).strip(),
                        "Give it https, the CA and a client pair. Or " + REMEDY);
            }
        }
    }
}
