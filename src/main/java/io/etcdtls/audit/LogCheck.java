package io.etcdtls.audit;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.MemberLog;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains the TLS errors in etcd's recent log, and makes sure that the canary will be able to read it. */
final class LogCheck implements Check.PerNode {
    private record Meaning(String pattern, String cause, String remedy) {}

    private static final List<Meaning> MEANINGS = List.of(
            new Meaning(
                    "incompatible key usage",
                    "A caller's certificate lacks clientAuth.",
                    "Reissue it with serverAuth and clientAuth."),
            new Meaning(
                    "has expired or is not yet valid|expired certificate",
                    "A certificate is outside its dates, by this host's clock.",
                    "Run etcdtls certs expiry, and check the clocks."),
            new Meaning(
                    "unknown authority|unknown certificate authority",
                    "One side does not trust the other's CA.",
                    "Compare the CA files, and restart a member whose CA file changed."),
            new Meaning(
                    "does not match any of DNSNames|certificate is valid for|doesn't contain any IP SANs|not valid for any names",
                    "An address or name is missing from a certificate.",
                    "Reissue it with that SAN."),
            new Meaning(
                    "does not look like a TLS handshake|oversized record",
                    "One side speaks plaintext and the other TLS.",
                    "Correct the scheme in that client or peer URL."),
            new Meaning(
                    "HTTP response to HTTPS client",
                    "A peer is registered as https and still listens on http.",
                    "Run etcdtls resume or etcdtls rescue."),
            new Meaning("didn't provide a certificate", "A caller showed no certificate.", "Give that client a pair."),
            new Meaning(
                    "private key does not match",
                    "A key and its certificate do not belong together.",
                    "Install them as a pair."),
            new Meaning(
                    "bad certificate",
                    "The other side refused a certificate, and only its own log says why.",
                    "Read the findings for the member or client at that address."));

    private static final Pattern DIALS_A_PEER =
            Pattern.compile("rafthttp|peer ?URL|remote-member-id|version of member|cluster_util");
    private static final Pattern REJECTED = Pattern.compile(
            "rejected connection(?! on client endpoint).*?(?:\"remote-addr\":|from )\"\\[?([^\"]+?)]?:\\d+\"");

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        List<String> log = stillTrue(outlook.survey(), node);
        for (Meaning meaning : MEANINGS) {
            Pattern pattern = Pattern.compile(meaning.pattern());
            log.stream()
                    .filter(line -> pattern.matcher(line).find())
                    .reduce((earlier, later) -> later)
                    .ifPresent(line -> report.info(
                            FindingId.LOG_TLS,
                            "recent log",
                            meaning.cause() + " etcd logged: " + MemberLog.shorten(line),
                            meaning.remedy()));
        }
        boolean watches = outlook.wanted()
                        .filter(wanted -> !wanted.terms().canary().isZero())
                        .isPresent()
                && Step.Canary.of(outlook.impact(node)) != Step.Canary.NONE;
        if (watches && !node.has(Feature.LOGS_REJECTED_CLIENTS)) {
            report.warning(
                    FindingId.CANARY_LOG,
                    node.location().host(),
                    "etcd logs rejected clients only from 3.3, so there is no canary here. The run still looks for clients first.",
                    "When the rarer clients are due, run etcdtls clients -f PLAN --watch 10m.");
        } else if (watches && !MemberLog.readable(node)) {
            report.error(
                    FindingId.CANARY_LOG,
                    node.location().host(),
                    "The canary cannot see rejected clients here: its log is unknown.",
                    "Give the member a log-file in the plan. Or lower this check, which keeps the look for clients before the run.");
        } else if (watches) {
            QuietLog.cause(node)
                    .ifPresent(cause -> report.error(
                            FindingId.CANARY_LOG,
                            cause.where(),
                            "The canary cannot see rejected clients here: " + cause.text()
                                    + " keeps them out of the log that it reads.",
                            "Remove that setting and run etcdtls restart, or name a log-file in the plan if the lines go to one."
                                    + " Or lower this check, which keeps the look for clients before the run."));
        }
    }

    /**
     * Leaves out what members logged about each other, once the survey has shown each of this one's links to work. Every
     * switch of a peer URL leaves such lines, and so do our own probes while it is under way.
     */
    private static List<String> stillTrue(Survey survey, Node node) {
        List<Link> links = survey.links().stream()
                .filter(link -> link.touches(node.name()))
                .toList();
        if (links.isEmpty() || !links.stream().allMatch(Link::works)) {
            return node.facts().log();
        }
        Set<String> peers = survey.others(node).stream()
                .flatMap(other -> Stream.concat(
                        other.facts().sources().values().stream(),
                        other.publicUrls(Side.PEER).stream().map(Url::host)))
                .map(Addresses::canonical)
                .collect(Collectors.toSet());
        // Older releases do not say which port rejected a caller, so there a client on a peer's host passes for the
        // peer.
        return node.facts().log().stream()
                .filter(line -> !DIALS_A_PEER.matcher(line).find()
                        && REJECTED.matcher(line)
                                .results()
                                .noneMatch(caller -> peers.contains(Addresses.canonical(caller.group(1)))))
                .toList();
    }
}
