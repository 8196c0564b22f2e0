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
import io.etcdtls.report.JsonDocument.AuditDocument;
import io.etcdtls.report.JsonDocument.CheckDocument;
import io.etcdtls.report.JsonDocument.FindingItem;
import io.etcdtls.report.JsonDocument.LinkItem;
import io.etcdtls.report.JsonDocument.MemberItem;
import io.etcdtls.report.JsonEvent.AuditEvent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An audit, as text or as JSON. */
public final class AuditView {
    private static final int MAX_MATRIX_MEMBERS = 12;

    private AuditView() {}

    public static void show(Outputs outputs, Optional<PortsView> ports, Audit audit) {
        if (outputs.json()) {
            outputs.document(
                    ports.isPresent()
                            ? new JsonDocument.ReviewDocument(
                                    document(ports.get().survey(), audit),
                                    ports.get().items())
                            : new CheckDocument(findingItems(audit)));
        } else {
            ports.ifPresent(seen -> {
                cluster(outputs.out(), seen.survey());
                seen.show(outputs.out());
            });
            findings(outputs.out(), audit);
            outputs.out().line(summary(audit));
        }
    }

    /** For a command that stops because of the audit. */
    public static void refuse(Outputs outputs, Audit audit) {
        outputs.event(new AuditEvent(findingItems(audit)));
        findings(outputs.err(), audit.only(Finding::error));
        outputs.err().line(outputs.changes().describe());
    }

    public static void cluster(Screen screen, Survey survey) {
        overview(screen, survey);
        screen.blank();
        if (!survey.links().isEmpty() && survey.nodes().size() <= MAX_MATRIX_MEMBERS) {
            screen.table(matrix(survey.nodes().stream().map(Node::name).toList(), survey.links()));
            screen.blank();
        }
    }

    /** Without the links, of which the audit names any that fails. */
    public static void overview(Screen screen, Survey survey) {
        survey.membership()
                .ifPresent(list -> screen.line("Cluster " + list.clusterId() + ": "
                        + count(list.voters().size(), "voter") + ", quorum " + list.quorum() + "\n"));
        screen.table(members(survey));
    }

    static List<List<String>> members(Survey survey) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "HOST", "ROLE", "ETCD", "PEER", "CLIENT", "STARTED BY")));
        for (Node node : survey.nodes()) {
            String role = role(survey, node);
            rows.add(List.of(
                    node.name(),
                    node.location().host(),
                    role.matches("down|expired|unknown|unreachable") ? Screen.tone(Screen.Tone.BAD, role) : role,
                    node.version().map(Version::toString).orElse("?"),
                    schemes(node, Side.PEER).orElse("?"),
                    schemes(node, Side.CLIENT).orElse("?"),
                    node.deployment().label()));
        }
        return rows;
    }

    private static Optional<String> schemes(Node node, Side side) {
        return node.readable() ? Optional.of(Url.schemes(node.settings().listeners(side))) : Optional.empty();
    }

    public static String role(Survey survey, Node node) {
        if (!survey.live() || node.problem().isPresent()) {
            return survey.live() ? "unreachable" : "copy";
        }
        if (!node.health().serving()) {
            return node.runs() && node.expired() ? "expired" : node.health().unknown() ? "unknown" : "down";
        }
        return node.health().leader()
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

    /** What several members have in common is said once. */
    public static Audit merged(Audit audit) {
        Map<List<Object>, List<Finding>> alike = audit.findings().stream()
                .collect(Collectors.groupingBy(
                        finding -> List.of(finding.id(), finding.severity(), finding.message(), finding.remedy()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return new Audit(alike.values().stream()
                .map(same -> new Finding(
                        same.get(0).id(),
                        same.get(0).severity(),
                        joined(same, Finding::member, ", "),
                        joined(same, Finding::where, "\n  and "),
                        same.get(0).message(),
                        same.get(0).remedy()))
                .toList());
    }

    /** For findings that no decision hangs on. */
    static void mention(Screen screen, Audit audit) {
        if (!audit.findings().isEmpty()) {
            screen.paragraph(
                    "",
                    "See etcdtls audit for: "
                            + joined(audit.findings(), finding -> finding.id().id(), ", ") + ".");
        }
    }

    private static String joined(List<Finding> findings, Function<Finding, String> part, String separator) {
        return findings.stream()
                .map(part)
                .filter(text -> !text.isEmpty())
                .distinct()
                .collect(Collectors.joining(separator));
    }

    /** The warnings that matter to someone who is about to change the cluster. Those about plaintext are left out, since the change is there to end it. */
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

    static AuditDocument document(Survey survey, Audit audit) {
        return new AuditDocument(
                findingItems(audit),
                survey.membership().map(Membership::clusterId).orElse(null),
                memberItems(survey),
                linkItems(survey));
    }

    static List<FindingItem> findingItems(Audit audit) {
        return audit.findings().stream()
                .map(finding -> new FindingItem(
                        finding.id().id(),
                        finding.severity().label(),
                        finding.member().isEmpty() ? null : finding.member(),
                        finding.message(),
                        finding.where(),
                        finding.remedy()))
                .toList();
    }

    static List<MemberItem> memberItems(Survey survey) {
        return survey.nodes().stream()
                .map(node -> new MemberItem(
                        node.name(),
                        node.location().host(),
                        role(survey, node),
                        node.version().map(Version::toString).orElse(null),
                        schemes(node, Side.PEER).orElse(null),
                        schemes(node, Side.CLIENT).orElse(null)))
                .toList();
    }

    static List<LinkItem> linkItems(Survey survey) {
        return survey.links().stream()
                .map(link -> new LinkItem(link.from(), link.to(), JsonEvent.word(link.state()), link.detail()))
                .toList();
    }
}
