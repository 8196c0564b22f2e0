package io.etcdtls.survey;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Member;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hosts that exist only as maps of files, for tests of the pure core. */
public final class MemoryHosts {
    public static final StartedBy UNIT = StartedBy.service("etcd");

    private MemoryHosts() {}

    public static HostFiles files(Map<String, String> texts) {
        return path -> {
            if (texts.containsKey(path)) {
                return HostFile.file(path, Blob.of(texts.get(path)));
            }
            List<String> children = texts.keySet().stream()
                    .filter(file -> file.startsWith(path + "/"))
                    .map(file -> file.substring(path.length() + 1).split("/", -1)[0])
                    .distinct()
                    .toList();
            return children.isEmpty() ? HostFile.absent(path) : HostFile.folder(path, children);
        };
    }

    public static Deployment deployment(HostFiles files) {
        return Deployments.read(UNIT, files, Optional.empty());
    }

    /** A member that runs what its files say. */
    public static Node node(Member member, HostFiles files, Health health) {
        Deployment deployment = deployment(files);
        return new Node(
                        MemberLocation.on(member.name(), UNIT).found(member.name(), UNIT),
                        Optional.empty(),
                        Optional.of(member),
                        FileSnapshot.EMPTY,
                        deployment,
                        MemberRuntime.of(Optional.empty(), deployment, files),
                        Optional.of(Node.ASSUMED),
                        health,
                        HostFacts.unknown(Instant.now()))
                .reading(files, "");
    }
}
