package io.etcdtls.tls;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.KubeadmChanges;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The state that a command asks for. It starts from what is observed, and changes only what the command was asked to.
 *
 * @param members by name, each as it will be at the end
 * @param brought the credentials that the run puts to use, which have to be sound on their own
 * @param consented the callers that the command itself tells us to shut out
 */
public record Wanted(
        Map<String, MemberTls> observed,
        Map<String, MemberTls> members,
        Supply supply,
        Supply brought,
        Set<Caller.Kind> consented,
        Terms terms) {
    /** No change at all. */
    public static Wanted asObserved(Survey survey, Terms terms) {
        Map<String, MemberTls> observed = new TreeMap<>();
        survey.nodes().forEach(node -> observed.put(node.name(), MemberTls.of(node)));
        return new Wanted(observed, observed, Supply.NONE, Supply.NONE, Set.of(), terms);
    }

    public MemberTls from(Node node) {
        return requireNonNull(observed.get(node.name()));
    }

    public MemberTls to(Node node) {
        return requireNonNull(members.get(node.name()));
    }

    /** What a port has to work with: the credentials that the run brings, or else its own. */
    public Credentials credentials(Node node, Side side) {
        return brought.orPresent(node, side);
    }

    /** The members that are to change. */
    public Set<String> changed() {
        return members.keySet().stream()
                .filter(name -> !requireNonNull(members.get(name)).equals(observed.get(name)))
                .collect(Collectors.toSet());
    }

    public Impact impact() {
        List<Certificate> known = supply.clientAuthorities();
        return members.keySet().stream()
                .map(name ->
                        Impact.of(name, requireNonNull(observed.get(name)), requireNonNull(members.get(name)), known))
                .reduce(Impact.NONE, Impact::plus);
    }

    /**
     * With the goal's ports on TLS. A certificate that is in use stays, so this cannot undo a rotation.
     *
     * @param loosens whether a port may stop demanding certificates, or take plaintext on loopback again
     */
    public Wanted securing(Survey survey, List<Node> nodes, Goal goal, Supply certificates, boolean loosens) {
        Wanted wanted = supplying(certificates);
        for (Node node : nodes) {
            for (Side side : goal.sides()) {
                Port port = from(node).port(side);
                Credentials supplied = certificates.of(node.name(), side);
                boolean inUse = survey.inUse(node, side) && port.admits() != Port.Admission.AUTO_TLS;
                Credentials credentials = inUse
                        ? new Credentials(
                                port.credentials().pair().or(supplied::pair),
                                port.credentials().trust().or(supplied::trust))
                        : supplied;
                if (side == Side.PEER || goal.clientCertificates()) {
                    port = port.with(credentials, Port.Admission.CERTIFIED);
                } else if (!inUse || loosens) {
                    // From etcd 3.4 a CA file alone demands certificates.
                    port = port.with(new Credentials(credentials.pair(), Optional.empty()), Port.Admission.ANYONE);
                }
                MemberTls secured = wanted.to(node).with(side, port);
                wanted = wanted.bringing(node, side, credentials)
                        .with(
                                node,
                                side == Side.PEER
                                        ? peerOnTls(secured, survey.lacksTls(node, side))
                                        : clientAt(secured, ClientUrls.of(survey, node, goal, loosens)));
            }
        }
        return wanted;
    }

    private static MemberTls peerOnTls(MemberTls member, boolean lacksTls) {
        List<Url> registered = each(member.registered(), Url::https);
        return lacksTls
                ? member.with(
                                Side.PEER,
                                member.peer().at(each(member.peer().listen(), Url::https), List.of(), registered))
                        .registeredAt(registered)
                : member;
    }

    /** The member with its client port where these rules put it. */
    private static MemberTls clientAt(MemberTls member, ClientUrls urls) {
        Port port = member.client();
        List<Url> listen = urls.listeners(port.listen());
        return member.with(
                Side.CLIENT,
                port.at(listen, urls.httpListeners(port.http()), urls.advertised(port.advertise(), listen)));
    }

    /** With new pairs on the ports that have one. Their CAs are trusted beside the present ones. */
    public Wanted replacing(Survey survey, Supply certificates) {
        return replacing(survey, certificates, (node, side) -> false);
    }

    /**
     * The same, with these certificates in place of the present ones.
     *
     * @param also the ports that get a pair although they have none and serve no TLS
     */
    private Wanted replacing(Survey survey, Supply certificates, BiPredicate<Node, Side> also) {
        Wanted wanted = supplying(certificates);
        for (Node node : survey.readable()) {
            for (Side side : Side.values()) {
                if (node.runtime().credentials(side).pair().isPresent()
                        || survey.inUse(node, side)
                        || also.test(node, side)) {
                    Credentials supplied = certificates.of(node.name(), side);
                    Port port = replaced(from(node).port(side), side, supplied);
                    wanted = wanted.bringing(node, side, supplied)
                            .with(node, wanted.to(node).with(side, port));
                }
            }
        }
        return wanted;
    }

    private static Port replaced(Port port, Side side, Credentials supplied) {
        if (supplied.pair().isEmpty() || port.admits() == Port.Admission.AUTO_TLS) {
            return port;
        }
        // A client port with no CA file asks for no certificate, and giving it one would lock its clients out.
        Port trusting = side == Side.PEER || port.credentials().trust().isPresent()
                ? port.alsoTrusting(supplied.authorities())
                : port;
        Port next = trusting.showing(supplied.pair());
        // The present chain may end in a cross-signed CA, on which clients of the old CA depend.
        return port.startsWith(next) && port.credentials().defects().isEmpty() ? trusting : next;
    }

    /** Trusting only the CAs that the run brings, and showing no chain to any other. */
    public Wanted droppingOldCas(Survey survey) {
        Wanted consenting = consenting(Set.of(Caller.Kind.CERTIFIED_BY_ONE_CA, Caller.Kind.TRUSTING_ONE_CA));
        return consenting.with(
                survey.readable(),
                node -> to(node).eachPort((side, port) -> {
                    Credentials own = credentials(node, side);
                    boolean trustsOthers = !Authorities.without(port.authorities(), own.authorities())
                            .isEmpty();
                    return own.pair().isEmpty()
                            ? port
                            : (trustsOthers ? port.trusting(own.trust()) : port).showing(own.pair());
                }));
    }

    /** With the trust that is wanted, and the pairs of today. Clients can then learn of a new CA while the old one serves. */
    public Wanted keepingPairs(Survey survey) {
        return with(
                survey.readable(),
                node -> from(node)
                        .eachPort((side, port) -> port.credentials().trust().isEmpty()
                                ? port
                                : port.alsoTrusting(to(node).port(side).authorities())));
    }

    /** As a rescue leaves it. One open member gives away every key, so one whose files went back to http must not rejoin with them. */
    public Wanted repairing(Survey survey, Supply supply) {
        Survey reached = survey.reached();
        Wanted wanted = replacing(
                survey,
                supply,
                (node, side) -> side == Side.PEER
                        || FoundGoal.closedByOthers(reached, node).isPresent());
        // Before etcd 3.4 a CA file alone lets any stranger in on the peer port.
        boolean peersDemand =
                survey.readable().stream().anyMatch(node -> from(node).peer().admits() == Port.Admission.CERTIFIED);
        for (Node node : survey.readable()) {
            MemberTls end = wanted.to(node);
            if (peersDemand && end.peer().admits() == Port.Admission.ANYONE) {
                end = end.with(Side.PEER, end.peer().with(end.peer().credentials(), Port.Admission.CERTIFIED));
            }
            Optional<Goal> closed = FoundGoal.closedByOthers(reached, node);
            if (closed.isPresent()) {
                end = clientAt(end, ClientUrls.of(reached, node, closed.get(), false));
                if (closed.get().clientCertificates() && end.client().admits() == Port.Admission.ANYONE) {
                    end = end.with(
                            Side.CLIENT,
                            end.client().with(wanted.credentials(node, Side.CLIENT), Port.Admission.CERTIFIED));
                }
            }
            wanted = wanted.with(node, end);
        }
        return wanted;
    }

    /** On plain HTTP throughout. */
    public Wanted withoutTls(Survey survey, int plannedSparePort) {
        return consenting(Set.of(Caller.Kind.TLS))
                .with(
                        survey.readable(),
                        node -> PlainHttp.of(node, from(node), ClientUrls.sparePort(survey, node, plannedSparePort)));
    }

    /**
     * With a plan's settings on these members. One that the plan does not name stays as it is.
     *
     * @param settings an empty value removes one, and "{address}" stands for the member's address at the end
     */
    public Wanted setting(List<Node> nodes, Map<String, String> settings) {
        return with(nodes, node -> {
            Map<String, String> own = new TreeMap<>(settings);
            own.computeIfPresent(Policy.METRICS_URLS, (key, urls) -> urls.replace("{address}", address(node)));
            return to(node).with(to(node).policy().with(own));
        });
    }

    /** As it is written in a URL. A listener takes no name, and one that is bound already is sure to be the host's own. */
    private String address(Node node) {
        MemberTls end = to(node);
        List<String> hosts = Stream.of(
                        end.peer().listen(),
                        end.client().listen().stream()
                                .filter(url -> !url.loopback())
                                .toList(),
                        end.registered())
                .flatMap(List::stream)
                .filter(url -> url.network() && !url.wildcard())
                .map(Url::host)
                .toList();
        String host = Stream.concat(
                        hosts.stream(), node.facts().sources().values().stream().sorted())
                .filter(name -> Addresses.literal(name).isPresent())
                .min(Comparator.comparing(Addresses::isLoopback))
                .orElse(hosts.isEmpty() ? "localhost" : hosts.get(0));
        return host.contains(":") ? "[" + host + "]" : host;
    }

    /** With these names asked of the server certificates, and with each member at its planned address. */
    public Wanted addressed(List<Node> nodes, Addressing planned) {
        return withTerms(terms.with(terms.restoresFiles(), planned))
                .with(
                        nodes,
                        node -> Move.of(node, planned)
                                .map(move -> move.applyTo(to(node)))
                                .orElse(to(node)));
    }

    public Optional<Move> move(Node node) {
        return Move.of(node, terms.addressing());
    }

    /** With another pair on one port, and the same trust. */
    public Wanted showing(Node node, Side side, Pair pair) {
        Port port = to(node).port(side).showing(Optional.of(pair));
        return bringing(
                        node,
                        side,
                        new Credentials(
                                Optional.of(pair), credentials(node, side).trust()))
                .with(node, to(node).with(side, port));
    }

    /** With each member's files giving the TLS that it runs with, before anything else changes. */
    public Wanted restoringFiles() {
        return withTerms(terms.with(true, terms.addressing()));
    }

    private Wanted withTerms(Terms other) {
        return new Wanted(observed, members, supply, brought, consented, other);
    }

    public Wanted with(Node node, MemberTls end) {
        return with(List.of(node), only -> end);
    }

    private Wanted with(List<Node> nodes, Function<Node, MemberTls> end) {
        Map<String, MemberTls> changed = new TreeMap<>(members);
        nodes.forEach(node -> changed.put(node.name(), end.apply(node)));
        return new Wanted(observed, changed, supply, brought, consented, terms);
    }

    public Wanted supplying(Supply certificates) {
        return new Wanted(
                observed,
                members,
                certificates,
                new Supply(brought.members(), certificates.client(), certificates.onHosts(), KubeadmChanges.NONE),
                consented,
                terms);
    }

    private Wanted bringing(Node node, Side side, Credentials credentials) {
        return new Wanted(observed, members, supply, brought.with(node.name(), side, credentials), consented, terms);
    }

    private Wanted consenting(Set<Caller.Kind> kinds) {
        return new Wanted(observed, members, supply, brought, kinds, terms);
    }

    static List<Url> each(List<Url> urls, UnaryOperator<Url> change) {
        return urls.stream().map(change).distinct().toList();
    }
}
