package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.ClientProgram;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.FolderFiles;
import io.etcdtls.host.HostFiles;
import io.etcdtls.pki.GoRelease;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Surveys copies of hosts' files. Nothing here uses the network, or runs anything from a copy. */
public final class OfflineSurvey {
    private OfflineSurvey() {}

    public static Survey of(List<Path> roots, Optional<Version> version) {
        Instant now = Instant.now();
        for (Path root : roots) {
            if (!Files.isDirectory(root)) {
                throw Failure.invalid(
                        root.toString(),
                        "This is not a folder.",
                        "Give --root a copy of one host's files, with etc/ inside.");
            }
        }
        List<Node> nodes = roots.stream().distinct().toList().parallelStream()
                .flatMap(root -> members(root, version, now).stream())
                .map(OfflineSurvey::proved)
                .toList();
        return new Survey(
                false, nodes, Optional.empty(), List.of(), List.of(), Patroni.NONE, Optional.empty(), Optional.empty());
    }

    /** Keys and signatures are the audit's slowest part. Their verdicts are kept, so they are worked out here on every core. */
    private static Node proved(Node node) {
        node.runtime().credentials().values().forEach(own -> node.issuer(own.judgeable()));
        return node;
    }

    private static List<Node> members(Path root, Optional<Version> version, Instant now) {
        List<Node> nodes = new ArrayList<>();
        // Each kind of deployment reads the same units, and a copy does not change.
        Map<String, HostFile> read = new ConcurrentHashMap<>();
        HostFiles folder = new FolderFiles(root);
        HostFiles files = path -> read.computeIfAbsent(path, folder::get);
        List<Deployment> deployments = Deployments.find(files);
        List<ClientProgram> clients = Deployments.clients(files, name -> true);
        for (Deployment deployment :
                deployments.isEmpty() ? List.of(Deployments.unknown(StartedBy.UNKNOWN)) : deployments) {
            MemberRuntime runtime = MemberRuntime.of(Optional.empty(), deployment, files);
            boolean named = deployment.command().isPresent()
                    && !deployment.settings().name().contains(SourceText.UNKNOWN);
            MemberLocation location = MemberLocation.on(root.toString(), deployment.startedBy())
                    .found(named ? deployment.settings().name() : "", deployment.startedBy());
            nodes.add(new Node(
                            location,
                            Optional.empty(),
                            Optional.empty(),
                            FileSnapshot.EMPTY,
                            deployment,
                            runtime,
                            version.or(deployment::version),
                            Health.down("it is a copy"),
                            HostFacts.ofCopy(
                                    now,
                                    deployment.user(),
                                    CopyPermissions.unreadable(files, deployment),
                                    GoRelease.NEWEST.in(version.or(deployment::version)),
                                    clients))
                    .reading(files, ""));
        }
        return nodes;
    }
}
