package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.host.Parallel;
import io.etcdtls.migration.Limits;
import io.etcdtls.migration.Progress;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Schedule;
import io.etcdtls.rollout.Journal;
import io.etcdtls.rollout.Lock;
import io.etcdtls.rollout.Rollout;
import io.etcdtls.rollout.Runs;
import io.etcdtls.rollout.Snapshot;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A command that changes a cluster: it holds the lock, and carries a schedule from audit to summary. */
final class Operation implements AutoCloseable {
    /** @param view empty when nothing ran */
    record Outcome(Exit exit, Optional<RunView> view) {
        static Outcome of(Exit exit) {
            return new Outcome(exit, Optional.empty());
        }
    }

    final Plan plan;
    final Session session;
    final Runs runs;
    private final Lock lock;
    private final Outputs outputs;
    private final Conduct conduct;
    private final CheckOptions checks;
    private Optional<Plan.Certificates> certificatesAfter = Optional.empty();

    private Operation(
            Plan plan, Session session, String command, Outputs outputs, Conduct conduct, CheckOptions checks) {
        this.plan = plan;
        this.session = session;
        this.runs = session.runs(plan);
        this.lock = runs.lock(command);
        this.outputs = outputs;
        this.conduct = conduct;
        this.checks = checks;
    }

    static Operation open(
            Plan plan,
            Supplier<Session> connect,
            String command,
            Outputs outputs,
            Conduct conduct,
            CheckOptions checks) {
        checks.lowered();
        while (true) {
            Operation operation = new Operation(plan, connect.get(), command, outputs, conduct, checks);
            try {
                operation.session.requireEveryHost();
                operation.session.requireCluster(plan);
                if (!conduct.dryRun()) {
                    operation.lock.peek();
                }
            } catch (RuntimeException e) {
                operation.close();
                throw e;
            }
            if (!operation.lock.waited()) {
                return operation;
            }
            operation.close();
            Parallel.sleep(Duration.ofMillis(200));
        }
    }

    Optional<Journal.Item> latest() {
        return runs.latest(plan.clusterId());
    }

    Failure unfinished(Journal.Item item) {
        return Failure.refused(
                plan.file().toString(),
                "The " + item.run().label() + " " + item.run().id() + " is unfinished.",
                "Finish it with \"etcdtls resume -f " + plan.file() + "\", or undo it with \"etcdtls rollback -f "
                        + plan.file() + "\".");
    }

    /** What the plan should name once the next run has finished. */
    void certificatesAfter(Plan.Certificates certificates) {
        certificatesAfter = Optional.of(certificates);
    }

    Audit audit(Survey survey) {
        return Audit.of(survey, checks.lowered());
    }

    /** Shows the schedule, and unless this is a dry run or the operator declines, runs it. */
    Outcome start(Survey survey, Audit audit, Schedule schedule) {
        Intent intent = survey.intent().orElseThrow();
        // A rescue may have to start before the member list can be read.
        Membership membership = survey.membership()
                .orElseGet(() -> new Membership(
                        "",
                        survey.nodes().stream()
                                .map(node -> new Member(node.name(), node.name(), List.of(), List.of(), false))
                                .toList()));
        Run run = new Run(
                Runs.newId(),
                intent.kind(),
                membership,
                schedule.steps(),
                intent.allowDowntime(),
                List.copyOf(checks.lowered()));
        outputs.event("audit", AuditView.writeFindings(audit));
        AuditView.findings(outputs.err(), AuditView.notable(audit));
        outputs.event("steps", StepsView.write(schedule, conduct.dryRun()));
        if (schedule.steps().isEmpty()) {
            return Outcome.of(Exit.DONE);
        }
        if (conduct.dryRun()) {
            if (!outputs.json()) {
                StepsView.list(outputs.out(), schedule, true);
            }
            outputs.text()
                    .line("Dry run: " + AuditView.count(schedule.steps().size(), "step") + " with "
                            + AuditView.count(schedule.restarts(), "restart") + ". Nothing was changed.");
            return Outcome.of(Exit.DONE);
        }
        if (!conduct.confirm(schedule, run.label())) {
            outputs.err().line("Nothing was changed.");
            return Outcome.of(Exit.REFUSED);
        }
        lock.take();
        certificatesAfter.ifPresent(after -> PlanCertificates.remember(plan, run.id(), after));
        CompletableFuture<Run> staged = Parallel.start(() -> {
            runs.stage(run, schedule.contents());
            return run;
        });
        // Without quorum a rescue copies each data folder aside in its place.
        if (intent.kind() != Intent.Kind.RESCUE || survey.leader().isPresent()) {
            Path snapshot = Snapshot.take(survey, session.clusterHosts(), plan.snapshotFolder(), run.id());
            outputs.err().line("Snapshot verified: " + snapshot);
            outputs.event("snapshot", json -> json.writeStringField("file", snapshot.toString()));
        }
        return drive(new Journal.Item(Parallel.await(staged), Progress.START), schedule.contents(), false);
    }

    /** A run's own traces are excused. What is not is an edit of somebody else's, which our restart would apply. */
    Outcome takeUp(Journal.Item item, boolean undo) {
        Set<String> inFlight = item.progress().touched().stream()
                .filter(step -> !item.progress().done().contains(step))
                .map(step -> item.run().step(step).member())
                .collect(Collectors.toSet());
        item.run()
                .membership()
                .members()
                .forEach(member -> session.clusterHosts().member(member.name()));
        if (undo || !item.progress().forward()) {
            List<String> edited = runs.edited(item);
            if (!edited.isEmpty() && !item.progress().inFlight()) {
                outputs.failure(
                        Failure.refused(
                                edited.get(0),
                                "Somebody has edited " + String.join(" and ", edited) + " since the "
                                        + item.run().label() + ", and a rollback does not overwrite that.",
                                "Undo the edit and roll back again. Every version that we wrote is on the host, under "
                                        + plan.stateFolder() + "."),
                        "Nothing was changed.");
                return Outcome.of(Exit.NEEDS_OPERATOR);
            }
        }
        Set<String> lowered = new HashSet<>(checks.lowered());
        lowered.addAll(item.run().ignoredChecks());
        Audit audit = Audit.of(session.survey(), lowered)
                .only(finding -> finding.error()
                        && (finding.id() == FindingId.CONFIG_UNSAFE
                                || (finding.id() == FindingId.CONFIG_PENDING && !inFlight.contains(finding.member()))));
        if (audit.failed()) {
            return Outcome.of(AuditView.refuse(outputs, audit));
        }
        lock.take();
        return drive(item, Map.of(), undo);
    }

    private Outcome drive(Journal.Item item, Map<String, Blob> contents, boolean undo) {
        RunView view = conduct.watch(item.run(), contents);
        Interruption.guard(outputs.err());
        Rollout.Result result;
        try {
            result = runs.drive(item, Limits.of(session.survey(), plan.canary(), plan.settle()), view, undo);
            if (result.progress().closed()) {
                PlanCertificates.settle(plan, item.run().id(), result.progress().forward());
            }
        } catch (Failure failure) {
            view.close();
            boolean changed = !view.progress.undone() || !item.progress().undone();
            outputs.failure(
                    failure,
                    changed ? "The run stopped part-way; resume or rollback will work." : "Nothing was changed.");
            return new Outcome(changed ? Exit.STOPPED : Exit.REFUSED, Optional.of(view));
        }
        view.close();
        return new Outcome(
                EndView.explain(
                        outputs,
                        plan,
                        item.run(),
                        result,
                        undo || !item.progress().forward()),
                Optional.of(view));
    }

    @Override
    public void close() {
        lock.close();
        session.close();
    }
}
