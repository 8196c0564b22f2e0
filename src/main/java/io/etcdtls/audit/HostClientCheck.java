package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.ClientProgram;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.survey.MemberRuntime;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Policy;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Can the API servers and gRPC proxies on a member's host get in, and will the pairs that kubeadm keeps there do? */
final class HostClientCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report ofMember) {
        // The cluster itself works, so a rescue must not take these for faults to repair.
        Report report = ofMember.mattering(Matters.TO_A_RESTART);
        // A run may be what cures these, and the look for clients guards it. So they are errors only in a plain audit.
        boolean blocking = outlook.wanted().isEmpty();
        Set<List<Certificate>> judged = new HashSet<>();
        for (ClientProgram program : node.facts().clients()) {
            Optional<PemFile> shown = program.certificate().map(file -> MemberRuntime.pem(file.realPath(), file));
            if (program.grpcProxy() && node.has(Feature.GRPC_PROXY_REFUSES_COMMON_NAMES)) {
                shown.ifPresent(file -> commonName(file, blocking, report));
            }
            // A host may also run the client of another cluster.
            List<Url> dialled = program.endpoints().stream()
                    .filter(url -> leadsTo(node, url))
                    .toList();
            for (Url url : dialled) {
                if (node.settings().listeners(Side.CLIENT).stream()
                        .noneMatch(listener -> listener.scheme().equals(url.scheme()))) {
                    report.errorIf(
                            blocking,
                            FindingId.URL_SCHEME,
                            program.where(),
                            program.label() + " dials " + url + ", and this member does not serve " + url.scheme()
                                    + ".",
                            "Correct its endpoints; etcdtls clients prints the settings.");
                }
            }
            if (outlook.survey().inUse(node, Side.CLIENT) && dialled.stream().anyMatch(Url::secure)) {
                overTls(node, program, blocking, report);
                shown.ifPresent(file -> {
                    judged.add(file.certificates());
                    // A copy of a host may leave out what is not etcd's.
                    boolean certain = file.present() || outlook.survey().live();
                    certificate(node, file, blocking && certain, program.label() + " shows it to etcd.", report);
                });
            }
        }
        node.kubeadm().stream()
                .flatMap(pki -> pki.clients().values().stream())
                .filter(pair -> !judged.contains(pair.chain()))
                .forEach(pair ->
                        certificate(node, pair.certificate(), false, "kubeadm keeps it for a client of etcd.", report));
    }

    private static boolean leadsTo(Node node, Url url) {
        List<Url> listeners = node.settings().listeners(Side.CLIENT);
        return Stream.concat(node.publicUrls(Side.CLIENT).stream(), listeners.stream())
                        .anyMatch(own -> own.authority().equals(url.authority()))
                || (url.loopback() && listeners.stream().anyMatch(own -> own.covers(url)));
    }

    private static void commonName(PemFile file, boolean blocking, Report report) {
        file.certificates().stream()
                .limit(1)
                .filter(leaf -> !leaf.commonName().isEmpty())
                .forEach(leaf -> report.errorIf(
                        blocking,
                        FindingId.GATEWAY_CN,
                        file.where(),
                        "The gRPC proxy will not start with this certificate as its --cert, because it has a common name ("
                                + leaf.commonName() + ").",
                        "Issue it a pair with --no-common-name."));
    }

    private static void overTls(Node node, ClientProgram program, boolean blocking, Report report) {
        if (program.certificate().isEmpty() && node.demandsCertificate(Side.CLIENT)) {
            report.errorIf(
                    blocking,
                    FindingId.CERT_MISSING,
                    program.where(),
                    program.label() + " shows no certificate to a port that demands one.",
                    "Give it a client pair.");
        }
        List<Certificate> server = node.credentials(Side.CLIENT).judgeable().chain();
        program.authorities()
                .filter(HostFile::isFile)
                .map(file -> MemberRuntime.pem(file.realPath(), file))
                .filter(file -> !server.isEmpty()
                        && node.verifier(file.certificates()).paths(server).isEmpty())
                .ifPresent(file -> report.errorIf(
                        blocking,
                        FindingId.CERT_CHAIN,
                        file.where(),
                        program.label() + " trusts this CA file, to which the member's certificate does not lead.",
                        "Add etcd's CA to it, and restart that program."));
    }

    private static void certificate(Node node, PemFile file, boolean blocking, String use, Report report) {
        if (!node.demandsCertificate(Side.CLIENT) || file.where().contains(SourceText.UNKNOWN)) {
            return;
        }
        Pair pair = new Pair(file, PemFile.unseen(file.where()));
        pair.defects().forEach(defect -> report.defect(blocking, defect, use));
        List<Certificate> chain = pair.judgeable().chain();
        List<Certificate> trusted = node.credentials(Side.CLIENT).authorities();
        if (chain.isEmpty() || trusted.isEmpty()) {
            return;
        }
        // The verifier's remedies are those for a member's certificate.
        String remedy = node.kubeadm().isPresent()
                ? "Renew it with \"kubeadm certs renew\" or \"etcdtls rotate -f PLAN\"."
                : "Issue that client a new pair from etcd's CA.";
        Verifier verifier = node.verifier(trusted);
        verifier.judge(file.where(), chain, Set.of(Usage.CLIENT))
                .forEach(defect -> report.errorIf(
                        blocking, FindingId.of(defect.kind()), file.where(), defect.message() + " " + use, remedy));
        // A CA that ends is reported for the member itself.
        node.verifier(List.of())
                .endsSoon(file.where(), chain)
                .ifPresent(defect ->
                        report.warning(FindingId.CERT_VALIDITY, file.where(), defect.message() + " " + use, remedy));
        node.runtime()
                .revoked(Side.CLIENT)
                .listed(pair)
                .ifPresent(serial -> report.errorIf(
                        blocking,
                        FindingId.CERT_REVOKED,
                        file.where(),
                        "The member's revocation list has serial number " + serial + " of this certificate. " + use,
                        remedy));
        Policy policy = Policy.of(node, node.settings());
        Policy.nameRules(Side.CLIENT).stream()
                .filter(rule -> !policy.allows(rule, chain.get(0)))
                .forEach(rule -> report.errorIf(
                        blocking,
                        FindingId.CERT_ALLOWED_NAME,
                        file.where(),
                        rule + " does not admit this certificate. " + use,
                        "Reissue it with an allowed name, or change the rule."));
    }
}
