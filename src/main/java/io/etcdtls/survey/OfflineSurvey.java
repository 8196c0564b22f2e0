package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Launch;
import io.etcdtls.deployment.Launches;
import io.etcdtls.deployment.Located;
import io.etcdtls.deployment.Starter;
import io.etcdtls.host.Entry;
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
            List<Launch> launches = Launches.find(files, unit -> true);
            for (Launch launch : launches.isEmpty() ? List.of(Launch.unknown(Starter.UNKNOWN, List.of())) : launches) {
                MemberRuntime runtime = MemberRuntime.of(Optional.empty(), launch, files);
                boolean named = launch.invocation().isPresent()
                        && !launch.settings().name().contains(Located.UNKNOWN);
                MemberLocation location = MemberLocation.on(root.toString(), launch.starter())
                        .found(named ? launch.settings().name() : "", launch.starter());
                nodes.add(new Node(
                        location,
                        Optional.empty(),
                        Optional.empty(),
                        files,
                        launch,
                        runtime,
                        version.or(() -> guessVersion(launch)),
                        Health.down("it is a copy"),
                        facts(files, launch, now)));
            }
        }
        return new Survey(
                false, nodes, Optional.empty(), List.of(), List.of(), List.of(), Optional.empty(), Optional.empty());
    }

    private static Optional<Version> guessVersion(Launch launch) {
        boolean etcd2 = launch.invocation()
                .filter(call -> call.arguments().get(0).text().endsWith("/etcd2"))
                .isPresent();
        return etcd2
                ? Version.find("2.3")
                : Version.find(launch.image().replaceFirst("@.*", "").replaceFirst(".*:", ""));
    }

    /** A copy may have lost its owners, so they count only when it has the service user in its passwd file. */
    private static HostFacts facts(HostFiles files, Launch launch, Instant now) {
        Optional<String[]> user = files.get("/etc/passwd")
                .content()
                .text()
                .lines()
                .map(line -> line.split(":"))
                .filter(fields -> fields.length > 3 && fields[0].equals(launch.user()) && !fields[2].equals("0"))
                .findFirst();
        if (user.isEmpty() || !launch.container().isEmpty()) {
            return HostFacts.unknown(now);
        }
        Set<String> groups = new HashSet<>(Set.of(user.get()[3]));
        files.get("/etc/group")
                .content()
                .text()
                .lines()
                .map(line -> line.split(":"))
                .filter(fields ->
                        fields.length > 3 && List.of(fields[3].split(",")).contains(launch.user()))
                .forEach(fields -> groups.add(fields[2]));
        Set<String> unreadable = launch.settings().tlsPaths().stream()
                .filter(path -> {
                    Entry file = files.get(path);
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
                launch.user(),
                OptionalLong.empty(),
                Map.of(),
                Map.of(),
                unreadable,
                List.of(),
                List.of(),
                false,
                GoRelease.NEWEST);
    }
}
