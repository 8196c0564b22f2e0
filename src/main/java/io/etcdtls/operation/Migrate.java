package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Schedule;
import io.etcdtls.rollout.RecordedRun;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.util.Optional;

/**
 * Moves a cluster to the plan's goal. An unfinished migration is finished first.
 *
 * @param resumed the run that this command has finished already
 */
public record Migrate(Plan plan, Optional<RunSummary> resumed) implements Operation {
    public Migrate(Plan plan) {
        this(plan, Optional.empty());
    }

    @Override
    public String command() {
        return "migrate";
    }

    @Override
    public Proposal propose(Session session) {
        Optional<RecordedRun> unfinished = session.unfinished();
        if (unfinished.isPresent()) {
            return finishFirst(session, unfinished.get());
        }
        Survey survey = GoalChange.of(session, plan, session.preflight.migration(plan, session.consent.dryRun()));
        Audit audit = session.preflight.audit(survey);
        session.reporter.audited(survey, audit);
        if (audit.failed()) {
            return new Proposal.Refuse(audit);
        }
        Preflight.requirePlannable(survey);
        Schedule schedule = session.preflight.rules().plan(survey);
        Audit withClients = RemainingClients.beforeClosing(session, plan, audit, schedule);
        return withClients.failed()
                ? new Proposal.Refuse(withClients)
                : new Proposal.Start(survey, withClients, schedule, plan.certificates());
    }

    private Proposal finishFirst(Session session, RecordedRun run) {
        if (session.consent.dryRun()
                || run.run().kind() != Intent.Kind.MIGRATE
                || !run.progress().forward()
                || !session.consent.to("The " + run.title() + " is unfinished, after "
                        + run.progress().done().size() + " of "
                        + run.run().steps().size() + " steps. Resume it?")) {
            throw session.inTheWay(run);
        }
        session.reporter.notice("Finishing the " + run.title() + " first.");
        return new TakeUpCheck(plan, session, run, false).propose();
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (run.filter(ended -> !ended.finished()).isPresent()) {
            return Optional.empty();
        }
        // The plan may have been edited since that run began.
        if (session.unfinished().isPresent()) {
            return Optional.of(new Migrate(plan, run));
        }
        session.reporter.migrated(plan, session.cluster.survey(), session.cluster.running(), run.or(() -> resumed));
        return Optional.empty();
    }
}
