package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Version;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Surveys copies of hosts' files. Nothing here uses the network, or runs anything from a copy. */
public final class OfflineSurvey {
    private OfflineSurvey() {}

    public static Survey of(List<Path> roots, Optional<Version> version) {
        Instant now = Instant.now();
        List<Node> nodes = new ArrayList<>();
        for (Path root : roots.stream().distinct().toList()) {
            if (!Files.isDirectory(root)) {
                throw Failure.invalid(
                        root.toString(),
                        "This is not a folder.",
                        "Give --root a copy of one host's files, with etc/ inside.");
            }
            HostFiles files = new FolderFiles(root);
            List<Deployment> deployments = Deployments.find(files);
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
                                facts(files, deployment, now))
                        .reading(files, ""));
            }
        }
        return new Survey(
                false, nodes, Optional.empty(), List.of(), List.of(), List.of(), Optional.empty(), Optional.empty());
    }

    /** A copy may have lost its owners, so they count only when it has the service user in its passwd file. */
    private static HostFacts facts(HostFiles files, Deployment deployment, Instant now) {
        Optional<String[]> user = files.get("/etc/passwd")
                .content()
                .text()
                .lines()
                .map(line -> line.split(":"))
                .filter(fields -> fields.length > 3 && fields[0].equals(deployment.user()) && !fields[2].equals("0"))
                .findFirst();
        if (user.isEmpty()) {
            return HostFacts.unknown(now);
        }
        Set<String> groups = new HashSet<>(Set.of(user.get()[3]));
        files.get("/etc/group")
                .content()
                .text()
                .lines()
                .map(line -> line.split(":"))
                .filter(fields ->
                        fields.length > 3 && List.of(fields[3].split(",")).contains(deployment.user()))
                .forEach(fields -> groups.add(fields[2]));
        Set<String> unreadable = deployment.openedOnHost(deployment.settings().tlsPaths()).stream()
                .filter(path -> {
                    HostFile file = files.get(path);
                    return file.isFile()
                            && (Integer.parseInt(file.mode(), 8)
                                            & (file.owner().startsWith(user.get()[2] + ":")
                                                    ? 0400
                                                    : groups.contains(
                                                                    file.owner().replaceFirst(".*:", ""))
                                                            ? 040
                                                            : 04))
                                    == 0;
                })
                .collect(Collectors.toSet());
        return new HostFacts(
                now,
                deployment.user(),
                OptionalLong.empty(),
                Map.of(),
                Map.of(),
                unreadable,
                List.of(),
                List.of(),
                List.of(),
                false,
                GoRelease.NEWEST,
                List.of());
    }
}
