package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.audit.Judge;
import io.etcdtls.audit.Outlook;
import io.etcdtls.certificates.ClientPorts;
import io.etcdtls.certificates.kubeadm.ApiServerTrust;
import io.etcdtls.clients.LockOuts;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.ForeignEdit;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunConditions;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Risks;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.rollout.RestartPreview;
import io.etcdtls.rollout.Rollout;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.MemberTls;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Holds a recorded run against the cluster as it is now, before the run goes on or back. */
public final class ResumeCheck {
    private final Plan plan;
    private final Session session;
    private final Survey survey;
    private final RecordedRun recorded;
    private final List<HostView> views;
    /** As it will be once the run is taken up. */
    private final Progress progress;

    private final Run run;
    private final RunConditions conditions;
    private final boolean undo;

    public ResumeCheck(Plan plan, Session session, RecordedRun found, boolean undo) {
        this.plan = plan;
        this.session = session;
        this.undo = undo;
        this.survey = session.cluster.survey();
        this.views = session.hosts.views(found.run());
        this.recorded = session.history().checked(found, views);
        this.progress = undo
                ? recorded.progress().after(Event.of(Event.Type.ROLLING_BACK, Rollout.ASKED))
                : recorded.progress();
        this.run = found.run()
                .among(
                        survey.membership().orElse(found.run().membership()),
                        progress,
                        session.history().holders(found.run()),
                        plan.allowDowntime() || session.preflight.waivers().allowDowntime());
        // The operator's word was for the clients that the run locked out. Undoing it locks out others.
        session.waive(run.ignoredChecks().stream()
                .filter(check -> !recorded.progress().closed() || !LockOuts.isGuard(check))
                .toList());
        this.conditions = session.conditions(run, undo);
    }

    /** For a command that has the operator's word already. */
    public Proposal propose() {
        return propose("");
    }

    /**
     * Takes the run up, unless something stands in its way.
     *
     * @param question asked once the checks have passed, with who would be cut off; empty to ask nothing
     */
    public Proposal propose(String question) {
        List<String> edited = !progress.forward() && !progress.inFlight() ? edited() : List.of();
        if (!edited.isEmpty()) {
            session.reporter.failed(Failure.refused(
                    edited.get(0),
                    "Somebody has edited " + String.join(" and ", edited) + " since the " + run.label()
                            + ", and a rollback does not overwrite that.",
                    "Undo the edit and roll back again. Every version that we wrote is on the host, under "
                            + plan.stateFolder() + "." + orRevert()));
            return new Proposal.Stop(Exit.NEEDS_OPERATOR);
        }
        Map<String, MemberState> ends = new TreeMap<>();
        steps().forEach(step -> ends.put(step.member(), step.target(progress.forward())));
        Map<String, MemberState> reached = new TreeMap<>(ends);
        reached.keySet().removeAll(conditions.away());
        // If the clients can only be on hosts that we cannot see, nothing shows whom the undo would lock out. One that
        // has begun is not asked again.
        boolean blind = survey.readable().stream()
                .noneMatch(node ->
                        reached.containsKey(node.name()) && node.health().serving());
        if (recorded.progress().closed() && blind && reached.size() < ends.size()) {
            session.cluster.requireEveryHost();
        }
        Map<String, RestartPreview> previews = reached.isEmpty() ? Map.of() : session.hosts.previews(run, reached);
        Audit audit = ends.isEmpty() ? new Audit(List.of()) : audit(ends, previews);
        Impact impact = impact(previews);
        // Undoing a finished run is a change like any other. An unfinished one must always have a way on and a way
        // back.
        if (!audit.failed() && recorded.progress().closed()) {
            audit = session.withClients(audit, new LockOuts(impact, Set.of()));
        }
        if (audit.failed()) {
            return new Proposal.Refuse(audit);
        }
        Delivery.Ahead applications = Delivery.ahead(plan, session, clientPorts(previews), certificates());
        applications.after().check(recorded.progress().closed(), session.reporter);
        if (session.consent.dryRun() || session.consent.asks()) {
            applications.show(session.reporter);
        }
        joiners()
                .forEach(joiner -> session.reporter.notice(
                        joiner.label() + " joined after the " + run.label() + " began. It is left as it is."));
        if (session.reporter.keepsRecord()) {
            session.reporter.takingUp(
                    run,
                    progress.forward(),
                    audit,
                    ReportLooks.look(session.reporter, "The files of the remaining steps", this::remaining)
                            .orElse(Schedule.EMPTY),
                    Risks.of(survey, new Schedule(steps(), Map.of()), impact, plan.stop(), true));
        }
        ReportLooks.clientsBefore(session);
        String losses = String.join(" ", impact.losses());
        if (!losses.isEmpty() && (question.isEmpty() || !session.consent.asks())) {
            session.reporter.notice(losses);
        }
        if (session.consent.dryRun()) {
            session.reporter.planned(audit, remaining(), true);
            return new Proposal.Stop(Exit.DONE);
        }
        if (!question.isEmpty() && !session.consent.to((question + " " + losses).strip())) {
            session.reporter.declined();
            return new Proposal.Stop(Exit.REFUSED);
        }
        return new Proposal.TakeUp(recorded, run, undo, applications.before());
    }

    private ClientPorts clientPorts(Map<String, RestartPreview> previews) {
        return ClientPorts.of(survey.readable().stream()
                .map(node -> Optional.ofNullable(previews.get(node.name()))
                        .map(RestartPreview::runtime)
                        .orElse(node.runtime())
                        .credentials(Side.CLIENT)));
    }

    /** Where the applications' pairs and CAs lie. The first holds those of the run's end. */
    private List<Plan.Certificates> certificates() {
        List<Plan.Certificates> sources = new ArrayList<>();
        if (plan.applications().isEmpty()) {
            return sources;
        }
        EarlierFiles.of(plan.certificates().folder(), run.id())
                .filter(files -> !progress.forward() && !files.waiting())
                .ifPresent(files -> sources.add(new Plan.Certificates(files.before(), false, false)));
        RunStart.CertificateChange change = recorded.start().certificates();
        if (change.changes()) {
            sources.add(session.workspace.certificatesIn(plan, progress.forward() ? change.after() : change.before()));
        }
        sources.add(plan.certificates());
        return sources;
    }

    /** What is left to do, in the order in which it would be done. */
    private List<Step> steps() {
        return IntStream.range(0, run.steps().size())
                .map(place -> progress.forward() ? place : run.steps().size() - 1 - place)
                .filter(index -> !run.skips(index)
                        && (progress.forward()
                                ? !progress.done().contains(index)
                                : progress.touched().contains(index)))
                .mapToObj(run::step)
                .toList();
    }

    private List<Member> joiners() {
        return run.membership().members().stream()
                .filter(member ->
                        recorded.run().membership().named(member.name()).isEmpty()
                                || run.left().contains(member.name()))
                .toList();
    }

    /** The files that a rollback would have to overwrite although somebody has edited them. */
    private List<String> edited() {
        Map<String, Integer> last = new TreeMap<>();
        progress.touched().stream()
                .filter(index -> !run.skips(index))
                .sorted()
                .forEach(index -> last.put(run.step(index).member(), index));
        return last.values().stream()
                .filter(index -> views.get(index).problem().isEmpty())
                .flatMap(index -> views.get(index).edited(run.step(index)).stream()
                        .map(path -> run.step(index).member() + ":" + path))
                .toList();
    }

    private Impact impact(Map<String, RestartPreview> previews) {
        return previews.entrySet().stream()
                .flatMap(end -> survey
                        .node(end.getKey())
                        .filter(node -> node.member().isPresent())
                        .stream()
                        .map(node -> {
                            MemberTls now = MemberTls.of(node);
                            return Impact.of(
                                    node.name(),
                                    now,
                                    MemberTls.of(node, end.getValue().runtime(), now.registered()),
                                    List.of());
                        }))
                .reduce(Impact.NONE, Impact::plus);
    }

    private Audit audit(Map<String, MemberState> ends, Map<String, RestartPreview> previews) {
        Set<String> restarted =
                steps().stream().filter(Step::restart).map(Step::member).collect(Collectors.toSet());
        List<Finding> findings = new ArrayList<>(session.preflight
                .rules()
                .auditEnd(new RunEnd(survey, run.membership(), ends, previews, joiners(), progress.forward())));
        findings.addAll(Judge.takingUp(steps())
                .excusing(session.preflight.rules().audit(Outlook.of(survey), Set.of()))
                .findings());
        // A member that is half changed must not wait for another's edit. The machine stops short of that one.
        if (!progress.inFlight()) {
            ends.forEach((member, end) -> {
                RestartPreview preview = previews.get(member);
                if (preview != null && restarted.contains(member)) {
                    List<ForeignEdit> edits = conditions.notAccepted(member, preview.foreignEdits());
                    List<ForeignEdit> overriding =
                            edits.stream().filter(edit -> edit.overrides(end)).toList();
                    if (!overriding.isEmpty()) {
                        // What is wrong with its certificates at the end follows from settings that it must not get.
                        findings.removeIf(finding ->
                                finding.member().equals(member) && finding.id().ofCertificates() && finding.error());
                        findings.add(overridden(member, overriding));
                    }
                    edits.stream()
                            .filter(edit -> !edit.overrides(end))
                            .forEach(edit -> findings.add(PendingEdits.finding(
                                    member, edit, recorded.progress().closed())));
                }
            });
        }
        // While a member is half changed, its API server may be unready for just that reason. The gate decides then.
        if (!progress.inFlight() && !run.allowDowntime()) {
            ApiServerTrust.of(survey, session.cluster::apiServers, steps())
                    .downtime(steps())
                    .ifPresent(findings::add);
        }
        if (!restarted.isEmpty() && !run.membership().canSpareOne() && !run.allowDowntime()) {
            findings.add(new Finding(
                    FindingId.QUORUM,
                    Finding.Severity.ERROR,
                    "",
                    "cluster " + run.membership().clusterId(),
                    "The cluster now has fewer than three voters, so every restart stops it for a moment.",
                    "Add voters up to three, or accept that with --allow-downtime."));
        }
        return new Audit(findings).lowering(session.preflight.waivers().lowered());
    }

    /** The operator's files decide settings of the run, as they do once an export is installed. No restart changes that. */
    private Finding overridden(String member, List<ForeignEdit> edits) {
        return new Finding(
                FindingId.CONFIG_PENDING,
                Finding.Severity.ERROR,
                member,
                edits.get(0).where(),
                "Your files have changed since the " + run.label() + " began, and now decide "
                        + edits.stream().map(ForeignEdit::setting).collect(Collectors.joining(", "))
                        + (progress.forward()
                                ? ". The run's own values would have no effect."
                                : ". A rollback takes away only what we wrote, so " + member
                                        + " would not get its earlier settings back."),
                "Put those settings back as they were, and run this command again." + orRevert());
    }

    /** A revert plans from the files as they are. It would begin by undoing an unfinished run, and so be refused too. */
    private String orRevert() {
        return recorded.progress().closed()
                ? " Or go back to plain HTTP from the files as they are: etcdtls revert " + plan.options()
                : "";
    }

    /** The steps that are left, with their files. A rollback's are each read backwards. */
    private Schedule remaining() {
        return new Schedule(
                steps().stream()
                        .filter(step -> !conditions.away().contains(step.member()))
                        .map(step -> progress.forward() ? step : step.backwards())
                        .toList(),
                session.hosts.contents(run));
    }
}
