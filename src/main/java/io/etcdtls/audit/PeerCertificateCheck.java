package io.etcdtls.audit;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Will every other member accept this one, both as a listener and as a caller? */
final class PeerCertificateCheck implements Check.PerNode {
    private static final String SRV = "discovery-srv";

    /** A peer's trust, and the usages that it would ask for. */
    private record Judge(Verifier verifier, Set<Usage> usages, String remark) {}

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        Credentials credentials = outlook.credentials(node, Side.PEER);
        Credentials given = outlook.given(node, Side.PEER);
        report.defects(given.defects(), "");
        Optional<Pair> dialPair = node.runtime()
                .peerDialPair()
                // Nobody judges a self-made pair.
                .filter(pair -> !AutoTls.applies(node.settings(), Side.PEER))
                .filter(pair -> given.pair().equals(node.credentials(Side.PEER).pair()));
        dialPair.ifPresent(pair -> report.defects(pair.defects(), ""));
        Optional<Pair> dialling = dialPair.map(Pair::judgeable);
        List<Judge> judges = judges(outlook, node);
        credentials.pair().filter(pair -> pair.leaf().isPresent()).ifPresent(pair -> {
            Set<Usage> asMember = dialling.isPresent() ? Set.of(Usage.SERVER) : Set.of(Usage.values());
            judge(node, pair, node.proxy() ? Set.of(Usage.CLIENT) : asMember, judges, report);
            Names names = new Names(node, pair, report);
            names.require(outlook.publicUrls(node, Side.PEER), true, "Peers that dial it would refuse it.");
            srvDomain(outlook, node, names);
        });
        dialling.filter(pair -> pair.leaf().isPresent())
                .ifPresent(pair -> judge(node, pair, Set.of(Usage.CLIENT), judges, report));
        sources(outlook, node, dialling.or(credentials::pair), report);
    }

    /** Members mostly share CAs and a clock, so each distinct verdict is asked for once. */
    private static List<Judge> judges(Outlook outlook, Node node) {
        List<Judge> judges = new ArrayList<>();
        for (Node other : outlook.survey().readable()) {
            boolean itself = other.location().equals(node.location());
            // Copies may come from many clusters, so only the members that this one lists have a say.
            if (!outlook.survey().live() && !itself && !sameDomain(node, other) && !lists(node, other)) {
                continue;
            }
            Credentials future = outlook.credentials(other, Side.PEER);
            if (!future.authorities().isEmpty()) {
                judges.add(new Judge(other.verifier(future.authorities()), Set.of(Usage.values()), ""));
            } else if (future.trust().isEmpty() && !itself && !outlook.toSecure(other, Side.PEER)) {
                Set<Usage> usages = asksForCertificate(outlook, other) ? Set.of(Usage.values()) : Set.of(Usage.SERVER);
                String remark = other.name() + " has no peer CA file, so it trusts only its system's store.";
                other.runtime()
                        .systemCas()
                        .ifPresent(store -> judges.add(new Judge(other.verifier(store), usages, remark)));
            }
        }
        return judges.stream().distinct().toList();
    }

    private static boolean lists(Node node, Node other) {
        String members = node.settings().value("initial-cluster");
        return members.equals(other.settings().value("initial-cluster"))
                && node.settings().initialCluster().containsKey(other.name());
    }

    private static boolean sameDomain(Node node, Node other) {
        return node.settings().has(SRV)
                && node.settings().value(SRV).equals(other.settings().value(SRV));
    }

    /** A member with no peer CA file that finds its peers in DNS checks them for the domain, and not for their own names. */
    private static void srvDomain(Outlook outlook, Node node, Names names) {
        List<Node> askers = outlook.survey().readable().stream()
                .filter(other -> sameDomain(node, other) && other.has(Feature.ASKS_PEERS_FOR_THE_SRV_DOMAIN))
                .filter(other -> other.has(Feature.TRUSTED_CA_FILE_SPARES_THE_SRV_DOMAIN)
                        ? outlook.credentials(other, Side.PEER).trust().isEmpty()
                        : !other.settings().has("peer-ca-file"))
                .toList();
        String domain = node.settings().value(SRV);
        if (!askers.isEmpty()
                && !domain.contains(SourceText.UNKNOWN)
                && node.publicUrls(Side.PEER).stream().anyMatch(Url::secure)) {
            names.require(
                    List.of(new Url("https", domain, 0)),
                    askers.stream().anyMatch(other -> StartupCheck.startsEmpty(outlook, other)),
                    "A peer that starts with no data looks for the domain of " + SRV + " in it, and would refuse it.");
        }
    }

    private static boolean asksForCertificate(Outlook outlook, Node node) {
        return outlook.credentials(node, Side.PEER).trust().isPresent()
                || outlook.toSecure(node, Side.PEER)
                || node.settings().enabled(Side.PEER.certAuth());
    }

    private static void judge(Node node, Pair pair, Set<Usage> usages, List<Judge> judges, Report report) {
        String where = pair.certificate().where();
        if (judges.isEmpty()) {
            node.verifier(List.of())
                    .judgeAlone(where, pair.chain(), usages)
                    .forEach(defect -> report(node, defect, "", report));
        }
        for (Judge judge : judges) {
            Set<Usage> asked = usages.stream().filter(judge.usages::contains).collect(Collectors.toSet());
            if (!asked.isEmpty()) {
                judge.verifier
                        .judge(where, pair.chain(), asked)
                        .forEach(defect -> report(node, defect, judge.remark, report));
            }
        }
    }

    private static void report(Node node, Defect defect, String remark, Report report) {
        String use = node.proxy()
                ? "This proxy dials the members with it"
                : node.name() + " both listens for its peers and dials them with it";
        report.defect(true, defect, defect.kind() == Defect.Kind.USAGE ? use + ", and they would reject it." : remark);
    }

    private static void sources(Outlook outlook, Node node, Optional<Pair> pair, Report report) {
        Optional<Certificate> leaf = pair.flatMap(Pair::leaf);
        for (Node peer : outlook.survey().live() ? outlook.survey().readable() : List.<Node>of()) {
            boolean checks = peer.has(Feature.CHECKS_PEER_SOURCE_ADDRESS)
                    && asksForCertificate(outlook, peer)
                    && Stream.of("peer-skip-client-san-verification", "experimental-peer-skip-client-san-verification")
                            .noneMatch(key -> peer.reads(key) && peer.settings().enabled(key));
            if (!checks || peer.location().equals(node.location())) {
                continue;
            }
            for (Url url : peer.registered()) {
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
                        && pair.map(files -> files.certificate().seen()).orElse(true)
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
