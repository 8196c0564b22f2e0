package io.etcdtls.lifecycle;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planner.MemberState;
import io.etcdtls.rollout.RestartPreview;
import io.etcdtls.survey.MemberRuntime;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.MemberTls;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The cluster as the rest of a run would leave it. The audit before the run knew nothing of the time that has passed
 * since, nor of members that have joined.
 *
 * @param states where each member that the run still changes would end
 * @param previews the same, as the hosts that were reached would run it
 */
public record RunEnd(
        Survey survey,
        Membership membership,
        Map<String, MemberState> states,
        Map<String, RestartPreview> previews,
        List<Member> joiners,
        boolean forward) {
    /** Errors only. */
    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        previews.forEach(
                (name, preview) -> findings.addAll(unusable(survey.node(name).orElseThrow(), preview.runtime())));
        states.forEach((name, end) ->
                survey.node(name).flatMap(node -> lostAddress(node, end)).ifPresent(findings::add));
        joiners.forEach(joiner -> cutOff(joiner).ifPresent(findings::add));
        return findings;
    }

    /** A member that is down loses nothing by going back, and its run must have a way to end. */
    private Optional<Finding> lostAddress(Node node, MemberState end) {
        List<Url> present = MemberTls.of(node).registered();
        return end.peerUrls().stream()
                .map(Url::host)
                .filter(host -> node.facts().addresses().lacks(host)
                        && present.stream().noneMatch(url -> url.host().equals(host))
                        && (forward || node.health().serving()))
                .findFirst()
                .map(host -> new Finding(
                        FindingId.MEMBER_ADDRESS,
                        Finding.Severity.ERROR,
                        node.name(),
                        node.location().host(),
                        (forward ? "The run" : "A rollback") + " would move this member to " + host
                                + ", and its host does not have that address.",
                        "Add the address to the host, and run this command again. Or "
                                + (forward
                                        ? "roll the run back."
                                        : "leave this run in place, finishing it with resume if need be.")));
    }

    private List<Finding> unusable(Node node, MemberRuntime end) {
        List<Defect> defects = new ArrayList<>();
        for (Side side : Side.values()) {
            Credentials credentials = end.credentials(side);
            defects.addAll(credentials.defects());
            if (!credentials.chain().isEmpty()) {
                node
                        .verifier(credentials.authorities())
                        .judge(credentials.pair().orElseThrow().certificate().where(), credentials.chain(), Set.of())
                        .stream()
                        .filter(defect -> defect.kind() == Defect.Kind.VALIDITY)
                        .forEach(defects::add);
            }
        }
        return defects.stream()
                .map(
                        defect -> new Defect(
                                defect.kind(),
                                defect.where(),
                                (forward
                                                ? "The run would install what cannot work. "
                                                : "A rollback would put back what cannot work. ")
                                        + defect.message(),
                                forward
                                        ? "Roll the run back, and start it again with sound certificates."
                                        : "Leave this run in place, finishing it with resume if need be. To install other certificates: etcdtls rotate -f PLAN --certs DIR"))
                .map(defect -> Finding.of(defect, Finding.Severity.ERROR, node.name()))
                .toList();
    }

    /** Every link between a joiner and the others has to work at the end, in both directions. */
    private Optional<Finding> cutOff(Member joiner) {
        for (Member other : membership.members()) {
            if (!states.containsKey(other.name()) || other.id().equals(joiner.id())) {
                continue;
            }
            Optional<String> fault = fault(joiner, other).or(() -> fault(other, joiner));
            if (fault.isPresent()) {
                return Optional.of(new Finding(
                        FindingId.MEMBER_FOREIGN,
                        Finding.Severity.ERROR,
                        joiner.label(),
                        Url.join(joiner.peerUrls()),
                        joiner.label() + " joined after this run began, and "
                                + (forward ? "finishing it" : "a rollback") + " would cut it off: " + fault.get() + ".",
                        remedy(joiner)));
            }
        }
        return Optional.empty();
    }

    private Optional<String> fault(Member from, Member to) {
        if (urls(to).stream().noneMatch(Url::secure)) {
            return Optional.empty();
        }
        Optional<MemberRuntime> dialler = runtime(from);
        Optional<MemberRuntime> listener = runtime(to);
        if (dialler.isEmpty() || listener.isEmpty()) {
            // The run itself stops short of a member of its own that is away.
            return Stream.of(from, to)
                    .filter(member ->
                            joiners.contains(member) && runtime(member).isEmpty())
                    .findFirst()
                    .map(member -> "its host was not reached, so nothing shows that its certificates would do");
        }
        Credentials shown = listener.get().credentials(Side.PEER);
        List<Certificate> own = dialler.get().dialPair().map(Pair::chain).orElse(List.of());
        if (own.isEmpty()) {
            return Optional.of(from.label() + " would have no certificate to dial " + Url.join(urls(to)) + " with");
        }
        if (!verifier(from, dialler.get()).accepts(shown.chain(), Usage.SERVER)) {
            return Optional.of(from.label() + " would not trust the peer certificate of " + to.label());
        }
        return shown.authorities().isEmpty() || verifier(to, listener.get()).accepts(own, Usage.CLIENT)
                ? Optional.empty()
                : Optional.of(to.label() + " would not trust the peer certificate of " + from.label());
    }

    private String remedy(Member joiner) {
        boolean plain = states.values().stream()
                .flatMap(state -> state.peerUrls().stream())
                .noneMatch(Url::secure);
        String needs = runtime(joiner).isEmpty() && joiner.started()
                ? "List " + joiner.label() + " in the plan with its SSH host"
                : plain
                        ? "Move it to http first: etcdctl member update " + joiner.id() + " --peer-urls "
                                + Url.join(joiner.peerUrls().stream()
                                        .map(Url::http)
                                        .toList())
                                + ", set its peer URLs to http, keep its peer certificates, and restart it"
                        : "Give it a peer pair from a CA that the others trust both now and at the end, have it trust their CAs of now and then, and restart it";
        return needs + ". Or remove it: etcdctl member remove " + joiner.id() + ". Then run this command again.";
    }

    private List<Url> urls(Member member) {
        MemberState state = joiners.contains(member) ? null : states.get(member.name());
        return state == null ? member.peerUrls() : state.peerUrls();
    }

    private Optional<MemberRuntime> runtime(Member member) {
        return Optional.ofNullable(previews.get(member.name()))
                .map(RestartPreview::runtime)
                .or(() -> survey.node(member.name()).filter(Node::readable).map(Node::runtime));
    }

    private Verifier verifier(Member member, MemberRuntime runtime) {
        return survey.node(member.name())
                .orElseThrow()
                .verifier(runtime.credentials(Side.PEER).authorities());
    }
}
