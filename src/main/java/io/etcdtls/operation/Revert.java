package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Schedule;
import io.etcdtls.rollout.RecordedRun;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Takes a cluster back to plain HTTP, from whatever state it is in. It plans from the survey, so it needs no journal.
 *
 * @param settled whether this command has dealt with an unfinished run already
 */
public record Revert(Plan plan, boolean settled) implements Operation {
    private static final Duration WATCH = Duration.ofSeconds(2);

    public Revert(Plan plan) {
        this(plan, false);
    }

    @Override
    public String command() {
        return "revert";
    }

    @Override
    public Proposal propose(Session session) {
        Optional<RecordedRun> unfinished = session.unfinished();
        if (unfinished.isPresent()) {
            return settle(session, unfinished.get());
        }
        Survey survey = session.preflight.withoutCertificates(Intent.Kind.REVERT, plan);
        Audit audit = session.preflight.audit(survey).only(FindingFilter.AGAINST_A_REVERT);
        session.reporter.audited(survey, audit);
        if (audit.failed()) {
            return new Proposal.Refuse(audit);
        }
        Preflight.requirePlannable(survey);
        Schedule schedule = session.preflight.rules().plan(survey);
        if (!schedule.steps().isEmpty()) {
            List<String> clients = session.clients(WATCH).clients().stream()
                    .filter(client -> !client.plaintext())
                    .map(ClientList.Client::describe)
                    .distinct()
                    .toList();
            session.reporter.notice("Every client that uses TLS will be cut off until it is moved to http. "
                    + (clients.isEmpty()
                            ? "None was seen just now."
                            : "These use it, or may: " + String.join("; ", clients) + "."));
        }
        return new Proposal.Start(survey, audit, schedule, plan.certificates());
    }

    /** A member may be half changed, and only its own run knows between what. So that run is ended first. */
    private Proposal settle(Session session, RecordedRun run) {
        boolean undo = run.run().kind() != Intent.Kind.REVERT || !run.progress().forward();
        String first =
                "The " + run.title() + " is unfinished, so it is " + (undo ? "rolled back" : "finished") + " first.";
        if (settled
                || run.run().kind() == Intent.Kind.ENROLL
                || (session.consent.dryRun() && !undo)
                || !session.consent.to(first + " Go ahead?")) {
            throw session.inTheWay(run);
        }
        session.reporter.notice(first);
        return new TakeUpCheck(plan, session, run, undo).propose();
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (session.unfinished().isPresent()) {
            return Optional.of(new Revert(plan, true));
        }
        if (run.map(RunSummary::finished).orElse(true)) {
            session.reporter.result((run.isPresent() || settled
                            ? "\nDone. The cluster is on plain HTTP."
                            : "Nothing to do: the cluster is on plain HTTP.")
                    + "\nTo go to TLS again: etcdtls migrate " + plan.options());
        }
        return Optional.empty();
    }
}
