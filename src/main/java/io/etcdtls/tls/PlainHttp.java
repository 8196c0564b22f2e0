package io.etcdtls.tls;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.OperatorFiles;
import io.etcdtls.pki.Credentials;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A member as a revert leaves it. */
final class PlainHttp {
    private PlainHttp() {}

    static MemberTls of(Node node, MemberTls present, int sparePort) {
        return present.with(Side.CLIENT, offSparePort(present.client(), sparePort, ClientUrls.canSharePort(node)))
                .eachPort((side, port) -> new Port(
                        onHttp(port.listen()),
                        onHttp(port.http()),
                        onHttp(port.advertise()),
                        Credentials.NONE,
                        Port.Admission.ANYONE))
                .registeredAt(onHttp(present.registered()))
                .with(policyWithoutTls(node, present.policy()));
    }

    /** A listener on the spare port was there only for the second scheme, and must not become a new way in. */
    private static Port offSparePort(Port port, int sparePort, boolean sharesPort) {
        List<Url> spare =
                port.listen().stream().filter(url -> url.port() == sparePort).toList();
        List<Url> usual =
                port.listen().stream().filter(url -> !spare.contains(url)).toList();
        Optional<Url> first = usual.stream().filter(Url::network).findFirst();
        if (first.isEmpty()) {
            return port;
        }
        UnaryOperator<Url> back =
                url -> url.port() == sparePort ? url.withPort(first.get().port()) : url;
        List<Url> advertise = Wanted.each(port.advertise(), back);
        if (spare.stream().allMatch(Url::loopback)
                || usual.stream().anyMatch(url -> url.network() && !url.loopback())) {
            return port.at(usual, port.http(), advertise);
        }
        // Only the spare port reaches the network. "plaintext: loopback" leaves that behind where the schemes cannot
        // share a port. Anywhere else it is the member's real port.
        if (sharesPort || spare.stream().anyMatch(Url::plain)) {
            return port;
        }
        List<Url> moved = Wanted.each(spare, back);
        Stream<Url> beside = usual.stream().filter(url -> moved.stream().noneMatch(other -> other.covers(url)));
        return port.at(Stream.concat(moved.stream(), beside).toList(), port.http(), advertise);
    }

    /** Scrapers keep their ports, on http. Any other setting that only our drop-in gives goes, so that the drop-in can. */
    private static Policy policyWithoutTls(Node node, Policy present) {
        Map<String, String> metrics = Map.of(
                "metrics",
                present.value("metrics"),
                Policy.METRICS_URLS,
                present.metricsUrls().stream().anyMatch(Url::secure)
                        ? Url.join(onHttp(present.metricsUrls()))
                        : present.value(Policy.METRICS_URLS));
        return Policy.of(node, OperatorFiles.of(node.deployment()).alone().settings())
                .with(metrics);
    }

    private static List<Url> onHttp(List<Url> urls) {
        return Wanted.each(urls, Url::http);
    }
}
