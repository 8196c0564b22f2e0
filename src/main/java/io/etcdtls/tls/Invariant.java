package io.etcdtls.tls;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.survey.Survey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What every state between two steps must keep: each member can dial each other. It remembers the chains that it has checked. */
public final class Invariant {
    private final Map<String, List<Certificate>> systemCas = new HashMap<>();
    private final Map<List<List<Certificate>>, Boolean> vouched = new HashMap<>();

    public Invariant(Survey survey) {
        survey.nodes()
                .forEach(node -> node.runtime().systemCas().ifPresent(store -> systemCas.put(node.name(), store)));
    }

    /** Whether new connections work in both directions between two members in these states. */
    public boolean holds(String one, MemberTls state, String other, MemberTls otherState) {
        return dials(one, state, other, otherState) && dials(other, otherState, one, state);
    }

    private boolean dials(String dialler, MemberTls from, String listener, MemberTls to) {
        return to.registered().stream()
                .filter(Url::network)
                .allMatch(url ->
                        to.peer().listen().stream().anyMatch(own -> own.scheme().equals(url.scheme()))
                                && (url.plain()
                                        || (shakeHands(dialler, from.peer(), listener, to.peer())
                                                && from.policy().meets(to.policy(), to.peer())
                                                && allowsName(to, from)
                                                && allowsName(from, to))));
    }

    /** etcd holds both the caller's certificate and the listener's against its allowed names. */
    private static boolean allowsName(MemberTls own, MemberTls other) {
        return own.peer().admits() == Port.Admission.AUTO_TLS
                || other.peer().chain().stream()
                        .limit(1)
                        .allMatch(leaf -> Policy.nameRules(Side.PEER).stream()
                                .allMatch(rule -> own.policy().allows(rule, leaf)));
    }

    private boolean shakeHands(String dialler, Port from, String listener, Port to) {
        return (from.admits() == Port.Admission.AUTO_TLS || accepts(dialler, from, to))
                && (to.admits() != Port.Admission.CERTIFIED || accepts(listener, to, from));
    }

    /** A member with no CA file trusts its system's store. */
    private boolean accepts(String member, Port own, Port other) {
        List<Certificate> trusted =
                own.credentials().trust().isPresent() ? own.authorities() : systemCas.getOrDefault(member, List.of());
        return vouched.computeIfAbsent(
                List.of(trusted, other.chain()), unused -> Authorities.vouchFor(trusted, other.chain()));
    }
}
