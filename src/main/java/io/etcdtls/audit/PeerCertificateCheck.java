package io.etcdtls.audit;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Will every other member accept this one, both as a listener and as a caller? */
final class PeerCertificateCheck implements Check {
    @Override
    public void run(Survey survey, Consumer<Finding> sink) {
        // Members mostly share CAs and a clock, so each distinct verdict is asked for once.
        Set<Verifier> verifiers = new LinkedHashSet<>();
        for (Node node : survey.readable()) {
            List<Certificate> authorities = survey.credentials(node, Side.PEER).authorities();
            if (!authorities.isEmpty() && survey.live()) {
                verifiers.add(node.verifier(authorities));
            }
        }
        for (Node node : survey.readable()) {
            Report report = new Report(node.name(), sink);
            Credentials credentials = survey.credentials(node, Side.PEER);
            credentials.defects().forEach(defect -> report.defect(true, defect, ""));
            Optional<Pair> dialling = node.runtime()
                    .peerDialPair()
                    // Nobody judges a self-made pair.
                    .filter(pair -> !AutoTls.applies(node.settings(), Side.PEER))
                    .filter(pair -> credentials
                            .pair()
                            .equals(node.runtime().credentials(Side.PEER).pair()));
            dialling.ifPresent(pair -> pair.defects().forEach(defect -> report.defect(true, defect, "")));
            Collection<Verifier> judges = survey.live() ? verifiers : offlineJudges(survey, node);
            credentials.pair().filter(pair -> pair.leaf().isPresent()).ifPresent(pair -> {
                judge(node, pair, dialling.isPresent() ? Set.of(Usage.SERVER) : Set.of(Usage.values()), judges, report);
                Names.check(
                        node, pair, node.publicUrls(Side.PEER), true, "Peers that dial it would refuse it.", report);
            });
            dialling.filter(pair -> pair.leaf().isPresent())
                    .ifPresent(pair -> judge(node, pair, Set.of(Usage.CLIENT), judges, report));
            sources(survey, node, dialling.or(credentials::pair), report);
        }
    }

    /** Copies may come from many clusters, so only the members that this one lists have a say. */
    private static List<Verifier> offlineJudges(Survey survey, Node node) {
        Set<String> listed = node.settings().initialCluster().keySet();
        return survey.nodes().stream()
                .filter(other -> other.location().equals(node.location())
                        || (listed.contains(other.name())
                                && other.settings()
                                        .value("initial-cluster")
                                        .equals(node.settings().value("initial-cluster"))))
                .map(other -> survey.credentials(other, Side.PEER).authorities())
                .filter(authorities -> !authorities.isEmpty())
                .distinct()
                .map(node::verifier)
                .toList();
    }

    private static void judge(Node node, Pair pair, Set<Usage> usages, Collection<Verifier> judges, Report report) {
        String where = pair.certificate().where();
        List<Defect> defects = judges.isEmpty()
                ? node.verifier(List.of()).judgeAlone(where, pair.chain(), usages)
                : judges.stream()
                        .flatMap(judge -> judge.judge(where, pair.chain(), usages).stream())
                        .toList();
        defects.forEach(defect -> report.defect(
                true,
                defect,
                defect.kind() == Defect.Kind.USAGE
                        ? node.name() + " both listens for its peers and dials them with it, and they would reject it."
                        : ""));
    }

    private static void sources(Survey survey, Node node, Optional<Pair> pair, Report report) {
        Optional<Certificate> leaf = pair.flatMap(Pair::leaf);
        for (Node peer : survey.live() ? survey.readable() : List.<Node>of()) {
            boolean checks = peer.has(Feature.CHECKS_PEER_SOURCE_ADDRESS)
                    && !peer.settings().enabled("peer-skip-client-san-verification")
                    && !peer.settings().enabled("experimental-peer-skip-client-san-verification");
            if (!checks || peer.location().equals(node.location())) {
                continue;
            }
            for (Url url : peer.member().map(Member::peerUrls).orElse(List.of())) {
                String source = node.facts().sources().get(url.host());
                if (source == null) {
                    leaf.ifPresent(present -> report.info(
                            FindingId.PEER_SOURCE_ADDRESS,
                            node.location().host(),
                            "The address that this host dials its peers from is unknown, so only the gate will prove it.",
                            "Install iproute2 to have it checked beforehand."));
                } else if (leaf.isPresent()
                        && !admits(leaf.get(), source, peer.facts().lookups())) {
                    report.error(
                            FindingId.PEER_SOURCE_ADDRESS,
                            pair.orElseThrow().certificate().where(),
                            "This host dials its peers from " + source + ", and its certificate has "
                                    + leaf.get().describeNames()
                                    + ". etcd checks a caller's address against its certificate.",
                            "Reissue it with IP:" + source + ", or correct the route.");
                } else if (leaf.isEmpty()
                        && node.publicUrls(Side.PEER).stream()
                                .allMatch(own -> Addresses.literal(own.host()).isPresent()
                                        && !Addresses.canonical(own.host()).equals(source))) {
                    report.warning(
                            FindingId.PEER_SOURCE_ADDRESS,
                            node.location().host(),
                            "This host dials its peers from " + source
                                    + ", which is not in its peer URL. etcd will check that address against its certificate.",
                            "Put IP:" + source + " in its certificate. Those that etcdtls issues have it.");
                }
            }
        }
    }

    /** etcd's rule: no SANs at all, a matching IP SAN, or a DNS SAN that the receiver can tie to the address. */
    private static boolean admits(Certificate leaf, String source, Map<String, List<String>> lookups) {
        List<String> reverse = lookups.getOrDefault(source, List.of());
        return leaf.names().isEmpty()
                || leaf.isFor(source)
                || leaf.dnsNames().stream()
                        .anyMatch(name -> name.startsWith("*.")
                                ? reverse.stream().anyMatch(found -> found.endsWith(name.substring(1)))
                                : reverse.contains(name)
                                        || lookups.getOrDefault(name, List.of()).contains(source));
    }
}
