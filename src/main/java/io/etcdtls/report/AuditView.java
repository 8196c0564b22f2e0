package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** An audit, as text or as JSON. */
public final class AuditView {
    private static final int MAX_MATRIX_MEMBERS = 12;

    private AuditView() {}

    public static void show(Outputs outputs, Optional<Survey> survey, Audit audit) {
        if (outputs.json()) {
            outputs.document(json -> {
                writeFindings(audit).write(json);
                if (survey.isPresent()) {
                    writeCluster(survey.get()).write(json);
                }
            });
        } else {
            survey.ifPresent(seen -> cluster(outputs.out(), seen));
            findings(outputs.out(), audit);
            outputs.out().line(summary(audit));
        }
    }

    /** For a command that stops because of the audit. */
    public static void refuse(Outputs outputs, Audit audit) {
        outputs.event("audit", writeFindings(audit));
        findings(outputs.err(), audit.only(Finding::error));
        outputs.err().line(outputs.changes().describe());
    }

    public static void cluster(Screen screen, Survey survey) {
        survey.membership()
                .ifPresent(list -> screen.line("Cluster " + list.clusterId() + ": "
                        + count(list.voters().size(), "voter") + ", quorum " + list.quorum() + "\n"));
        screen.table(members(survey));
        screen.blank();
        if (!survey.links().isEmpty() && survey.nodes().size() <= MAX_MATRIX_MEMBERS) {
            screen.table(matrix(survey.nodes().stream().map(Node::name).toList(), survey.links()));
            screen.blank();
        }
    }

    static List<List<String>> members(Survey survey) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "HOST", "ROLE", "ETCD", "PEER", "CLIENT", "STARTED BY")));
        for (Node node : survey.nodes()) {
            Function<Side, String> scheme =
                    side -> node.readable() ? Url.schemes(node.settings().listeners(side)) : "?";
            String role = role(survey, node);
            rows.add(List.of(
                    node.name(),
                    node.location().host(),
                    role.matches("down|unreachable") ? Screen.tone(Screen.Tone.BAD, role) : role,
                    node.version().map(Version::toString).orElse("?"),
                    scheme.apply(Side.PEER),
                    scheme.apply(Side.CLIENT),
                    node.deployment().label()));
        }
        return rows;
    }

    public static String role(Survey survey, Node node) {
        if (!survey.live() || node.problem().isPresent()) {
            return survey.live() ? "unreachable" : "copy";
        }
        return !node.health().serving()
                ? "down"
                : node.health().leader()
                        ? "leader"
                        : node.member().filter(Member::learner).isPresent() ? "learner" : "follower";
    }

    static List<List<String>> matrix(List<String> names, List<Link> links) {
        List<List<String>> rows = new ArrayList<>(
                List.of(Stream.concat(Stream.of("FROM \\ TO"), names.stream()).toList()));
        for (String from : names) {
            rows.add(Stream.concat(
                            Stream.of(from),
                            names.stream()
                                    .map(to -> links.stream()
                                            .filter(link -> link.from().equals(from)
                                                    && link.to().equals(to))
                                            .findFirst()
                                            .map(link -> switch (link.state()) {
                                                case WORKS -> Screen.tone(Screen.Tone.GOOD, link.detail());
                                                case FAILS -> Screen.tone(Screen.Tone.BAD, "FAILS");
                                                case UNKNOWN -> "?";
                                            })
                                            .orElse(from.equals(to) ? "-" : "?")))
                    .toList());
        }
        return rows;
    }

    public static void findings(Screen screen, Audit audit) {
        for (Finding finding : audit.findings()) {
            Screen.Tone tone = finding.error()
                    ? Screen.Tone.BAD
                    : finding.severity() == Finding.Severity.WARNING ? Screen.Tone.WARN : Screen.Tone.NOTE;
            screen.line(Screen.tone(
                            tone,
                            finding.severity().label() + " " + finding.id().id())
                    + (finding.member().isEmpty() ? "" : "  " + finding.member()) + "  " + finding.where());
            screen.paragraph("  ", finding.message());
            screen.paragraph("  ", finding.remedy());
        }
    }

    /** The warnings that matter to someone who is about to change the cluster. Plaintext is why they came. */
    public static Audit notable(Audit audit) {
        return audit.only(finding -> finding.error()
                || (finding.severity() == Finding.Severity.WARNING && finding.id() != FindingId.PLAINTEXT_OPEN)
                || finding.id() == FindingId.CERT_KEPT);
    }

    static String summary(Audit audit) {
        Function<Finding.Severity, Long> of = severity -> audit.findings().stream()
                .filter(finding -> finding.severity() == severity)
                .count();
        return count(of.apply(Finding.Severity.ERROR), "error") + ", "
                + count(of.apply(Finding.Severity.WARNING), "warning") + ".";
    }

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    public static JsonLine.Fields writeFindings(Audit audit) {
        return json -> {
            json.writeArrayFieldStart("findings");
            for (Finding finding : audit.findings()) {
                json.writeStartObject();
                json.writeStringField("id", finding.id().id());
                json.writeStringField("severity", finding.severity().label());
                json.writeStringField("member", finding.member().isEmpty() ? null : finding.member());
                json.writeStringField("message", finding.message());
                json.writeStringField("where", finding.where());
                json.writeStringField("remedy", finding.remedy());
                json.writeEndObject();
            }
            json.writeEndArray();
        };
    }

    public static JsonLine.Fields writeCluster(Survey survey) {
        return json -> {
            json.writeStringField(
                    "cluster", survey.membership().map(Membership::clusterId).orElse(null));
            json.writeArrayFieldStart("members");
            for (Node node : survey.nodes()) {
                json.writeStartObject();
                json.writeStringField("name", node.name());
                json.writeStringField("host", node.location().host());
                json.writeStringField("role", role(survey, node));
                json.writeStringField(
                        "etcd", node.version().map(Version::toString).orElse(null));
                for (Side side : Side.values()) {
                    json.writeStringField(
                            side.label(),
                            node.readable() ? Url.schemes(node.settings().listeners(side)) : null);
                }
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeArrayFieldStart("links");
            for (Link link : survey.links()) {
                json.writeStartObject();
                json.writeStringField("from", link.from());
                json.writeStringField("to", link.to());
                json.writeStringField("state", link.state().name().toLowerCase(Locale.ROOT));
                json.writeStringField("detail", link.detail());
                json.writeEndObject();
            }
            json.writeEndArray();
        };
    }
}
