package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.plan.Plan;
import io.etcdtls.rollout.Journal;
import io.etcdtls.rollout.Runs;
import io.etcdtls.survey.ClusterHosts;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.Surveyor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connected cluster, and its survey. */
final class Session implements AutoCloseable {
    private final ClusterHosts clusterHosts;
    private @Nullable Survey survey;

    Session(ClusterHosts clusterHosts) {
        this.clusterHosts = clusterHosts;
    }

    static Session of(Plan plan, ConnectionOptions connection, List<CertificateFolder> more) {
        return new Session(connection.connect(
                plan.connection(),
                Stream.concat(more.stream(), Stream.of(plan.certificates().folder()))
                        .toList(),
                plan.members(),
                false));
    }

    ClusterHosts clusterHosts() {
        return clusterHosts;
    }

    Survey survey() {
        if (survey == null) {
            survey = new Surveyor(clusterHosts).survey();
        }
        return survey;
    }

    Survey consider(Optional<Intent> intent) {
        return new Surveyor(clusterHosts).consider(survey(), intent);
    }

    /** One message for a host that cannot be used, since every other finding would only follow from it. */
    void requireEveryHost() {
        clusterHosts.problems().stream().findFirst().ifPresent(problem -> {
            throw problem;
        });
    }

    void requireCluster(Plan plan) {
        clusterHosts.clusterIds().stream()
                .filter(id -> !id.equals(plan.clusterId()))
                .findFirst()
                .ifPresent(id -> {
                    throw Failure.refused(
                            plan.file().toString(),
                            "This plan is for cluster " + plan.clusterId() + ", but its hosts run cluster " + id + ".",
                            "Write a plan for this cluster with etcdtls plan.");
                });
    }

    Runs runs(Plan plan) {
        return new Runs(new Journal(plan.journal()), clusterHosts, plan.stateFolder());
    }

    /** What the plan asks for, with the certificates that it names. Those that are still to be issued are left out. */
    Intent intent(Intent.Kind kind, Plan plan, Plan.Certificates certificates, boolean allowDowntime) {
        CertificateFolder folder = certificates.folder();
        Map<String, Map<Side, Credentials>> supplied = new HashMap<>();
        for (Node node : survey().readable()) {
            if (!certificates.issue() || Files.exists(folder.path("cert", node.name()))) {
                Function<Side, Credentials> read = side -> certificates.onHosts()
                        ? new Surveyor(clusterHosts).onHost(folder, node, side)
                        : folder.credentials(node.name(), side);
                supplied.put(
                        node.name(), Map.of(Side.PEER, read.apply(Side.PEER), Side.CLIENT, read.apply(Side.CLIENT)));
            }
        }
        // Without a client pair the tool borrows a member's own, so a folder need not have one.
        Optional<Pair> client = Optional.of(folder.client())
                .filter(pair -> pair.certificate().present()
                        || pair.key().present()
                        || folder.paths().containsKey("client-cert"));
        return new Intent(
                kind,
                plan.goal(),
                supplied,
                client,
                certificates.onHosts(),
                plan.tlsFolder(),
                plan.canary(),
                allowDowntime || plan.allowDowntime());
    }

    /** Issues what the folder lacks, with names from the live cluster. */
    List<Path> issue(CertificateFolder folder, Optional<Path> profiles) {
        FolderIssuer issuer = new FolderIssuer(folder, new Issuer(profiles, Instant.now()));
        issuer.issueMembers(survey().readable().stream().map(survey()::names).toList());
        return issuer.written();
    }

    @Override
    public void close() {
        clusterHosts.close();
    }
}
