package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.survey.Exposure;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Port;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The ways past a member's revocation list. They refuse a revocation, and are warnings once there is one. */
public final class RevocationGaps {
    private RevocationGaps() {}

    public static List<Finding> of(Node node, Port client, Finding.Severity severity) {
        List<Finding> findings = new ArrayList<>();
        Report report = new Report(node.name(), findings::add);
        String listen = node.where(Side.CLIENT.listen());
        Exposure exposure = Exposure.of(
                Stream.concat(client.listen().stream(), client.http().stream()).toList());
        if (exposure != Exposure.CLOSED) {
            report.add(
                    FindingId.CERT_REVOKED,
                    exposure == Exposure.OPEN ? severity : Finding.Severity.WARNING,
                    listen,
                    exposure == Exposure.OPEN
                            ? "Plaintext is open, so a revoked client gets in over http with no certificate at all."
                            : "A revoked client that runs on this host still gets in, through plaintext on loopback.",
                    "Set \"plaintext: close\" in the plan, and run etcdtls migrate.");
        }
        if (client.servesTls() && client.admits() != Port.Admission.CERTIFIED) {
            report.add(
                    FindingId.CERT_REVOKED,
                    severity,
                    node.where(Side.CLIENT.certAuth()),
                    "The client port demands no certificate, so a revoked client gets in by showing none.",
                    "Set \"client-certificates: true\" in the plan, and run etcdtls migrate.");
        }
        if (!node.has(Feature.REVOCATION_LISTS)) {
            report.add(
                    FindingId.CERT_REVOKED,
                    severity,
                    node.location().host(),
                    "etcd has no revocation lists before 3.3.",
                    "Upgrade it. Or replace the CA without this client's pair in the folder, as docs/leaked-key.md says.");
        } else if (!client.http().isEmpty() && !node.has(Feature.REVOKES_ON_A_SPLIT_PORT)) {
            report.add(
                    FindingId.CERT_REVOKED,
                    severity,
                    node.where(Settings.HTTP_LISTENERS),
                    "Beside " + Settings.HTTP_LISTENERS + ", this release lets a revoked client in on the gRPC port.",
                    "Upgrade to etcd 3.5.32, 3.6.13 or later, or remove that setting.");
        }
        return findings;
    }
}
