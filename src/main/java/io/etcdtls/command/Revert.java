package io.etcdtls.command;

import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.ResumeCheck;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.tls.Wanted;
import java.util.Optional;

/**
 * Takes a cluster back to plain HTTP, from whatever state it is in. It plans from the survey, so it needs no journal.
 *
 * @param settled whether this command has dealt with an unfinished run already
 */
public record Revert(Plan plan, boolean settled) implements Operation {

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
        // No certificate is installed, so the plan's folder need not exist.
        Wanted plain = session.preflight
                .asObserved(plan)
                .restoringFiles()
                .withoutTls(session.cluster.survey(), plan.goal().sparePort());
        return session.propose(
                RunKind.REVERT,
                "Peers and clients go back to plain HTTP.",
                session.preflight.judge(plain),
                plan.certificates());
    }

    /** A member may be half changed, and only its own run knows between what. So that run is ended first. */
    private Proposal settle(Session session, RecordedRun run) {
        boolean undo = run.run().kind() != RunKind.REVERT || !run.progress().forward();
        String first =
                "The " + run.title() + " is unfinished, so it is " + (undo ? "rolled back" : "finished") + " first.";
        if (settled
                || run.run().kind() == RunKind.ENROLL
                || (session.consent.dryRun() && !undo)
                || !session.consent.to(first + " Go ahead?")) {
            throw session.inTheWay(run);
        }
        session.reporter.notice(first);
        return new ResumeCheck(plan, session, run, undo).propose();
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        return session.unfinished().isPresent()
                ? Optional.of(new Revert(plan, true))
                : Operation.super.conclude(session, run);
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        session.reporter.result((run.isPresent() || settled
                        ? "\nDone. The cluster is on plain HTTP."
                        : "Nothing to do: the cluster is on plain HTTP.")
                + "\nTo go to TLS again: etcdtls migrate " + plan.options());
    }
}
