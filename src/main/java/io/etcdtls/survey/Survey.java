package io.etcdtls.survey;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.FolderIssuer;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Everything that was seen, and what is intended.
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
        Optional<Api.Rights> rights,
        Optional<Intent> intent) {

    public List<Node> readable() {
        return nodes.stream().filter(Node::readable).toList();
    }

    public Optional<Node> node(String name) {
        return nodes.stream().filter(node -> node.name().equals(name)).findFirst();
    }

    public Optional<Node> leader() {
        return nodes.stream().filter(node -> node.health().leader()).findFirst();
    }

    public long voters() {
        return nodes.stream()
                .filter(node -> node.member().filter(Member::learner).isEmpty())
                .count();
    }

    public boolean intends(Intent.Kind kind) {
        return intent.filter(wanted -> wanted.kind() == kind).isPresent();
    }

    /** Whether a migration has this side of this member still to secure, or would have if one were run. */
    public boolean toSecure(Node node, Side side) {
        boolean wanted = intent.map(work ->
                        work.kind() == Intent.Kind.MIGRATE && work.goal().secures(side))
                .orElse(true);
        return wanted && (lacksTls(node, side) || AutoTls.applies(node.settings(), side));
    }

    /** Whether some peer URL is plaintext, or every client listener. */
    public boolean lacksTls(Node node, Side side) {
        List<Url> listeners = node.settings().listeners(side);
        return side == Side.PEER
                ? Stream.concat(listeners.stream(), node.publicUrls(side).stream())
                        .anyMatch(Url::plain)
                : listeners.stream().noneMatch(Url::secure);
    }

    /** Whether the intended migration replaces a self-made certificate that connections depend on. */
    public boolean leavesAutoTls(Node node, Side side) {
        return intends(Intent.Kind.MIGRATE)
                && toSecure(node, side)
                && inUse(node, side)
                && AutoTls.applies(node.settings(), side);
    }

    /** Whether the member must show its real pair to other members while it still runs under peer-auto-tls. */
    public boolean borrowsPeerPair(Node node) {
        return nodes.size() > 1 && leavesAutoTls(node, Side.PEER);
    }

    /** Whether connections depend on this side's certificates now. */
    public boolean inUse(Node node, Side side) {
        boolean listening = node.settings().listeners(side).stream().anyMatch(Url::secure);
        return listening
                || (side == Side.PEER
                        && membership.filter(Membership::anySecurePeer).isPresent());
    }

    /**
     * The credentials once the intended work is done. A migration never replaces what is in use, so it cannot undo a
     * rotation; a rotation replaces only what is in use.
     */
    public Credentials credentials(Node node, Side side) {
        Credentials present = node.runtime().credentials(side);
        if (intent.isEmpty()
                || !intent.get().kind().bringsCertificates()
                || (intends(Intent.Kind.MIGRATE) && !intent.get().goal().secures(side))) {
            return present;
        }
        Credentials supplied = intent.get().supplied(node, side);
        if (!intends(Intent.Kind.MIGRATE)) {
            return present.pair().isPresent() || inUse(node, side) || (intends(Intent.Kind.RESCUE) && side == Side.PEER)
                    ? supplied
                    : present;
        }
        return inUse(node, side) && !AutoTls.applies(node.settings(), side)
                ? new Credentials(
                        present.pair().or(supplied::pair), present.trust().or(supplied::trust))
                : supplied;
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

    public Survey intending(Optional<Intent> wanted) {
        return new Survey(live, nodes, membership, links, alarms, patroni, v2Data, rights, wanted);
    }

    /** Without the hosts that could not be examined, and the links to them. The member list stays whole. */
    public Survey reached() {
        List<Node> examined =
                nodes.stream().filter(node -> node.problem().isEmpty()).toList();
        List<Link> between = links.stream()
                .filter(link -> examined.stream().anyMatch(node -> node.name().equals(link.to())))
                .toList();
        return new Survey(live, examined, membership, between, alarms, patroni, v2Data, rights, intent);
    }

    Survey with(List<Node> updated) {
        return new Survey(live, updated, membership, links, alarms, patroni, v2Data, rights, intent);
    }
}
