package io.etcdtls.survey;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.FolderIssuer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Everything that was seen of the hosts and the cluster at one time.
 *
 * @param v2Data a sentence on the v2 store, if it holds keys or may
 */
public record Survey(
        boolean live,
        List<Node> nodes,
        Optional<Membership> membership,
        List<Link> links,
        List<String> alarms,
        Patroni patroni,
        Optional<String> v2Data,
        Optional<Api.Rights> rights) {

    public List<Node> readable() {
        return nodes.stream().filter(Node::readable).toList();
    }

    /** The readable members but this one. */
    public List<Node> others(Node node) {
        return readable().stream()
                .filter(other -> !other.name().equals(node.name()))
                .toList();
    }

    public Optional<Node> node(String name) {
        return nodes.stream().filter(node -> node.name().equals(name)).findFirst();
    }

    public Optional<Node> node(Member member) {
        return nodes.stream()
                .filter(node -> node.member().equals(Optional.of(member)))
                .findFirst();
    }

    public Optional<Node> leader() {
        return nodes.stream().filter(node -> node.health().leader()).findFirst();
    }

    public long voters() {
        return nodes.stream().filter(node -> !node.learner()).count();
    }

    /** Whether some peer URL is plaintext, or every client listener. */
    public boolean lacksTls(Node node, Side side) {
        List<Url> listeners = node.settings().listeners(side);
        return side == Side.PEER
                ? Stream.concat(listeners.stream(), node.publicUrls(side).stream())
                        .anyMatch(Url::plain)
                : listeners.stream().noneMatch(Url::secure);
    }

    /** Whether a migration would have this side of this member to secure. */
    public boolean insecure(Node node, Side side) {
        return lacksTls(node, side) || AutoTls.applies(node.settings(), side);
    }

    /** Whether connections depend on this side's certificates now. */
    public boolean inUse(Node node, Side side) {
        return node.servesTls(side)
                || (side == Side.PEER
                        && membership.filter(Membership::anySecurePeer).isPresent());
    }

    /** The names for a member's certificates: its URLs, its host's name for clients, and for peers the addresses that it dials from. */
    public FolderIssuer.Names names(Node node) {
        Function<Side, Stream<String>> hosts =
                side -> Stream.concat(node.publicUrls(side).stream(), node.settings().listeners(side).stream())
                        .filter(url -> url.network() && !url.wildcard())
                        .map(Url::host);
        List<String> needed = hosts.apply(Side.CLIENT).distinct().toList();
        List<String> optional = node.facts().hostNames().stream()
                .filter(name -> !needed.contains(name))
                .toList();
        return new FolderIssuer.Names(
                node.name(),
                Stream.concat(needed.stream(), optional.stream()).toList(),
                Stream.concat(
                                hosts.apply(Side.PEER),
                                node.facts().sources().values().stream().sorted())
                        .distinct()
                        .toList(),
                optional);
    }

    /** Without the hosts that could not be examined, and the links to them. The member list stays whole. */
    public Survey reached() {
        List<Node> examined =
                nodes.stream().filter(node -> node.problem().isEmpty()).toList();
        List<Link> between = links.stream()
                .filter(link -> examined.stream().anyMatch(node -> node.name().equals(link.to())))
                .toList();
        return new Survey(live, examined, membership, between, alarms, patroni, v2Data, rights);
    }

    public Survey with(List<Node> updated) {
        return new Survey(live, updated, membership, links, alarms, patroni, v2Data, rights);
    }

    /** As these starts would leave it. The links of members that are down say nothing about that, and the gate probes them anew. */
    public Survey restarted(List<NextStart> starts, Set<String> down) {
        Map<MemberLocation, Node> next = new HashMap<>();
        starts.forEach(start -> next.putIfAbsent(start.now().location(), start.node()));
        List<Node> started = nodes.stream()
                .map(node -> next.getOrDefault(node.location(), node))
                .toList();
        List<Link> between = links.stream()
                .filter(link -> down.stream().noneMatch(link::touches))
                .toList();
        return new Survey(live, started, membership, between, alarms, patroni, v2Data, rights);
    }

    public boolean usesTls() {
        return nodes.stream().anyMatch(node -> Arrays.stream(Side.values()).anyMatch(side -> inUse(node, side)));
    }

    /** The started members for which no host was named. */
    public List<Member> unplanned() {
        // A host that could not be examined, and whose name is unknown, may be any of them.
        if (membership.isEmpty()
                || nodes.stream().anyMatch(node -> node.location().name().isEmpty())) {
            return List.of();
        }
        return membership.get().members().stream()
                .filter(member -> member.started() && node(member).isEmpty())
                .toList();
    }
}
