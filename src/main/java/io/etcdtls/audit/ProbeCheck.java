package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.survey.Node;
import java.util.stream.Stream;

/** Will the kubelet's probes pass? One that fails has etcd killed every few minutes. */
final class ProbeCheck implements Check.PerNode {
    private static final String REMEDY = "point the probe at an http address in listen-metrics-urls.";

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        // A copy of a host does not tell what the kubelet puts in for a pod's address.
        if (Stream.of(Side.CLIENT.listen(), "listen-metrics-urls")
                .anyMatch(key -> node.settings().value(key).contains(SourceText.UNKNOWN))) {
            return;
        }
        for (HealthProbe probe : node.deployment().probes()) {
            switch (probe.outcome(node.settings(), node.version().orElse(Node.ASSUMED))) {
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
}
