package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.MemberLog;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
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
    public void run(Survey survey, Node node, Report report) {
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
        boolean watches = survey.intent()
                .filter(intent -> !intent.canary().isZero()
                        && (intent.kind() == Intent.Kind.DROP_OLD_CA
                                || survey.leavesAutoTls(node, Side.CLIENT)
                                || (intent.kind() == Intent.Kind.MIGRATE
                                        && intent.goal().closesPlaintext()
                                        && node.settings().listeners(Side.CLIENT).stream()
                                                .anyMatch(url -> url.plain()
                                                        && (intent.goal().plaintext() == Goal.Plaintext.CLOSE
                                                                || !url.loopback())))))
                .isPresent();
        if (watches && (!node.has(Feature.LOGS_REJECTED_CLIENTS) || !MemberLog.readable(node))) {
            report.error(
                    FindingId.CANARY_LOG,
                    node.location().host(),
                    "The canary cannot see rejected clients here: "
                            + (node.has(Feature.LOGS_REJECTED_CLIENTS)
                                    ? "its log is unknown."
                                    : "etcd logs them only from 3.3."),
                    (node.has(Feature.LOGS_REJECTED_CLIENTS)
                                    ? "Give the member a log-file in the plan. Or check"
                                    : "Check")
                            + " with etcdtls status that clients have moved, and set the canary to 0s.");
        } else if (watches) {
            QuietLog.cause(node)
                    .ifPresent(
                            cause -> report.error(
                                    FindingId.CANARY_LOG,
                                    cause.where(),
                                    "The canary cannot see rejected clients here: " + cause.text()
                                            + " keeps them out of the log that it reads.",
                                    "Remove that setting and restart the member, or name a log-file in the plan if the lines go to one."
                                            + " Or check with etcdtls status that clients have moved, and set the canary to 0s."));
        }
    }
}
