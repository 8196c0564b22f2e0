package io.etcdtls.tls;

import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.MemberRuntime;
import io.etcdtls.survey.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * One member's TLS. The same type is observed, passed through and wanted.
 *
 * @param registered the peer URLs in the member list, which are the ones that peers dial
 */
public record MemberTls(Port peer, Port client, List<Url> registered, Policy policy) {
    public static MemberTls of(Node node) {
        return of(
                node,
                node.runtime(),
                node.member().map(Member::peerUrls).orElse(node.settings().urls(Side.PEER.advertise())));
    }

    /** As the member would be with another runtime, such as the one that an undo leads to. */
    public static MemberTls of(Node node, MemberRuntime runtime, List<Url> registered) {
        return new MemberTls(
                observe(node, runtime, Side.PEER),
                observe(node, runtime, Side.CLIENT),
                registered,
                Policy.of(node, runtime.settings()).revoking(runtime.revoked()));
    }

    private static Port observe(Node node, MemberRuntime runtime, Side side) {
        Settings settings = runtime.settings();
        List<Url> listen = settings.listeners(side);
        List<Url> advertise = settings.urls(side.advertise());
        if (side == Side.CLIENT && (!settings.has(side.advertise()) || advertise.isEmpty())) {
            advertise = node.member().map(Member::clientUrls).orElse(advertise);
        }
        List<Url> http = side == Side.CLIENT ? settings.urls(Settings.HTTP_LISTENERS) : List.of();
        if (AutoTls.applies(settings, side)) {
            Optional<Pair> own = side == Side.PEER ? runtime.peerDialPair() : Optional.empty();
            return new Port(listen, http, advertise, new Credentials(own, Optional.empty()), Port.Admission.AUTO_TLS);
        }
        // A CA file alone demands certificates on some releases. That counts only on a port that serves TLS already, so
        // that a port which we put on TLS says so in its settings.
        boolean demands = listen.stream().anyMatch(Url::secure)
                ? settings.demandsCertificate(side, node.release())
                : settings.enabled(side.certAuth());
        return new Port(
                listen,
                http,
                advertise,
                runtime.credentials(side),
                demands ? Port.Admission.CERTIFIED : Port.Admission.ANYONE);
    }

    public Port port(Side side) {
        return side == Side.PEER ? peer : client;
    }

    public MemberTls with(Side side, Port port) {
        return side == Side.PEER
                ? new MemberTls(port, client, registered, policy)
                : new MemberTls(peer, port, registered, policy);
    }

    public MemberTls with(Policy other) {
        return new MemberTls(peer, client, registered, other);
    }

    public MemberTls registeredAt(List<Url> urls) {
        return new MemberTls(peer, client, urls, policy);
    }

    /** With each port changed by the same rule. */
    public MemberTls eachPort(BiFunction<Side, Port, Port> change) {
        return new MemberTls(change.apply(Side.PEER, peer), change.apply(Side.CLIENT, client), registered, policy);
    }

    /** Whether nothing differs but the pairs that the ports show, which is all that needs no restart. etcd reads a revocation list again too, but only a restart cuts the connections that are open. */
    public boolean sameButForPairs(MemberTls other) {
        return Url.same(registered, other.registered)
                && policy.equals(other.policy)
                && Arrays.stream(Side.values())
                        .allMatch(side -> port(side).sameUrls(other.port(side))
                                && port(side).trustsSame(other.port(side))
                                && port(side).admits() == other.port(side).admits());
    }

    public boolean same(MemberTls other) {
        return sameButForPairs(other) && peer.showsSame(other.peer) && client.showsSame(other.client);
    }

    /** Whether it has any certificate, CA or demand for one. */
    public boolean hasTls() {
        return Stream.of(peer, client)
                .anyMatch(
                        port -> !port.credentials().equals(Credentials.NONE) || port.admits() != Port.Admission.ANYONE);
    }
}
