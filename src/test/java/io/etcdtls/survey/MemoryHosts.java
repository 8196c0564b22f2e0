package io.etcdtls.survey;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Member;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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

    /** A host whose process, if it has one, may have started from other files than it has now. */
    public static Node host(String name, HostFiles files, Optional<StartCommand> running, Instant now) {
        return host(name, files, running, now, 1, Set.of());
    }

    public static Node host(
            String name, HostFiles files, Optional<StartCommand> running, Instant now, int pid, Set<String> addresses) {
        Deployment deployment = deployment(files);
        Optional<EtcdProcess> process = running.map(command -> process(command, now, pid));
        return new Node(
                        location(name),
                        Optional.empty(),
                        Optional.empty(),
                        FileSnapshot.EMPTY,
                        deployment,
                        MemberRuntime.of(process, deployment, files),
                        Optional.empty(),
                        Health.down("it was not asked"),
                        with(HostFacts.unknown(now), List.of(), LoadedCas.UNKNOWN, new HostAddresses(addresses)))
                .reading(files, "");
    }

    /** The same host, with this log and this note on it. */
    public static Node having(Node node, List<String> log, LoadedCas note) {
        return node.with(with(node.facts(), log, note, node.facts().addresses()));
    }

    private static HostFacts with(HostFacts was, List<String> log, LoadedCas note, HostAddresses addresses) {
        return new HostFacts(
                was.clock(),
                was.owner(),
                was.freeBytes(),
                was.sources(),
                was.lookups(),
                was.unreadable(),
                was.missingTools(),
                log,
                was.dependents(),
                was.gateway(),
                was.go(),
                was.hostNames(),
                was.storage(),
                was.ports(),
                note,
                addresses,
                List.of());
    }

    public static EtcdProcess process(StartCommand command, Instant started) {
        return process(command, started, 1);
    }

    private static EtcdProcess process(StartCommand command, Instant started, int pid) {
        return new EtcdProcess(pid, 1, started, "998:998", "etcd.service", false, "/", command);
    }

    public static Node unreachable(String name, Optional<Member> member, Failure problem) {
        return Node.unexamined(location(name), member, problem);
    }

    public static MemberLocation location(String name) {
        return MemberLocation.on(name, UNIT).found(name, UNIT);
    }
}
