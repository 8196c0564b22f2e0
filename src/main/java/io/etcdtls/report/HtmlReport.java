package io.etcdtls.report;

import static java.util.stream.Collectors.joining;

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
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Collects what a command saw and did, and writes it as one self-contained page for a change ticket. */
public final class HtmlReport {
    private static final String STYLE = """
            body{font:15px/1.5 system-ui,sans-serif;color:#1c2330;max-width:62rem;margin:2rem auto;padding:0 1rem}
            h1{margin-bottom:0}h2{margin-top:2rem;border-bottom:1px solid #d5dae2}table{border-collapse:collapse;margin:.6rem 0}
            th,td{text-align:left;vertical-align:top;padding:.25rem .8rem;border:1px solid #d5dae2}th{background:#f2f4f8}
            pre{background:#f7f8fa;padding:.7rem;overflow-x:auto;font-size:13px;white-space:pre-wrap;overflow-wrap:anywhere}
            .good{color:#11692f}.bad,.error{color:#b3261e}.warning{color:#8a5a00}.verdict{font-size:1.15rem;font-weight:600}
            """;

    private final Optional<Path> file;
    private final Map<Integer, String> sections = new TreeMap<>();
    private String cluster = "";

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
        cluster = survey.membership().map(list -> "Cluster " + list.clusterId()).orElse("Hosts' files");
        sections.put(
                1,
                "<h2>As found</h2>" + table(AuditView.members(survey))
                        + links(survey.nodes().stream().map(Node::name).toList(), survey.links()));
        List<List<String>> findings =
                new ArrayList<>(List.of(List.of("Severity", "Finding", "Member", "Where", "Cause and remedy")));
        audit.findings()
                .forEach(finding -> findings.add(List.of(
                        finding.severity().label(),
                        finding.id().id(),
                        finding.member(),
                        finding.where(),
                        finding.message() + " " + finding.remedy())));
        sections.put(4, "<h2>Findings</h2><p>" + AuditView.summary(audit) + "</p>" + table(findings));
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
        sections.put(5, "<h2>Certificates</h2>" + table(certificates));
    }

    void steps(Schedule schedule) {
        if (file.isPresent() && !schedule.steps().isEmpty()) {
            sections.put(
                    6,
                    "<h2>Steps and diffs</h2>"
                            + schedule.steps().stream()
                                    .map(step -> "<h3>" + escape(step.member() + ": " + step.title()) + "</h3><p>"
                                            + escape(StepsView.actions(step)) + "</p><pre>"
                                            + StepsView.diff(step, schedule.contents()).stream()
                                                    .map(line -> "<span class=\""
                                                            + (line.startsWith("+")
                                                                    ? "good"
                                                                    : line.startsWith("-") ? "bad" : "")
                                                            + "\">" + escape(line) + "</span>")
                                                    .collect(joining("\n"))
                                            + "</pre>")
                                    .collect(joining()));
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
        sections.put(
                2,
                "<h2>As left</h2>" + table(members)
                        + links(
                                running.stream()
                                        .map(ConnectedCluster.RunningMember::name)
                                        .toList(),
                                view.links));
        List<List<String>> timeline =
                new ArrayList<>(List.of(List.of("Time", "Member", "Event", "Serving at the last look")));
        view.timeline.forEach(moment -> timeline.add(List.of(
                RunView.seconds(moment.at()),
                moment.member(),
                moment.text(),
                moment.serving() + " of " + view.run.membership().members().size())));
        sections.put(
                3,
                "<h2>Timeline</h2><p>Availability: the leader served a linearizable read at " + view.looksWithQuorum
                        + " of the tool's " + view.looks
                        + " looks. It looks between actions, so a shorter gap would not show here.</p>"
                        + table(timeline));
    }

    /** A report that cannot be saved must not change what the exit code says about the cluster. */
    public Exit write(Outputs outputs, String command, Exit exit) {
        if (file.isEmpty() || sections.isEmpty()) {
            return exit;
        }
        try {
            LocalFiles.write(
                    file.get(),
                    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">"
                            + "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\"><title>etcdtls "
                            + command + "</title><style>" + STYLE + "</style></head><body>\n<h1>etcdtls "
                            + command + "</h1><p>" + escape(cluster) + ", "
                            + Instant.now().truncatedTo(ChronoUnit.SECONDS) + "</p><p class=\"verdict "
                            + (exit == Exit.DONE ? "good" : "bad") + "\">Exit " + exit.code + ": "
                            + (exit == Exit.DONE ? "done" : exit.meaning) + "</p>\n"
                            + String.join("\n", sections.values()) + "\n</body></html>\n",
                    false);
            outputs.err().line("Report: " + file.get());
        } catch (Failure failure) {
            outputs.failure(failure, "The report is lost; the rest stands.");
        }
        return exit;
    }

    private static String links(List<String> names, List<Link> links) {
        return links.isEmpty()
                ? ""
                : "<p>Peer links, each on a new connection:</p>" + table(AuditView.matrix(names, links));
    }

    private static String table(List<List<String>> rows) {
        if (rows.size() == 1) {
            return "<p>None.</p>";
        }
        return "<table><tr>"
                + rows.get(0).stream()
                        .map(cell -> "<th>" + escape(cell) + "</th>")
                        .collect(joining()) + "</tr>"
                + rows.stream()
                        .skip(1)
                        .map(row -> "\n<tr>"
                                + row.stream()
                                        .map(cell -> {
                                            String text = Screen.plain(cell);
                                            String style = text.matches("error|warning")
                                                    ? text
                                                    : text.matches("FAILS|down|unreachable")
                                                            ? "bad"
                                                            : text.equals("https") ? "good" : "";
                                            return "<td" + (style.isEmpty() ? "" : " class=\"" + style + "\"") + ">"
                                                    + escape(cell) + "</td>";
                                        })
                                        .collect(joining())
                                + "</tr>")
                        .collect(joining())
                + "</table>";
    }

    private static String escape(String text) {
        return StringEscapeUtils.escapeHtml4(Screen.plain(text));
    }
}
