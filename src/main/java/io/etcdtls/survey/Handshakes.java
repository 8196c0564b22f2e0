package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.Handshake;
import io.etcdtls.host.Parallel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One handshake with each TLS port of each running member, as evidence for a review. */
public record Handshakes(Map<MemberLocation, Map<ListeningPort, Handshake>> byMember) {
    public static final Handshakes NONE = new Handshakes(Map.of());

    public static Handshakes with(List<LiveMember> members) {
        return new Handshakes(Parallel.map(members, member -> Map.entry(member.location(), with(member))).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (first, repeated) -> first)));
    }

    public Optional<Handshake> at(Node node, ListeningPort port) {
        return Optional.ofNullable(
                byMember.getOrDefault(node.location(), Map.of()).get(port));
    }

    private static Map<ListeningPort, Handshake> with(LiveMember member) {
        MemberRuntime runtime = member.runtime();
        // Without root a container cannot be entered, and the same port on the host may be somebody else's.
        if (runtime.process().isEmpty()
                && runtime.withoutRoot().filter(limit -> !limit.inContainer()).isEmpty()) {
            return Map.of();
        }
        List<ListeningPort> ports = ListeningPort.of(runtime.settings()).stream()
                .filter(port -> port.urls().stream().anyMatch(Url::secure))
                .toList();
        return Parallel.map(ports, port -> Map.entry(port, with(member, port))).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Handshake with(LiveMember member, ListeningPort port) {
        Endpoint own = member.endpoint(
                port.kind().side,
                port.urls().stream().filter(Url::secure).findFirst().orElseThrow());
        // Older releases log a refusal without the server name, so ours would pass for a client's there.
        boolean asStranger = member.version().orElse(Node.ASSUMED).has(Feature.LOGS_REJECTED_CLIENTS);
        boolean grpcOnly = port.kind() == ListeningPort.Kind.CLIENT
                && member.runtime().settings().has(Settings.HTTP_LISTENERS);
        return Handshake.with(asStranger ? own.showing(Optional.empty()) : own, grpcOnly, member.deadline());
    }
}
