package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.Set;

/** Will clients, and etcd's own JSON gateway, accept the client port's certificate? */
final class ServerCertificateCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        Credentials credentials = outlook.credentials(node, Side.CLIENT);
        report.defects(outlook.given(node, Side.CLIENT).defects(), "");
        if (credentials.chain().isEmpty()) {
            return;
        }

        Pair pair = credentials.pair().orElseThrow();
        String where = pair.certificate().where();
        Verifier verifier = node.verifier(credentials.authorities());
        boolean fresh = !credentials.pair().equals(node.credentials(Side.CLIENT).pair());
        // The CA file says whom the port trusts. A certificate in use may well come from another CA that clients know.
        boolean anchored = !credentials.authorities().isEmpty()
                && (fresh || !verifier.paths(pair.chain()).isEmpty());
        List<Defect> defects = anchored
                ? verifier.judge(where, pair.chain(), Set.of(Usage.SERVER))
                : verifier.judgeAlone(where, pair.chain(), Set.of(Usage.SERVER));
        report.defects(defects, "");

        boolean demands =
                outlook.wanted().isPresent() ? outlook.demandsCertificate(node) : node.demandsCertificate(Side.CLIENT);
        if (defects.isEmpty()
                && demands
                && node.has(Feature.GRPC)
                && !node.proxy()
                && !credentials.authorities().isEmpty()
                && !node.settings().has("client-cert-file")) {
            verifier.judge(where, pair.chain(), Set.of(Usage.CLIENT))
                    .forEach(defect -> report.defect(
                            fresh && node.facts().gateway(),
                            defect,
                            "The JSON gateway dials etcd with this certificate, and would stop working."));
        }

        Names names = new Names(node, pair, report);
        List<String> planned =
                outlook.wanted().map(end -> end.terms().addressing().names()).orElse(List.of());
        names.require(
                planned.stream().map(name -> new Url("https", name, 0)).toList(),
                outlook.brings(node, Side.CLIENT),
                "The plan lists that under certificates.names.");
        names.require(
                outlook.publicUrls(node, Side.CLIENT), true, "Clients that follow the advertised URL would refuse it.");
        List<String> advertised =
                node.publicUrls(Side.CLIENT).stream().map(Url::host).toList();
        List<Url> others = node.settings().listeners(Side.CLIENT).stream()
                .filter(url -> (fresh || url.secure()) && !advertised.contains(url.host()))
                .toList();
        names.require(others, false, "Clients that use that listener would refuse it.");
    }
}
