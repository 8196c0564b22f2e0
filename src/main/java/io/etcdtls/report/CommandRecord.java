package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Risks;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** All that one command saw and did, in the order in which it was told. {@link PageWriter} makes a page of it. */
final class CommandRecord {

    final List<RunLog> runs = new ArrayList<>();
    final List<Finding> findings = new ArrayList<>();
    final Set<String> lowered = new TreeSet<>();
    final List<String> problems = new ArrayList<>();
    final Set<String> remarks = new LinkedHashSet<>();
    Optional<Plan> plan = Optional.empty();
    Optional<String> title = Optional.empty();
    boolean dryRun;
    boolean allowDowntime;
    boolean audited;

    /** As it was before anything changed. A rescue surveys again between its rounds. */
    Optional<Survey> found = Optional.empty();

    /** The newest survey, with the certificates that are meant for it. */
    Optional<Outlook> judged = Optional.empty();

    Optional<PortsView> ports = Optional.empty();
    Optional<Path> certificateFolder = Optional.empty();
    Optional<ClientList> clientsBefore = Optional.empty();
    Optional<ClientList> clientsAfter = Optional.empty();
    Optional<RunView> lastView = Optional.empty();

    void found(Survey survey) {
        found = found.or(() -> Optional.of(survey));
    }

    void audited(Outlook outlook, Audit audit) {
        found(outlook.survey());
        judged = Optional.of(outlook);
        audited(audit);
    }

    void audited(Audit audit) {
        audited = true;
        // A command that has finished one run audits again. That must not restate a warning in the words of the new
        // state.
        findings.addAll(audit.only(finding -> lastView.isEmpty()
                        || finding.error()
                        || findings.stream()
                                .noneMatch(known -> known.id() == finding.id()
                                        && known.member().equals(finding.member())))
                .findings());
    }

    void proposed(Proposal.Start start) {
        audited(start.judged().outlook(), start.audit());
        certificateFolder = Optional.of(start.certificates().folder().folder());
        if (!start.schedule().steps().isEmpty()) {
            RunLog log = new RunLog(start.schedule(), start.risks(), false);
            log.purpose = start.summary();
            runs.add(log);
        }
    }

    void takingUp(Run run, boolean forward, Audit audit, Schedule left, Risks risks) {
        audited(audit);
        RunLog log = new RunLog(left, risks, !forward);
        log.run = Optional.of(run);
        runs.add(log);
        lowered.addAll(run.ignoredChecks());
        allowDowntime |= run.allowDowntime();
    }

    void started(Run run, Instant now) {
        last().ifPresent(log -> log.started(run, now));
        clientsAfter = Optional.empty();
    }

    void recorded(Event event, Instant now) {
        last().ifPresent(log -> log.recorded(event, now));
    }

    void ended(RunSummary run, RunView view) {
        last().ifPresent(log -> log.ended(run, view));
        lastView = Optional.of(view);
    }

    void sawClients(ClientList clients) {
        if (lastView.isPresent()) {
            clientsAfter = Optional.of(clients);
        } else {
            clientsBefore = Optional.of(clients);
        }
    }

    void remark(String text) {
        remarks.add(text.strip());
    }

    void failed(Failure failure) {
        problems.add(String.valueOf(failure.getMessage()));
    }

    Optional<RunLog> last() {
        return runs.stream().reduce((earlier, later) -> later);
    }

    Optional<RunSummary> lastEnded() {
        return runs.stream().flatMap(log -> log.summary.stream()).reduce((earlier, later) -> later);
    }
}
