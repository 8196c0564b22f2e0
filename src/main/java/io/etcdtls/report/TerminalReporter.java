package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Risks;
import io.etcdtls.planner.Schedule;
import io.etcdtls.report.JsonEvent.AuditEvent;
import io.etcdtls.report.JsonEvent.SnapshotEvent;
import io.etcdtls.rollout.Operator;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Shows an operation on the terminal or as JSON events, and collects it for the HTML page. */
public final class TerminalReporter implements Reporter {
    private final Outputs outputs;
    private final HtmlReport page;
    private final Optional<Dialogue> dialogue;
    private final StopRequests stops;
    private boolean advises = true;
    private Optional<RunView> view = Optional.empty();
    private volatile Optional<SnapshotBar> bar = Optional.empty();

    public TerminalReporter(Outputs outputs, HtmlReport page, Optional<Dialogue> dialogue, StopRequests stops) {
        this.outputs = outputs;
        this.page = page;
        this.dialogue = dialogue;
        this.stops = stops;
    }

    /** For a cluster that ends with the command, so that nothing is left to do for it. */
    public TerminalReporter withoutAdvice() {
        advises = false;
        return this;
    }

    @Override
    public boolean keepsRecord() {
        return page.wanted();
    }

    @Override
    public void found(Survey survey) {
        page.seen.found(survey);
    }

    @Override
    public void sawClients(ClientList clients) {
        page.seen.sawClients(clients);
    }

    @Override
    public void missed(String what, String reason) {
        page.seen.remark(what + " could not be seen: " + reason);
    }

    @Override
    public void proposed(Proposal.Start start) {
        page.seen.proposed(start);
    }

    @Override
    public void takingUp(Run run, boolean forward, Audit audit, Schedule left, Risks risks) {
        page.seen.takingUp(run, forward, audit, left, risks);
    }

    @Override
    public void recorded(Event event) {
        page.seen.recorded(event, Instant.now());
    }

    @Override
    public void notice(String text) {
        page.seen.remark(text);
        outputs.err().paragraph(text);
    }

    @Override
    public void result(String text) {
        page.seen.remark(text);
        // A command or an indented setting is never wrapped, so that it can be pasted.
        for (String line : text.split("\n", -1)) {
            if (line.contains("etcdtls ") || line.startsWith("  ")) {
                outputs.text().line(line);
            } else {
                outputs.text().paragraph(line);
            }
        }
    }

    @Override
    public void command(String text) {
        outputs.text().line("  " + text);
    }

    @Override
    public void wrote(Path path) {
        outputs.changes().wrote(path);
    }

    @Override
    public void wroteOnHosts(String stateFolder) {
        outputs.changes().wroteOnHosts(stateFolder);
    }

    @Override
    public void applicationChanged() {
        outputs.changes().applicationChanged();
    }

    @Override
    public void clusterChanged() {
        outputs.changes().clusterChanged();
    }

    @Override
    public void audited(Outlook outlook, Audit audit) {
        page.seen.audited(outlook, audit);
    }

    @Override
    public void diagnosed(Survey survey, Audit audit) {
        page.seen.audited(Outlook.of(survey), audit);
        ClusterView.show(outputs.text(), survey);
        AuditView.findings(outputs.text(), audit);
    }

    @Override
    public void refused(Audit audit) {
        page.seen.audited(audit);
        AuditView.refuse(outputs, audit);
    }

    @Override
    public void declined() {
        page.seen.problems.add("The operator declined.");
        outputs.err().line(outputs.changes().describe());
    }

    @Override
    public void failed(Failure failure) {
        clearBar();
        view.ifPresent(RunView::close);
        page.failed(failure);
        outputs.failure(failure);
    }

    @Override
    public void planned(Audit audit, Schedule schedule, boolean dryRun) {

        outputs.event(new AuditEvent(AuditView.findingItems(audit)));
        // A person who is asked gets the warnings with the question.
        if (dialogue.isEmpty()) {
            AuditView.findings(outputs.err(), AuditView.notable(audit));
        } else if (schedule.steps().isEmpty()) {
            AuditView.mention(outputs.err(), AuditView.notable(audit));
        }
        outputs.event(StepsView.event(schedule, dryRun && outputs.json()));
        if (dryRun && !schedule.steps().isEmpty()) {
            if (!outputs.json()) {
                StepsView.show(outputs.out(), schedule);
            }
            outputs.text()
                    .line("Dry run: " + Words.size(schedule) + ". "
                            + outputs.changes().describe());
        }
    }

    @Override
    public void announced(Schedule schedule) {
        StepsView.show(outputs.text(), schedule);
    }

    @Override
    public void snapshotReceived(long bytes, long total) {
        if (bar.isEmpty()) {
            bar = Optional.of(new SnapshotBar(System.err::print, Screen.capableTerminal(), System::nanoTime));
        }
        bar.ifPresent(shown -> shown.show(bytes, total));
    }

    private void clearBar() {
        bar.ifPresent(SnapshotBar::clear);
        bar = Optional.empty();
    }

    @Override
    public void snapshotTaken(String file) {
        clearBar();
        if (Files.exists(Path.of(file))) {
            wrote(Path.of(file));
        }
        outputs.err().line("Snapshot verified: " + file);
        outputs.event(new SnapshotEvent(file));
    }

    @Override
    public Operator started(Run run, Map<String, Blob> contents) {
        stops.defer();
        page.seen.started(run, Instant.now());
        view = Optional.of(
                dialogue.isPresent()
                        ? new GuidedView(run, contents, outputs, stops, dialogue.get())
                        : new RunView(run, outputs, stops));
        return view.get();
    }

    @Override
    public void ended(Plan plan, RunSummary run) {
        view.ifPresent(RunView::close);
        view.ifPresent(shown -> page.seen.ended(run, shown));
        view = Optional.empty();
        EndView.explain(outputs, plan, run);
    }

    @Override
    public void migrated(
            Plan plan,
            Survey found,
            List<ConnectedCluster.RunningMember> members,
            Optional<RunSummary> run,
            List<Difference> left) {
        ResultView.migration(outputs, members, run, left.isEmpty());
        if (advises) {
            ResultView.advice(outputs, dialogue, plan, found, members, run.isPresent(), left.isEmpty());
        }
    }

    @Override
    public void rotated(CertificateFolder folder, Optional<RunSummary> run, List<Difference> left) {
        ResultView.rotation(outputs.text(), folder, run, left);
    }

    @Override
    public void differs(List<Difference> left) {
        left.forEach(difference -> page.seen.remark(difference.text()));
        StatusView.differences(outputs.text(), left);
    }
}
