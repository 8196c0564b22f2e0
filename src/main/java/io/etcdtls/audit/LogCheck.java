package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.MemberLog;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.regex.Pattern;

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

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        for (Meaning meaning : MEANINGS) {
            Pattern pattern = Pattern.compile(meaning.pattern());
            node.facts().log().stream()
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
                    "Run etcdtls clients --watch when the rarer clients are due.");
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
                            "Remove that setting and restart the member, or name a log-file in the plan if the lines go to one."
                                    + " Or lower this check, which keeps the look for clients before the run."));
        }
    }
}
