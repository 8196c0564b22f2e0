package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.LoadedCas;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Policy;
import java.util.List;
import java.util.Optional;

/** Can etcd load its TLS files, and do its other TLS settings fit them? */
final class TlsFileCheck implements Check.PerNode {

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        for (Side side : Side.values()) {

            Credentials future = outlook.credentials(node, side);
            boolean needed =
                    node.servesTls(side) || (outlook.survey().inUse(node, side) && !outlook.toSecure(node, side));
            if (needed && future.pair().isEmpty() && !node.settings().enabled(side.setting("auto-tls"))) {
                report.error(
                        FindingId.CERT_MISSING,
                        node.where(side.listen()),
                        "The " + side.label() + " port uses https, but etcd is given no " + side.certFile() + " and "
                                + side.keyFile() + ".",
                        "Set both, where etcd reads them.");
            }
            future.pair().ifPresent(pair -> {
                node.verifier(future.authorities())
                        .endsSoon(pair.certificate().where(), pair.chain())
                        .ifPresent(defect -> report.defect(false, defect, ""));
                boolean changed =
                        outlook.brings(node, side) || outlook.changes(node).containsKey(Policy.SUITES);
                CipherSuites.judgeFit(node, pair, changed, report);
                compare(outlook, node, side, pair, report);
            });
            future.trust()
                    .map(file -> node.verifier(List.of()).unreadable(file.where(), file.certificates()))
                    .ifPresent(defects -> report.defects(defects, "etcd will not start with this CA file."));
            allowedNames(outlook, node, side, report);
            unloadedCas(node, side, report);
        }
        node.facts().unreadable().stream()
                .sorted()
                .forEach(path -> report.errorIf(
                        outlook.survey().live(),
                        FindingId.CERT_UNREADABLE,
                        path,
                        "The user that runs etcd (" + node.facts().owner()
                                + ") cannot read this file, or a folder above it.",
                        "Give that user read access."));
    }

    /** A date alone proves no change: a file may have been written again with the same CAs, or in another order. */
    private static void unloadedCas(Node node, Side side, Report report) {
        Optional<Boolean> differ = node.facts().loadedCas().differFromFile(node.runtime(), side);
        if (differ.orElseGet(() -> LoadedCas.writtenSinceStart(node.runtime(), side, node.files()::get))) {
            report.warning(
                    FindingId.CA_NEWER,
                    node.credentials(side).trust().orElseThrow().where(),
                    differ.isPresent()
                            ? "This file holds other CAs than etcd started with. etcd reads it only at start, so it still trusts the old ones."
                            : "This CA file was written after etcd started, and no run has noted what it held then. etcd reads it only at start, so it may trust other CAs.",
                    "Run etcdtls restart, once you are sure of the file.");
        }
    }

    private static void compare(Outlook outlook, Node node, Side side, Pair future, Report report) {
        Optional<Certificate> present = node.credentials(side).chain().stream().findFirst();
        Optional<Certificate> supplied = outlook.wanted()
                .flatMap(wanted ->
                        wanted.supply().of(node.name(), side).chain().stream().findFirst());
        if (future.leaf().isEmpty() || present.isEmpty() || supplied.isEmpty() || present.equals(supplied)) {
            return;
        }
        List<String> dropped = present.get().names().stream()
                .filter(name -> !supplied.get().names().contains(name)
                        && !supplied.get().isFor(name))
                .toList();
        if (future.leaf().equals(present)) {
            report.info(
                    FindingId.CERT_KEPT,
                    future.certificate().where(),
                    "This certificate is in use and differs from the supplied one. A migration leaves it in place.",
                    "Replace it with etcdtls rotate.");
        } else if (!dropped.isEmpty()) {
            report.warning(
                    FindingId.CERT_SAN,
                    future.certificate().where(),
                    "The new certificate drops " + String.join(", ", dropped) + ", which the present one has.",
                    "Reissue it if any client still uses that.");
        }
    }

    private static void allowedNames(Outlook outlook, Node node, Side side, Report report) {
        List<String> rules = Policy.nameRules(side).stream().filter(node::reads).toList();
        if (rules.size() > 1 && outlook.credentials(node, side).pair().isPresent()) {
            report.error(
                    FindingId.CONFIG_MALFORMED,
                    node.where(rules.get(0)),
                    String.join(" and ", rules) + " are set together, so etcd will not start with TLS.",
                    "Keep only one of the two.");
        }
        for (String rule : rules) {
            if (side == Side.CLIENT) {
                gateway(outlook, node, rule, report);
                outlook.client().ifPresent(pair -> requireName(node, rule, pair, report));
            } else {
                outlook.survey()
                        .readable()
                        .forEach(peer -> peerNames(outlook, node, rule, peer, report.with(peer.name())));
            }
        }
    }

    /** The rule holds for the peers that it dials and for those that dial it, which may show another pair. */
    private static void peerNames(Outlook outlook, Node node, String rule, Node peer, Report report) {
        if (outlook.survey().nodes().size() > 1 && peer.location().equals(node.location())) {
            return;
        }
        outlook.credentials(peer, Side.PEER).pair().ifPresent(pair -> requireName(node, rule, pair, report));
        if (!outlook.brings(peer, Side.PEER) && !AutoTls.applies(peer.settings(), Side.PEER)) {
            peer.runtime().peerDialPair().ifPresent(pair -> requireName(node, rule, pair, report));
        }
    }

    private static void requireName(Node node, String rule, Pair pair, Report report) {
        Policy policy = Policy.of(node, node.settings());
        if (refuses(policy, rule, pair)) {
            report.error(
                    FindingId.CERT_ALLOWED_NAME,
                    node.where(rule),
                    rule + " admits only " + String.join(" or ", policy.items(rule)) + ", which "
                            + pair.certificate().where() + " does not have.",
                    "Reissue that certificate with the name, or change the rule under \"settings\" in the plan.");
        }
    }

    static boolean refuses(Policy policy, String rule, Pair pair) {
        return pair.leaf().filter(leaf -> !policy.allows(rule, leaf)).isPresent();
    }

    /** The gateway holds its own server to the rule too, but verifies no chain, and the rule fails without one. */
    private static void gateway(Outlook outlook, Node node, String rule, Report report) {
        boolean on = node.reads("enable-grpc-gateway")
                ? node.settings().enabled("enable-grpc-gateway")
                : !(node.settings().has("config-file") && node.has(Feature.GATEWAY_OFF_IN_FILES));
        boolean added = outlook.wanted()
                .filter(end -> end.from(node).policy().value(rule).isEmpty()
                        || !end.from(node).client().servesTls())
                .isPresent();
        if (on
                && outlook.end(node, Side.CLIENT).servesTls()
                && outlook.credentials(node, Side.CLIENT).pair().isPresent()) {
            report.errorIf(
                    added && node.facts().gateway(),
                    FindingId.CERT_ALLOWED_NAME,
                    node.where(rule),
                    "Under " + rule
                            + " the JSON gateway cannot dial etcd, whatever names the certificates have. That locks out Patroni, APISIX and every other client of /v3 over HTTP.",
                    "Take the rule out, and limit who gets a certificate from the clients' CA. If nothing uses the gateway, set enable-grpc-gateway to false.");
        }
    }
}
