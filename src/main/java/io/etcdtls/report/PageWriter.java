package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Progress;
import io.etcdtls.pki.Certificate;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.ReportPage.CertificateItem;
import io.etcdtls.report.ReportPage.CertificatePart;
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
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
                certificates(),
                Stream.concat(
                                seen
                                        .clientsBefore
                                        .map(list ->
                                                clients(seen.lastView.isPresent() ? "Clients before" : "Clients", list))
                                        .stream(),
                                seen.clientsAfter.map(list -> clients("Clients after", list)).stream())
                        .toList(),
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
            new Audit(seen.findings)
                    .only(Finding::error).findings().stream()
                            .map(finding -> finding.id().id())
                            .distinct()
                            .reduce((some, next) -> some + ", " + next)
                            .ifPresent(ids -> details.add("The audit found errors: " + ids + "."));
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
                    + (seen.dryRun ? " has " + log.size() + "." : log.started() ? " broke off." : " was not started."));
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
                        " finished: " + AuditView.count(run.run().steps().size(), "step") + " in all, and "
                                + AuditView.count(run.result().restarts(), "restart") + " by this command.";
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
                new Fact("Began", ReportPage.time(invocation.started()), false),
                new Fact(
                        "Ended",
                        ReportPage.time(now) + ", after "
                                + RunView.seconds(Duration.between(invocation.started(), now)),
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
                                        .map(list -> ": "
                                                + AuditView.count(list.voters().size(), "voter") + ", quorum "
                                                + list.quorum())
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
                Table.of(AuditView.members(survey)),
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
        return links.isEmpty() ? null : Table.of(AuditView.matrix(names, links));
    }

    private Findings findings() {
        Audit audit = new Audit(seen.findings);
        return new Findings(
                (seen.lastView.isPresent() ? "Before the run: " : "") + AuditView.summary(audit),
                (seen.lowered.isEmpty()
                                ? "No check was lowered."
                                : "Lowered by --ignore-check: " + String.join(", ", seen.lowered) + ".")
                        + (seen.allowDowntime ? " Downtime is allowed." : ""),
                grouped(audit.findings(), finding -> List.of(finding.id(), finding.severity())).stream()
                        .map(PageWriter::findingGroup)
                        .toList());
    }

    private static ReportPage.FindingGroup findingGroup(List<Finding> same) {
        List<JsonDocument.FindingItem> cases = new ArrayList<>();
        for (List<Finding> curedAlike : grouped(same, Finding::remedy)) {
            List<JsonDocument.FindingItem> items = AuditView.findingItems(AuditView.merged(new Audit(curedAlike)));
            for (int place = 0; place < items.size(); place++) {
                JsonDocument.FindingItem item = items.get(place);
                cases.add(new JsonDocument.FindingItem(
                        item.id(),
                        item.severity(),
                        item.member(),
                        item.message(),
                        item.where(),
                        place == items.size() - 1 ? item.remedy() : ""));
            }
        }
        return new ReportPage.FindingGroup(
                same.get(0).id().id(),
                same.get(0).severity().label(),
                same.stream()
                        .map(Finding::member)
                        .filter(member -> !member.isEmpty())
                        .distinct()
                        .collect(Collectors.joining(", ")),
                cases);
    }

    private static Collection<List<Finding>> grouped(List<Finding> findings, Function<Finding, Object> key) {
        return findings.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private List<CertificatePart> certificates() {
        if (seen.found.isEmpty()) {
            return List.of();
        }
        Survey survey = seen.found.get();
        Optional<RunSummary> ended = seen.lastEnded();
        CertificatePart before = new CertificatePart(
                ended.isPresent() ? "Certificates before" : "Certificates in place",
                "",
                CertificateList.present(survey).items(certificate -> false));
        if (ended.isPresent()) {
            CertificateList after = CertificateList.running(ended.get().members());
            // A run may also write pairs that etcd's settings do not name, such as kube-apiserver's.
            seen.last()
                    .filter(log -> log.summary.filter(RunSummary::finished).isPresent())
                    .ifPresent(log -> after.and(CertificateList.written(log.schedule)));
            return List.of(
                    before,
                    new CertificatePart(
                            "Certificates after", "As last read from the hosts.", after.items(certificate -> false)));
        }
        CertificateList intended = seen.judged
                .map(judged -> CertificateList.intended(judged).without(CertificateList.present(judged.survey())))
                .orElseGet(CertificateList::new);
        CertificateList coming =
                seen.last().map(log -> CertificateList.written(log.schedule)).orElse(intended);
        if (seen.judged
                .flatMap(Outlook::wanted)
                .filter(wanted -> wanted.supply().onHosts())
                .isPresent()) {
            coming.and(intended);
        }
        // A rollback's files come from the hosts, and only a run that was judged here can have issued any.
        Optional<Set<Certificate>> lasting =
                seen.judged.map(judged -> CertificateList.lasting(judged, seen.certificateFolder));
        List<CertificateItem> items = coming.items(certificate ->
                lasting.filter(kept -> !kept.contains(certificate)).isPresent());
        return items.isEmpty()
                ? List.of(before)
                : List.of(
                        before,
                        new CertificatePart(
                                "Certificates that would be installed",
                                items.stream().anyMatch(CertificateItem::throwAway)
                                        ? "Those marked throw-away were made for this report only. A real run issues them afresh, with the same names and with other keys, dates and fingerprints."
                                        : "",
                                items));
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
