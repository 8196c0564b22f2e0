package io.etcdtls.planner;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Credentials;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Move;
import io.etcdtls.tls.Policy;
import io.etcdtls.tls.Port;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The passes of every run, in order. Each takes a member one state nearer to what is wanted. */
enum Pass {
    /** Go to another address, with pairs that have it. A member whose old address is gone must be back before any other restarts. */
    MOVE,
    /**
     * A member that verifies its peers refuses a self-made certificate, which lacks clientAuth. A member under
     * peer-auto-tls verifies nobody and shows whatever lies in its own files, so it is first lent its real pair there.
     */
    LEND,
    /** Accept both the old and the new: CAs, and schemes on the client port. */
    WIDEN,
    /** Show the new: peer URLs and pairs. */
    SWITCH,
    /** Stop accepting the old. */
    NARROW;

    /** The member's state at the end of this pass, given the one before. */
    MemberTls next(Survey survey, Node node, MemberTls before, MemberTls wanted, Optional<Move> move) {
        return switch (this) {
            case MOVE ->
                move.map(to -> to.applyTo(before)
                                .eachPort((side, port) -> port.servesTls() && port.admits() != Port.Admission.AUTO_TLS
                                        ? switched(port, wanted.port(side))
                                        : port))
                        .orElse(before);
            case LEND ->
                lends(survey, node, before, wanted)
                        ? before.with(
                                Side.PEER,
                                before.peer()
                                        .showing(wanted.peer().credentials().pair()))
                        : before;
            case WIDEN ->
                listeningOnBoth(
                                before.eachPort((side, port) ->
                                        widened(port, wanted.port(side), side, survey.inUse(node, side))),
                                wanted.client(),
                                ClientUrls.canSharePort(node))
                        // A revocation comes first, so that no listener that this pass opens is without it.
                        .with(widened(survey, node, before.policy(), wanted)
                                .revoking(wanted.policy().revoked()));
            case SWITCH -> {
                MemberTls shown = before.eachPort((side, port) -> switched(port, wanted.port(side)));
                yield shown.with(
                                Side.PEER,
                                shown.peer()
                                        .at(
                                                wanted.peer().listen(),
                                                List.of(),
                                                wanted.peer().advertise()))
                        .registeredAt(wanted.registered());
            }
            case NARROW -> wanted;
        };
    }

    private static boolean lends(Survey survey, Node node, MemberTls before, MemberTls wanted) {
        return survey.nodes().size() > 1
                && survey.inUse(node, Side.PEER)
                && before.peer().admits() == Port.Admission.AUTO_TLS
                && wanted.peer().admits() == Port.Admission.CERTIFIED;
    }

    private static Policy widened(Survey survey, Node node, Policy before, MemberTls wanted) {
        // No connection depends on its TLS settings yet, so they can be the final ones at once. Metrics may need a port
        // that is given up only at the end.
        if (Stream.of(Side.values()).noneMatch(side -> survey.inUse(node, side))) {
            return wanted.policy().with(Map.of(Policy.METRICS_URLS, before.value(Policy.METRICS_URLS)));
        }
        boolean meetsAll = before.equals(wanted.policy())
                || survey.nodes().stream()
                        .map(MemberTls::of)
                        .allMatch(other -> other.policy().meets(wanted.policy(), wanted.peer())
                                && wanted.policy().meets(other.policy(), other.peer()));
        return meetsAll ? before : before.alsoSpeaking(wanted.policy());
    }

    private static Port widened(Port port, Port wanted, Side side, boolean inUse) {
        if (wanted.credentials().pair().isEmpty() || (inUse && port.admits() == Port.Admission.AUTO_TLS)) {
            return port;
        }
        // No connection depends on these files, or it has none, so they can be the final ones at once.
        if (!inUse || port.credentials().pair().isEmpty()) {
            return port.with(wanted.credentials(), wanted.admits());
        }
        if (wanted.credentials().trust().isEmpty()) {
            return port.with(new Credentials(port.credentials().pair(), Optional.empty()), wanted.admits());
        }
        if (port.credentials().trust().isEmpty()) {
            // A peer needs the CA to dial the others. On the client port a CA file only makes etcd demand certificates.
            return side == Side.PEER
                    ? port.with(
                            new Credentials(
                                    port.credentials().pair(),
                                    wanted.credentials().trust()),
                            wanted.admits())
                    : port;
        }
        return port.alsoTrusting(wanted.authorities());
    }

    /** With both schemes for a while, a client that can use either is never without a member. */
    private static MemberTls listeningOnBoth(MemberTls member, Port wanted, boolean sharesPort) {
        Port port = member.client();
        Stream<Url> added = wanted.listen().stream()
                .filter(url -> port.listen().stream()
                        .noneMatch(own -> (own.covers(url) || url.covers(own))
                                && !(sharesPort && own.host().equals(url.host()))));
        return member.with(
                Side.CLIENT,
                port.at(
                        Stream.concat(port.listen().stream(), added).distinct().toList(),
                        port.http(),
                        port.advertise()));
    }

    private static Port switched(Port port, Port wanted) {
        if (wanted.credentials().pair().isEmpty()) {
            return port;
        }
        if (port.admits() == Port.Admission.AUTO_TLS) {
            return port.with(wanted.credentials(), wanted.admits());
        }
        // Taking a cross-signed CA off the chain shuts clients out, so that waits until the old CA goes.
        return port.startsWith(wanted) && port.chain().size() > wanted.chain().size()
                ? port
                : port.showing(wanted.credentials().pair());
    }
}
