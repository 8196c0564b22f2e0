package io.etcdtls.audit;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Node;
import java.util.List;

/** Compares a certificate's SANs with the URLs that lead to it. */
record Names(Node node, Pair pair, Report report) {

    void require(List<Url> urls, boolean blocking, String consequence) {
        Certificate leaf = pair.leaf().orElseThrow();
        List<String> missing = urls.stream()
                .filter(url -> url.network() && !url.wildcard())
                .map(Url::host)
                .distinct()
                .filter(host -> !node.verifier(List.of()).isFor(leaf, host))
                .map(host -> (Addresses.literal(host).isPresent() ? "IP:" : "DNS:") + host)
                .toList();
        if (!missing.isEmpty()) {
            report.errorIf(
                    blocking,
                    FindingId.CERT_SAN,
                    pair.certificate().where(),
                    "This certificate has " + leaf.describeNames() + ", and lacks " + String.join(", ", missing) + ". "
                            + (leaf.names().isEmpty() ? "Go ignores the common name. " : "") + consequence,
                    "Reissue it with " + String.join(", ", missing) + " among its SANs.");
        }
    }
}
