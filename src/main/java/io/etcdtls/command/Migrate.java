package io.etcdtls.command;

import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.ResumeCheck;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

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
        boolean loosens = GoalChange.loosens(session.preflight, session.history(), plan);
        Judgement judged = new MigrationPreflight(
                        session.preflight,
                        plan,
                        session.consent.dryRun(),
                        loosens,
                        Optional.of(session.workspace.now()))
                .judge();
        return session.propose(RunKind.MIGRATE, summary(judged.outlook()), judged, plan.certificates());
    }

    /** As a migration with this plan would find the cluster. What it issues stays in memory until it is saved. */
    public static Judgement judge(Preflight preflight, Plan plan, boolean dryRun) {
        return new MigrationPreflight(preflight, plan, dryRun, false, Optional.empty()).judge();
    }

    private String summary(Outlook outlook) {
        Goal goal = plan.goal();
        Predicate<Side> moves =
                side -> outlook.survey().readable().stream().anyMatch(node -> outlook.toSecure(node, side));
        List<String> sentences = new ArrayList<>();
        for (Node node : outlook.survey().readable()) {
            outlook.wanted()
                    .flatMap(wanted -> wanted.move(node))
                    .ifPresent(move -> sentences.add(node.name() + " moves to " + move.to() + "."));
        }
        if (!plan.addressing().names().isEmpty()) {
            sentences.add("Every server certificate is to have "
                    + String.join(", ", plan.addressing().names()) + ".");
        }
        if (moves.test(Side.PEER)) {
            sentences.add("Peers move to mutual TLS.");
        }
        if (moves.test(Side.CLIENT)) {
            sentences.add("The client port gets " + (goal.clientCertificates() ? "mutual TLS." : "TLS."));
        }
        if (goal.secures(Side.CLIENT)) {
            sentences.add(
                    switch (goal.plaintext()) {
                        case KEEP -> "Plaintext stays as it is, for clients that have yet to move.";
                        case OPEN -> "Plaintext is open to anyone who can reach the port, also where it was closed.";
                        case LOOPBACK -> "Plaintext is left on loopback only.";
                        case CLOSE -> "Plaintext closes: only https is served.";
                    });
        }
        return sentences.isEmpty() ? "The members' settings, as the diff shows." : String.join(" ", sentences);
    }

    private Proposal finishFirst(Session session, RecordedRun run) {
        if (session.consent.dryRun()
                || run.run().kind() != RunKind.MIGRATE
                || !run.progress().forward()
                || !session.consent.to("The " + run.title() + " is unfinished, after "
                        + run.progress().done().size() + " of "
                        + run.run().steps().size() + " steps. Resume it?")) {
            throw session.inTheWay(run);
        }
        session.reporter.notice("Finishing the " + run.title() + " first.");
        return new ResumeCheck(plan, session, run, false).propose();
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        // The plan may have been edited since the run that this command has finished first began.
        boolean finishedFirst = run.filter(RunSummary::finished).isPresent()
                && session.unfinished().isPresent();
        return finishedFirst ? Optional.of(new Migrate(plan, run)) : Operation.super.conclude(session, run);
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        List<Difference> left = Status.after(plan, session);
        session.reporter.migrated(
                plan, session.cluster.survey(), session.cluster.running(), run.or(() -> resumed), left);
        session.reporter.differs(left);
    }
}
