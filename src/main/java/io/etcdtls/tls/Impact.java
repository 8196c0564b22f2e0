package io.etcdtls.tls;

import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of caller that a change shuts out or lets in. The look, the canary, the stated risk and the question all follow it. */
public record Impact(Set<Caller> lost, Set<Caller> gained) {
    public static final Impact NONE = new Impact(Set.of(), Set.of());

    /**
     * What one member's change of state does to its callers.
     *
     * @param known CAs that clients may trust, beside those that the member does
     */
    public static Impact of(String member, MemberTls from, MemberTls to, List<Certificate> known) {
        List<Certificate> authorities = Stream.concat(
                        Stream.of(from.client(), to.client(), from.peer(), to.peer())
                                .flatMap(port -> port.authorities().stream()),
                        known.stream())
                .distinct()
                .toList();
        return new Impact(lost(member, from, to, authorities), lost(member, to, from, authorities));
    }

    public Impact reversed() {
        return new Impact(gained, lost);
    }

    public Impact plus(Impact other) {
        return new Impact(union(lost, other.lost), union(gained, other.gained));
    }

    public boolean loses(Caller.Kind kind) {
        return lost.stream().anyMatch(caller -> caller.kind() == kind);
    }

    /** Whether a stranger gets in who did not before: in plaintext from another host, or with no certificate. */
    public boolean letsStrangersIn() {
        return gained.stream()
                .anyMatch(caller -> caller.kind() == Caller.Kind.WITHOUT_CERTIFICATE
                        || (caller.kind() == Caller.Kind.PLAINTEXT
                                && !caller.listener().loopback()));
    }

    /** The metrics listeners that are new, and that any host can read in plaintext. */
    public List<Url> exposedMetrics() {
        return gained.stream()
                .filter(caller -> caller.kind() == Caller.Kind.SCRAPER)
                .map(Caller::listener)
                .filter(listener -> listener.plain() && !listener.loopback())
                .distinct()
                .sorted(Comparator.comparing(Url::toString))
                .toList();
    }

    /** One sentence for each kind of caller that is lost. */
    public List<String> losses() {
        return Arrays.stream(Caller.Kind.values())
                .filter(this::loses)
                .map(kind -> "A client " + kind.clause + " is cut off.")
                .toList();
    }

    private static Set<Caller> lost(String member, MemberTls before, MemberTls after, List<Certificate> authorities) {
        Port from = before.client();
        Port to = after.client();
        Set<Caller> lost = new HashSet<>();
        before.policy().metricsUrls().stream()
                .filter(listener -> !stays(listener, after.policy().metricsUrls()))
                .forEach(listener -> lost.add(new Caller(member, listener, Caller.Kind.SCRAPER)));
        List<Caller.Kind> handshakes =
                from.servesTls() && to.servesTls() ? failingHandshakes(before, after, authorities) : List.of();
        for (Url listener : from.listeners()) {
            if (!stays(listener, to.listeners())) {
                lost.add(new Caller(
                        member,
                        listener,
                        moves(listener, from, to)
                                ? Caller.Kind.AT_THE_OLD_ADDRESS
                                : listener.plain() ? Caller.Kind.PLAINTEXT : Caller.Kind.TLS));
            } else if (listener.secure()) {
                handshakes.forEach(kind -> lost.add(new Caller(member, listener, kind)));
            }
        }
        return Set.copyOf(lost);
    }

    private static boolean stays(Url listener, List<Url> after) {
        return after.stream().anyMatch(kept -> kept.scheme().equals(listener.scheme()) && kept.covers(listener));
    }

    private static List<Caller.Kind> failingHandshakes(
            MemberTls before, MemberTls after, List<Certificate> authorities) {
        Port from = before.client();
        Port to = after.client();
        List<Caller.Kind> kinds = new ArrayList<>();
        if (before.policy().losesHandshakesTo(after.policy())) {
            kinds.add(Caller.Kind.WITH_OTHER_PROTOCOLS);
        }
        if (to.admits() == Port.Admission.CERTIFIED) {
            if (before.policy().losesNamesTo(after.policy())) {
                kinds.add(Caller.Kind.WITH_OTHER_NAME);
            }
            if (from.admits() != Port.Admission.CERTIFIED) {
                kinds.add(Caller.Kind.WITHOUT_CERTIFICATE);
            } else if (from.authorities().stream().anyMatch(ca -> !stillTrusted(ca, to.authorities()))) {
                kinds.add(Caller.Kind.CERTIFIED_BY_ONE_CA);
            }
        }
        if (leavesItsCa(from, to, authorities)) {
            kinds.add(Caller.Kind.TRUSTING_ONE_CA);
        }
        return kinds;
    }

    /** Whether a listener that goes has its like at a new address, so that its scheme is neither closed nor opened. */
    private static boolean moves(Url listener, Port from, Port to) {
        return !listener.loopback()
                && !listener.wildcard()
                && to.listeners().stream()
                        .anyMatch(next -> next.scheme().equals(listener.scheme())
                                && next.port() == listener.port()
                                && !next.loopback()
                                && !next.wildcard()
                                && from.listeners().stream()
                                        .noneMatch(present -> present.host().equals(next.host())));
    }

    private static boolean stillTrusted(Certificate authority, List<Certificate> trusted) {
        return trusted.stream().anyMatch(authority::sameKey);
    }

    private static boolean leavesItsCa(Port from, Port to, List<Certificate> authorities) {
        if (from.admits() == Port.Admission.AUTO_TLS || to.admits() == Port.Admission.AUTO_TLS) {
            return from.admits() != to.admits();
        }
        if (from.chain().isEmpty() || to.chain().isEmpty() || from.chain().equals(to.chain())) {
            return false;
        }
        // A client that has a file with a root and its intermediate goes on working under the root's next intermediate.
        List<List<Certificate>> anchors = authorities.stream()
                .filter(ca -> ca.selfIssued()
                        || !Authorities.vouchFor(Authorities.without(authorities, List.of(ca)), List.of(ca)))
                .map(List::of)
                .toList();
        List<List<Certificate>> before = anchors.stream()
                .filter(ca -> Authorities.vouchFor(ca, from.chain()))
                .toList();
        if (!before.isEmpty()) {
            return before.stream().anyMatch(ca -> !Authorities.vouchFor(ca, to.chain()));
        }
        // The present CA is in no file of ours, so only its name is known. A known CA is another one in any case.
        return (to.chain().size() == 1 && anchors.stream().anyMatch(ca -> Authorities.vouchFor(ca, to.chain())))
                || to.chain().stream()
                        .noneMatch(shown -> shown.issuer()
                                .equals(from.chain()
                                        .get(from.chain().size() - 1)
                                        .issuer()));
    }

    private static Set<Caller> union(Set<Caller> some, Set<Caller> others) {
        return Stream.concat(some.stream(), others.stream()).collect(Collectors.toUnmodifiableSet());
    }
}
