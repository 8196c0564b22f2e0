package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Membership;
import io.etcdtls.report.JsonDocument.AuditDocument;
import io.etcdtls.report.JsonDocument.CheckDocument;
import io.etcdtls.report.JsonDocument.FindingItem;
import io.etcdtls.report.JsonEvent.AuditEvent;
import io.etcdtls.report.ReportPage.Cure;
import io.etcdtls.report.ReportPage.FindingGroup;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** An audit, as text or as JSON. */
public final class AuditView {

    private AuditView() {}

    public static void show(Outputs outputs, PortsView ports, Audit audit) {
        if (outputs.json()) {
            outputs.document(new JsonDocument.ReviewDocument(document(ports.survey(), audit), ports.items()));
        } else {
            ClusterView.show(outputs.out(), ports.survey());
            ports.show(outputs.out());
            show(outputs, audit);
        }
    }

    /** The findings alone, for a check of certificates. */
    public static void show(Outputs outputs, Audit audit) {
        if (outputs.json()) {
            outputs.document(new CheckDocument(findingItems(audit)));
        } else {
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
    static Audit merged(Audit audit) {
        return new Audit(grouped(
                        audit.findings(),
                        finding -> List.of(finding.id(), finding.severity(), finding.message(), finding.remedy()))
                .stream()
                .map(same -> new Finding(
                        same.get(0).id(),
                        same.get(0).severity(),
                        members(same),
                        Words.list(same.stream().map(Finding::where), "\n  and "),
                        same.get(0).message(),
                        same.get(0).remedy()))
                .toList());
    }

    /** What a person reads before a decision: the notable findings, with what members have in common said once. */
    public static void notableFindings(Screen screen, Audit audit) {
        findings(screen, merged(notable(audit)));
    }

    /** For findings that no decision hangs on. */
    static void mention(Screen screen, Audit audit) {
        if (!audit.findings().isEmpty()) {
            screen.paragraph("See etcdtls audit for: " + ids(audit) + ".");
        }
    }

    static String ids(Audit audit) {
        return Words.list(audit.findings().stream().map(finding -> finding.id().id()), ", ");
    }

    private static String members(List<Finding> findings) {
        return Words.list(findings.stream().map(Finding::member), ", ");
    }

    private static Collection<List<Finding>> grouped(List<Finding> findings, Function<Finding, Object> key) {
        return findings.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** The page has one row for each id and severity. */
    static List<FindingGroup> groups(Audit audit) {
        List<FindingGroup> groups = new ArrayList<>();
        for (List<Finding> same : grouped(audit.findings(), finding -> List.of(finding.id(), finding.severity()))) {
            List<Cure> cures = grouped(same, Finding::remedy).stream()
                    .map(alike -> new Cure(
                            findingItems(merged(new Audit(alike))), alike.get(0).remedy()))
                    .toList();
            groups.add(new FindingGroup(
                    same.get(0).id().id(), same.get(0).severity().label(), members(same), cures));
        }
        return groups;
    }

    /** The warnings that matter to someone who is about to change the cluster. Those about plaintext are left out, since the change is there to end it. */
    static Audit notable(Audit audit) {
        return audit.only(finding -> finding.error()
                || (finding.severity() == Finding.Severity.WARNING && finding.id() != FindingId.PLAINTEXT_OPEN)
                || finding.id() == FindingId.CERT_KEPT);
    }

    static String summary(Audit audit) {
        Function<Finding.Severity, Long> of = severity -> audit.findings().stream()
                .filter(finding -> finding.severity() == severity)
                .count();
        return Words.count(of.apply(Finding.Severity.ERROR), "error") + ", "
                + Words.count(of.apply(Finding.Severity.WARNING), "warning") + ".";
    }

    static AuditDocument document(Survey survey, Audit audit) {
        return new AuditDocument(
                findingItems(audit),
                survey.membership().map(Membership::clusterId).orElse(null),
                ClusterView.memberItems(survey),
                ClusterView.linkItems(survey));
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
}
