package io.etcdtls.survey;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.deployment.Launch;
import io.etcdtls.deployment.Launches;
import io.etcdtls.deployment.Starter;
import io.etcdtls.host.Entry;
import io.etcdtls.host.HostFiles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hosts that exist only as maps of files, for tests of the pure core. */
public final class MemoryHosts {
    public static final Starter UNIT = Starter.unit("etcd");

    private MemoryHosts() {}

    public static HostFiles files(Map<String, String> texts) {
        return path -> {
            if (texts.containsKey(path)) {
                return Entry.file(path, Blob.of(texts.get(path)));
            }
            List<String> children = texts.keySet().stream()
                    .filter(file -> file.startsWith(path + "/"))
                    .map(file -> file.substring(path.length() + 1).split("/", -1)[0])
                    .distinct()
                    .toList();
            return children.isEmpty() ? Entry.absent(path) : Entry.folder(path, children);
        };
    }

    public static Launch launch(HostFiles files) {
        return Launches.read(files, UNIT, Optional.empty());
    }

    /** A member that runs what its files say. */
    public static Node node(Member member, HostFiles files, Health health) {
        Launch launch = launch(files);
        return new Node(
                MemberLocation.on(member.name(), UNIT).found(member.name(), UNIT),
                Optional.empty(),
                Optional.of(member),
                files,
                launch,
                MemberRuntime.of(Optional.empty(), launch, files),
                Optional.of(Node.ASSUMED),
                health,
                HostFacts.unknown(Instant.now()));
    }
}
