package io.etcdtls.survey;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Host;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The address that each peer sees a member's connections come from, where containers have networks of their own. etcd
 * checks that address against the caller's certificate, and either end may have translated it.
 */
final class SourceAddresses {
    private static final String ESTABLISHED = "01";

    /**
     * One member's view.
     *
     * @param leaving for each peer's host, the addresses that a connection may leave with, the likeliest first
     * @param gateways where a proxy for a published port dials the container from
     * @param callers the addresses that are connected to its peer port now
     */
    record View(Map<String, List<String>> leaving, List<String> gateways, Set<String> callers) {
        static final View UNKNOWN = new View(Map.of(), List.of(), Set.of());

        static View parse(Output output, Node node) {
            Map<String, List<String>> leaving = new TreeMap<>();
            node.facts().sources().forEach((peer, source) -> leaving.put(peer, List.of(source)));
            for (List<String> route : output.rows("route")) {
                // Past its gateway a connection is masqueraded, and takes the address that the host would use.
                Stream<String> translated = output.rows("outer").stream()
                        .filter(row ->
                                row.get(0).equals(route.get(0)) && route.get(3).equals("gateway"))
                        .map(row -> row.get(1));
                leaving.put(route.get(0), addresses(Stream.concat(translated, Stream.of(route.get(2)))));
            }
            return new View(
                    leaving,
                    addresses(output.rows("gateway").stream().map(row -> row.get(0))),
                    peerCallers(output, node.settings().listeners(Side.PEER)));
        }

        private static List<String> addresses(Stream<String> texts) {
            return texts.filter(text -> Addresses.literal(text).isPresent())
                    .map(Addresses::canonical)
                    .toList();
        }

        /** Peers hold connections open, so the receiver's table shows which of the possible addresses it is. */
        Optional<String> seenBy(View receiver, String peerHost) {
            List<String> own = leaving.getOrDefault(peerHost, List.of());
            return Stream.concat(own.stream(), receiver.gateways.stream())
                    .filter(receiver.callers::contains)
                    .findFirst()
                    .or(() -> own.stream().findFirst());
        }
    }

    private SourceAddresses() {}

    /** Where every member is on its host's network, the routes have told all, and no host is asked. */
    static List<Node> asSeen(List<Node> nodes, Function<Node, Optional<LiveMember>> live) {
        if (nodes.stream().noneMatch(Node::ownNetwork)) {
            return nodes;
        }
        List<View> views = Parallel.map(
                nodes,
                node -> live.apply(node)
                        .map(member -> view(member, node, nodes))
                        .orElse(View.UNKNOWN));
        List<Node> seen = new ArrayList<>();
        for (int from = 0; from < nodes.size(); from++) {
            Map<String, String> sources = new TreeMap<>(nodes.get(from).facts().sources());
            for (int to = 0; to < nodes.size(); to++) {
                for (String host : from == to ? List.<String>of() : peerHosts(nodes.get(to))) {
                    views.get(from).seenBy(views.get(to), host).ifPresent(source -> sources.put(host, source));
                }
            }
            seen.add(nodes.get(from).with(nodes.get(from).facts().dialling(sources)));
        }
        return seen;
    }

    private static List<String> peerHosts(Node node) {
        return node.registered().stream().filter(Url::network).map(Url::host).toList();
    }

    private static View view(LiveMember member, Node node, List<Node> nodes) {
        List<String> peers = nodes.stream()
                .filter(other -> !other.location().equals(node.location()))
                .flatMap(other -> peerHosts(other).stream())
                .distinct()
                .toList();
        Script script = Script.of(":");
        List<Url> listeners = node.settings().listeners(Side.PEER);
        node.runtime().process().ifPresent(process -> script.then(socketTable(process.pid(), listeners)));
        if (member.network().isPresent()) {
            String routes =
                    Script.resource(SourceAddresses.class, "routes.sh", peers).text();
            script.add(
                    "routes=$({} sh -c {}); echo \"$routes\"",
                    member.network().get().enter(),
                    routes);
            script.add(
                    "echo \"$routes\" | while read -r tag peer address _; do [ \"$tag\" != route ] || "
                            + "echo \"outer $peer $(ip route get \"$address\" | sed -n 's/.* src \\([^ ]*\\).*/\\1/p')\"; done");
        }
        try {
            return View.parse(member.host().run(script, Host.SCRIPT_DEADLINE.plusSeconds(3L * peers.size())), node);
        } catch (IOException e) {
            // The audit says that the address is unknown, and the gate still proves each link.
            return View.UNKNOWN;
        }
    }

    /** Prints what {@link #peerCallers} reads, from the process's own network. */
    private static Script socketTable(int pid, List<Url> listeners) {
        String folder = "/proc/" + pid;
        String ports = listeners.stream()
                .map(url -> String.format(":%04X ", url.port()))
                .collect(joining("|"));
        return Script.of(
                "ls -l {}/fd | sed -n 's/.*socket:.\\([0-9]*\\).*/socket \\1/p'; cat {}/net/tcp {}/net/tcp6 2>/dev/null | grep -E {} | sed 's/^/tcp /; s/  */ /g'",
                folder,
                folder,
                folder,
                ports);
    }

    /** Who is connected to a member's peer port, read from the kernel's table. */
    private static Set<String> peerCallers(Output output, List<Url> listeners) {
        Set<String> own = output.rows("socket").stream().map(row -> row.get(0)).collect(Collectors.toSet());
        return output.rows("tcp").stream()
                .filter(row -> row.size() > 9 && row.get(3).equals(ESTABLISHED) && own.contains(row.get(9)))
                .filter(row -> listeners.stream()
                        .anyMatch(listener -> listener.covers(
                                SocketAddress.ofKernel(row.get(1)).url())))
                .map(row -> SocketAddress.ofKernel(row.get(2)).address())
                .collect(Collectors.toSet());
    }
}
