package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Parallel;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.plan.MigrationPlanner;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Schedule;
import io.etcdtls.rollout.Journal;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Runs a plan's migration, for the migrate command and for the demo. */
final class Migration {
    private final Plan plan;
    private final ConnectionOptions connection;
    private final CheckOptions checks;
    private final Conduct conduct;
    private final Outputs outputs;

    Migration(Plan plan, ConnectionOptions connection, CheckOptions checks, Conduct conduct, Outputs outputs) {
        this.plan = plan;
        this.connection = connection;
        this.checks = checks;
        this.conduct = conduct;
        this.outputs = outputs;
    }

    Exit run(HtmlReport report) {
        Optional<RunView> resumed = Optional.empty();
        while (true) {
            try (Operation operation = Operation.open(
                    plan, () -> Session.of(plan, connection, List.of()), "migrate", outputs, conduct, checks)) {
                CompletableFuture<Survey> surveyed = Parallel.start(operation.session::survey);
                Optional<Journal.Item> open = operation
                        .latest()
                        .filter(item -> !item.progress().closed() && item.run().kind() != Intent.Kind.RESCUE);
                Parallel.await(surveyed);
                if (open.isEmpty()) {
                    return migrate(operation, report, resumed);
                }
                Journal.Item item = open.get();
                if (conduct.dryRun()
                        || item.run().kind() != Intent.Kind.MIGRATE
                        || !item.progress().forward()
                        || !conduct.confirm("The migration " + item.run().id() + " is unfinished, after "
                                + item.progress().done().size() + " of "
                                + item.run().steps().size() + " steps. Resume it?")) {
                    throw operation.unfinished(item);
                }
                outputs.err().line("Finishing the migration " + item.run().id() + " first.");
                Operation.Outcome outcome = operation.takeUp(item, false);
                if (outcome.exit() != Exit.DONE
                        || outcome.view()
                                .filter(view -> view.progress.forward())
                                .isEmpty()) {
                    return outcome.exit();
                }
                resumed = outcome.view();
            }
            // The hosts let go of the lock a moment after the connections close.
            Parallel.sleep(Duration.ofMillis(200));
        }
    }

    private Exit migrate(Operation operation, HtmlReport report, Optional<RunView> resumed) {
        Survey survey = prepare(operation.session, plan, checks, conduct.dryRun(), outputs);
        // Planning only reads, so it runs beside the audit. If that fails, whatever came of it is dropped.
        CompletableFuture<Schedule> planned = Parallel.start(() -> {
            requirePlannable(survey);
            return MigrationPlanner.plan(survey);
        });
        Audit audit = operation.audit(survey);
        report.before(survey, audit);
        if (audit.failed()) {
            return AuditView.refuse(outputs, audit);
        }
        Schedule schedule = Parallel.await(planned);
        report.steps(schedule);
        Operation.Outcome outcome = operation.start(survey, audit, schedule);
        outcome.view().ifPresent(view -> report.after(view, operation.session.clusterHosts()));
        if (outcome.exit() == Exit.DONE
                && (schedule.steps().isEmpty()
                        || outcome.view()
                                .filter(view -> view.progress.forward())
                                .isPresent())) {
            ResultView.show(outputs, plan, operation.session, outcome.view().or(() -> resumed));
        }
        return outcome.exit();
    }

    /** No lowered check can make up for a member, or a certificate, that is not there. */
    static void requirePlannable(Survey survey) {
        for (Node node : survey.nodes()) {
            boolean unusable = Arrays.stream(Side.values())
                    .map(side -> survey.credentials(node, side))
                    .anyMatch(
                            files -> files.pair().filter(pair -> !pair.usable()).isPresent());
            if (node.member().isEmpty()
                    || unusable
                    || survey.membership().orElseThrow().members().size()
                            != survey.nodes().size()) {
                throw Failure.refused(
                        node.name(),
                        "No steps can be planned without every member, each with a readable certificate and key.",
                        "Fix the findings that --ignore-check lowered.");
            }
        }
    }

    /** The survey with the plan's intent. Certificates are issued only once all else is sound, and a dry run keeps none. */
    static Survey prepare(Session session, Plan plan, CheckOptions checks, boolean dryRun, Outputs outputs) {
        Plan.Certificates certificates = plan.certificates();
        Function<Plan.Certificates, Survey> consider = source ->
                session.consider(Optional.of(session.intent(Intent.Kind.MIGRATE, plan, source, checks.allowDowntime)));
        Survey survey = consider.apply(certificates);
        boolean lacking = certificates.issue()
                && survey.readable().stream()
                        .anyMatch(node ->
                                !survey.intent().orElseThrow().supplied().containsKey(node.name())
                                        && Arrays.stream(Side.values())
                                                .anyMatch(side -> plan.goal().secures(side)
                                                        && (survey.credentials(node, side)
                                                                        .pair()
                                                                        .isEmpty()
                                                                || survey.credentials(node, side)
                                                                        .trust()
                                                                        .isEmpty())));
        if (!lacking || Audit.of(survey, checks.lowered()).failed()) {
            return survey;
        }
        if (dryRun) {
            return Scratch.with(certificates.folder().folder(), copy -> {
                session.issue(CertificateFolder.at(copy), Optional.empty());
                return consider.apply(new Plan.Certificates(CertificateFolder.at(copy), true, false));
            });
        }
        List<Path> written = session.issue(certificates.folder(), Optional.empty());
        outputs.err()
                .line("Issued " + AuditView.count(written.size() / 2, "certificate") + " into "
                        + certificates.folder().folder() + ". Keep its CA keys safe.");
        return consider.apply(certificates);
    }
}
