package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.operation.ConnectedCluster;
import io.etcdtls.operation.Exit;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Schedule;
import io.etcdtls.report.ReportPage.Found;
import io.etcdtls.report.ReportPage.Left;
import io.etcdtls.report.ReportPage.StepDiff;
import io.etcdtls.report.ReportPage.Styled;
import io.etcdtls.report.ReportPage.Table;
import io.etcdtls.report.ReportPage.Verdict;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Collects what a command saw and did, and writes it as one self-contained page for a change ticket. */
public final class HtmlReport {
    private final Optional<Path> file;
    private @Nullable Found found;
    private @Nullable Left left;
    private List<StepDiff> steps = List.of();

    public HtmlReport(@Nullable Path file) {
        this.file = Optional.ofNullable(file);
        this.file
                .filter(path -> Files.isDirectory(path) || !Files.isWritable(Plan.folderOf(path.toAbsolutePath())))
                .ifPresent(path -> {
                    throw Failure.invalid(
                            path.toString(),
                            "The report cannot be written there.",
                            "Name a file in a folder that exists and that you can write to.");
                });
    }

    public void before(Survey survey, Audit audit) {
        if (file.isEmpty()) {
            return;
        }
        List<List<String>> findings =
                new ArrayList<>(List.of(List.of("Severity", "Finding", "Member", "Where", "Cause and remedy")));
        audit.findings()
                .forEach(finding -> findings.add(List.of(
                        finding.severity().label(),
                        finding.id().id(),
                        finding.member(),
                        finding.where(),
                        finding.message() + " " + finding.remedy())));
        List<List<String>> certificates =
                new ArrayList<>(List.of(List.of("Member", "Port", "Subject", "Names", "Issuer", "Expires")));
        for (Node node : survey.readable()) {
            Arrays.stream(Side.values())
                    .forEach(side -> survey.credentials(node, side).chain().stream()
                            .limit(1)
                            .forEach(leaf -> certificates.add(List.of(
                                    node.name(),
                                    side.label(),
                                    leaf.subject(),
                                    leaf.describeNames(),
                                    leaf.issuer(),
                                    leaf.notAfter().toString().substring(0, 10)))));
        }
        found = new Found(
                survey.membership().map(list -> "Cluster " + list.clusterId()).orElse("Hosts' files"),
                Table.of(AuditView.members(survey)),
                links(survey.nodes().stream().map(Node::name).toList(), survey.links()),
                AuditView.summary(audit),
                Table.of(findings),
                Table.of(certificates));
    }

    void steps(Schedule schedule) {
        if (file.isPresent() && !schedule.steps().isEmpty()) {
            steps = schedule.steps().stream()
                    .map(step -> new StepDiff(
                            step.member(),
                            step.title(),
                            StepsView.actions(step),
                            StepsView.diff(step, schedule.contents()).stream()
                                    .map(Styled::diffLine)
                                    .toList()))
                    .toList();
        }
    }

    void after(RunView view, List<ConnectedCluster.RunningMember> running) {
        if (file.isEmpty()) {
            return;
        }
        List<List<String>> members = new ArrayList<>(List.of(List.of("MEMBER", "ROLE", "PEER", "CLIENT", "STANDS")));
        for (ConnectedCluster.RunningMember member : running) {
            Settings settings = member.settings();
            members.add(List.of(
                    member.name(),
                    view.role(member.name()),
                    Url.schemes(settings.listeners(Side.PEER)),
                    Url.schemes(settings.listeners(Side.CLIENT)),
                    EndView.standing(view.run, view.progress, member.name())));
        }
        List<List<String>> timeline =
                new ArrayList<>(List.of(List.of("Time", "Member", "Event", "Serving at the last look")));
        view.timeline.forEach(moment -> timeline.add(List.of(
                RunView.seconds(moment.at()),
                moment.member(),
                moment.text(),
                moment.serving() + " of " + view.run.membership().members().size())));
        left = new Left(
                Table.of(members),
                links(running.stream().map(ConnectedCluster.RunningMember::name).toList(), view.links),
                view.looks,
                view.looksWithQuorum,
                Table.of(timeline));
    }

    /** A report that cannot be saved is lost output, and no reason to claim that the command was refused. */
    public Exit write(Outputs outputs, String command, Exit exit) {
        if (file.isEmpty() || (found == null && left == null && steps.isEmpty())) {
            return exit;
        }
        ReportPage page = new ReportPage(
                command,
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                new Verdict(exit.code, exit == Exit.DONE ? "done" : exit.meaning, exit == Exit.DONE),
                found,
                left,
                steps);
        try {
            LocalFiles.write(file.get(), PageTemplate.render(page), false);
            outputs.changes().wrote(file.get());
            outputs.err().line("Report: " + file.get());
        } catch (Failure failure) {
            outputs.reportLost(failure);
        }
        return exit;
    }

    private static @Nullable Table links(List<String> names, List<Link> links) {
        return links.isEmpty() ? null : Table.of(AuditView.matrix(names, links));
    }
}
