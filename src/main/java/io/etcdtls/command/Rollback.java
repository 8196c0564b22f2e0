package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.ResumeCheck;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.planfile.Plan;
import java.util.Optional;

/** Undoes the newest run, finished or not. */
public record Rollback(Plan plan) implements TakingUp {
    @Override
    public String command() {
        return "rollback";
    }

    @Override
    public boolean tendsApplications() {
        return false;
    }

    @Override
    public Proposal propose(Session session) {
        // A run that changed nothing is still the newest, and must not let the one before it be undone by mistake.
        Optional<RecordedRun> newest =
                session.history().begunOnly().or(session.history()::inEffect).filter(RecordedRun::reversible);
        if (newest.isEmpty() && session.history().inEffect().isPresent()) {
            throw Failure.refused(
                    plan.file().toString(),
                    "The newest run is a rescue, which cannot be undone, and no rollback goes past it.",
                    "To take TLS off: etcdtls revert " + plan.options());
        }
        if (newest.isEmpty()) {
            session.reporter.result("There is no run to roll back.");
            return new Proposal.Stop(Exit.DONE);
        }
        RecordedRun run = newest.get();
        Optional<Proposal> first = TakingUp.reachEnrolledHost(session, plan, run, Rollback::new);
        if (first.isPresent()) {
            return first.get();
        }
        if (session.consent.dryRun()) {
            session.reporter.result("A rollback would undo the " + run.title()
                    + (run.begunOnly() ? ", which has changed nothing." : "."));
        }
        return new ResumeCheck(plan, session, run, true).propose("Roll back the " + run.title() + "?");
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        session.historyNow()
                .inEffect()
                .filter(RecordedRun::reversible)
                .ifPresent(earlier -> session.reporter.result(
                        "The earlier " + earlier.title() + " is still in effect. Another rollback would undo that."));
        return Optional.empty();
    }
}
