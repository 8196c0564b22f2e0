package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Progress;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.ReportPage.ClientPart;
import io.etcdtls.report.ReportPage.ClusterPart;
import io.etcdtls.report.ReportPage.Fact;
import io.etcdtls.report.ReportPage.Findings;
import io.etcdtls.report.ReportPage.Table;
import io.etcdtls.report.ReportPage.Verdict;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the record of a command into the words and tables of its page. */
record PageWriter(Invocation invocation, CommandRecord seen) {
    ReportPage page(Exit exit, Changes changes, Instant now) {
        return new ReportPage(
                "etcdtls " + invocation.command() + (seen.dryRun ? ", dry run" : "")
                        + cluster().map(id -> ": cluster " + id).orElse(""),
                verdict(exit, changes),
                facts(now),
                risks(),
                seen.plan
                        .map(plan -> WayBack.of(invocation, plan, seen.runs, seen.dryRun))
                        .orElse(List.of()),
                clusters(),
                seen.ports.map(PortsView::part).orElse(null),
                seen.audited ? findings() : null,
                seen.runs.stream().map(RunLog::part).toList(),
                CertificateList.parts(seen),
                clients(),
                List.copyOf(seen.remarks));
    }

    /** Its ID, after its name if the plan gives one. */
    private Optional<String> cluster() {
        return seen.title
                .or(() -> seen.found.flatMap(Survey::membership).map(Membership::clusterId))
                .or(() -> seen.plan.map(Plan::clusterId))
                .filter(id -> !id.isEmpty());
    }

    private Verdict verdict(Exit exit, Changes changes) {
        List<String> details = new ArrayList<>();
        for (RunLog log : seen.runs) {
            details.addAll(outcome(log));
            if (!log.purpose.isEmpty()) {
                details.add("Its purpose: " + log.purpose);
            }
        }
        details.addAll(seen.problems);
        if (exit != Exit.DONE) {
            Audit errors = new Audit(seen.findings).only(Finding::error);
            if (errors.failed()) {
                details.add("The audit found errors: " + AuditView.ids(errors) + ".");
            }
        } else if (seen.plan.isPresent() && seen.runs.isEmpty()) {
            details.add(
                    changes.application() ? "Only applications were brought up to date." : "There was nothing to do.");
        }
        if (!changes.cluster()) {
            details.add(changes.describe());
        }
        return new Verdict(
                exit.code,
                exit == Exit.DONE ? "done" : exit.meaning,
                exit == Exit.DONE,
                details,
                seen.found
                        .flatMap(found -> seen.lastEnded().map(run -> MemberChanges.between(found, run.members())))
                        .orElse(List.of()),
                seen.lastEnded()
                        .filter(run -> !run.finished())
                        .map(run -> String.join("\n", run.result().log()))
                        .orElse(""));
    }

    private List<String> outcome(RunLog log) {
        if (log.summary.isEmpty()) {
            return List.of("The " + log.title()
                    + (seen.dryRun
                            ? " has " + Words.size(log.schedule) + "."
                            : log.started() ? " broke off." : " was not started."));
        }
        RunSummary run = log.summary.get();
        Progress progress = run.result().progress();
        List<String> lines = new ArrayList<>();
        if (!progress.forward() && !run.undoAsked()) {
            lines.add("A check failed: " + progress.reason() + ".");
        }
        lines.add("The " + run.run().label() + " " + run.run().id()
                + switch (run.result().ending()) {
                    case FINISHED ->
                        " finished: " + Words.count(run.run().steps().size(), "step") + " in all, and "
                                + Words.count(run.result().restarts(), "restart") + " by this command.";
                    case ROLLED_BACK -> " was rolled back.";
                    case STOPPED, PAUSED, INTERRUPTED, NEEDS_OPERATOR ->
                        " is unfinished, with " + progress.done().size() + " of "
                                + run.run().steps().size() + " steps in place"
                                + (run.result().reason().isEmpty()
                                        ? "."
                                        : ": " + run.result().reason() + ".");
                });
        return lines;
    }

    private List<Fact> facts(Instant now) {
        List<Fact> facts = new ArrayList<>(List.of(
                new Fact("Run by", invocation.operator(), false),
                new Fact("Began", Words.time(invocation.started()), false),
                new Fact(
                        "Ended",
                        Words.time(now) + ", after " + Words.seconds(Duration.between(invocation.started(), now)),
                        false),
                new Fact("Command", invocation.line(), true),
                new Fact("In folder", invocation.folder().toString(), true),
                new Fact("Tool", "etcdtls " + invocation.release(), false)));
        cluster()
                .ifPresent(id -> facts.add(new Fact(
                        "Cluster",
                        id
                                + seen.found
                                        .flatMap(Survey::membership)
                                        .map(list -> ": " + ClusterView.voters(list))
                                        .orElse(""),
                        false)));
        if (seen.found.isEmpty()) {
            seen.plan.ifPresent(plan -> facts.add(new Fact(
                    "Hosts",
                    plan.members().stream().map(MemberLocation::host).collect(Collectors.joining(", ")),
                    false)));
        }
        return facts;
    }

    private List<String> risks() {
        return seen.runs.stream()
                .flatMap(log -> Stream.concat(
                        log.undoing
                                ? Stream.of(
                                        "A client that depends on what the run brought, such as TLS or a new CA, is cut off.")
                                : Stream.empty(),
                        log.risks.risks().stream()))
                .distinct()
                .toList();
    }

    private List<ClusterPart> clusters() {
        List<ClusterPart> parts = new ArrayList<>();
        seen.found.ifPresent(survey -> parts.add(new ClusterPart(
                "The cluster as found",
                Table.of(ClusterView.members(survey)),
                links(survey.nodes().stream().map(Node::name).toList(), survey.links()))));
        seen.lastView.ifPresent(view -> {
            List<ConnectedCluster.RunningMember> running =
                    seen.lastEnded().orElseThrow().members();
            List<List<String>> rows = new ArrayList<>(List.of(List.of("MEMBER", "ROLE", "PEER", "CLIENT", "STANDS")));
            running.forEach(member -> rows.add(List.of(
                    member.name(),
                    view.role(member.name()),
                    Url.schemes(member.settings().listeners(Side.PEER)),
                    Url.schemes(member.settings().listeners(Side.CLIENT)),
                    view.progress.undone()
                            ? "as before the run"
                            : EndView.standing(view.run, view.progress, member.name()))));
            parts.add(new ClusterPart(
                    "The cluster as left",
                    Table.of(rows),
                    links(
                            running.stream()
                                    .map(ConnectedCluster.RunningMember::name)
                                    .toList(),
                            view.links)));
        });
        return parts;
    }

    private static @Nullable Table links(List<String> names, List<Link> links) {
        return links.isEmpty() ? null : Table.of(ClusterView.matrix(names, links));
    }

    private Findings findings() {
        Audit audit = new Audit(seen.findings);
        return new Findings(
                (seen.lastView.isPresent() ? "Before the run: " : "") + AuditView.summary(audit),
                (seen.lowered.isEmpty()
                                ? "No check was lowered."
                                : "Lowered by --ignore-check: " + String.join(", ", seen.lowered) + ".")
                        + (seen.allowDowntime ? " Downtime is allowed." : ""),
                AuditView.groups(audit));
    }

    private List<ClientPart> clients() {
        List<ClientPart> parts = new ArrayList<>();
        seen.clientsBefore.ifPresent(
                list -> parts.add(clients(seen.lastView.isPresent() ? "Clients before" : "Clients", list)));
        seen.clientsAfter.ifPresent(list -> parts.add(clients("Clients after", list)));
        return parts;
    }

    private static ClientPart clients(String heading, ClientList list) {
        return new ClientPart(
                heading,
                Stream.concat(
                                Stream.of(
                                        list.watched().isZero()
                                                ? "The connections that were open."
                                                : "Watched for " + Durations.format(list.watched())
                                                        + ". A client that connects less often is not seen."),
                                ClientsView.doubts(list).map(doubt -> "In doubt: " + doubt))
                        .collect(Collectors.joining(" ")),
                Table.of(ClientsView.rows(list)));
    }
}
