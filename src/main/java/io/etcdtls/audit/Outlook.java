package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.planner.Planner;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Policy;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the checks judge: the cluster as it was seen and, if a command asks for a change, as it is wanted. */
public record Outlook(Survey survey, Optional<Wanted> wanted) {
    public static Outlook of(Survey survey) {
        return new Outlook(survey, Optional.empty());
    }

    /** The same outlook, in which each member that is to get other settings is as it would start with them. */
    Outlook asStarted() {
        if (wanted.isEmpty()) {
            return this;
        }
        List<Node> started = survey.nodes().stream()
                .map(node ->
                        node.readable() && !wanted.get().from(node).policy().equals(policy(node))
                                ? Planner.atTheEnd(node, wanted.get())
                                : node)
                .toList();
        return new Outlook(survey.with(started), wanted);
    }

    /** The credentials that a port has to work with at the end. */
    public Credentials given(Node node, Side side) {
        return wanted.map(end -> end.credentials(node, side)).orElseGet(() -> node.credentials(side));
    }

    /** The same, without a certificate that may be the wrong one, so that no check reports what only follows from that. */
    public Credentials credentials(Node node, Side side) {
        return given(node, side).judgeable();
    }

    /** The port as it will be at the end. */
    Port end(Node node, Side side) {
        return wanted.map(end -> end.to(node))
                .orElseGet(() -> MemberTls.of(node))
                .port(side);
    }

    /** The TLS and metrics settings that a member has at the end. */
    Policy policy(Node node) {
        return wanted.map(end -> end.to(node).policy()).orElseGet(() -> Policy.of(node, node.settings()));
    }

    /** The TLS and metrics settings that get another value. An empty one is removed. */
    Map<String, String> changes(Node node) {
        return wanted.map(end -> end.from(node).policy().changesTo(policy(node)))
                .orElse(Map.of());
    }

    /** The URLs by which others reach this port, at the address that the member has at the end. */
    List<Url> publicUrls(Node node, Side side) {
        return wanted.flatMap(end -> end.move(node))
                .map(move -> move.applyTo(node.publicUrls(side)))
                .orElseGet(() -> node.publicUrls(side));
    }

    /** The pair that etcdtls is given for the client port. */
    Optional<Pair> givenClient() {
        return wanted.flatMap(end -> end.supply().client());
    }

    /** The same, as far as it can be judged. */
    Optional<Pair> client() {
        return givenClient().map(Pair::judgeable);
    }

    /** Whether this port is to get certificates from a CA. With nothing wanted, it is judged as a migration would find it. */
    public boolean toSecure(Node node, Side side) {
        return survey.insecure(node, side)
                && (wanted.isEmpty()
                        || (end(node, side).servesTls()
                                && end(node, side).admits() != Port.Admission.AUTO_TLS
                                && brings(node, side)));
    }

    boolean brings(Node node, Side side) {
        return wanted.filter(end -> end.brought()
                        .members()
                        .getOrDefault(node.name(), Map.of())
                        .containsKey(side))
                .isPresent();
    }

    /** Whether the client port will ask its callers for a certificate. */
    boolean demandsCertificate(Node node) {
        return end(node, Side.CLIENT).admits() == Port.Admission.CERTIFIED;
    }

    /** The callers that this member is to shut out. */
    Impact impact(Node node) {
        return wanted.map(end -> Impact.of(
                        node.name(), end.from(node), end.to(node), end.supply().clientAuthorities()))
                .orElse(Impact.NONE);
    }

    /** Whether a host is being prepared for a cluster that it has yet to join. */
    boolean joining(Node node) {
        return wanted.isPresent()
                && survey.membership().isPresent()
                && node.member().isEmpty();
    }
}
