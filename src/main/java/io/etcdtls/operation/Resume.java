package io.etcdtls.operation;

import io.etcdtls.cluster.Failure;
import io.etcdtls.plan.Plan;
import io.etcdtls.rollout.RecordedRun;
import io.etcdtls.rollout.RunStart;
import io.etcdtls.survey.Intent;
import java.util.Optional;

/** Takes the newest run on in the direction that it had. */
public record Resume(Plan plan) implements Operation {
    @Override
    public String command() {
        return "resume";
    }

    @Override
    public boolean discovers() {
        return true;
    }

    @Override
    public boolean goesOnWithoutAHost() {
        return true;
    }

    @Override
    public Proposal propose(Session session) {
        Optional<RecordedRun> open =
                session.unfinished().or(() -> session.history().begunOnly().filter(RecordedRun::reversible));
        if (open.isEmpty()) {
            session.reporter.result(
                    "No run is unfinished. etcdtls status " + plan.options() + " shows where the cluster stands.");
            return new Proposal.Stop(Exit.DONE);
        }
        RecordedRun run = open.get();
        Optional<Proposal> first = EnrolledHost.reach(session, plan, run, Resume::new);
        if (first.isPresent()) {
            return first.get();
        }
        // Its files may not have reached the hosts, nor its snapshot the disk. Format 1 began its journal after both.
        if (run.begunOnly() && run.progress().forward() && run.start().goal().isPresent()) {
            session.cluster.requireEveryHost();
            session.reporter.notice("The " + run.title() + " had changed nothing yet, so it starts again.");
            return new Proposal.Delegate(again(session, run.start()));
        }
        if (!session.consent.to(
                "Resume the " + (run.progress().forward() ? "" : "rollback of the ") + run.title() + "?")) {
            session.reporter.declined();
            return new Proposal.Stop(Exit.REFUSED);
        }
        return new TakeUpCheck(plan, session, run, false).propose();
    }

    private Operation again(Session session, RunStart start) {
        Plan asStarted = plan.with(
                start.goal().orElseThrow(), plan.allowDowntime() || start.run().allowDowntime());
        Plan.Certificates certificates = start.certificates().changes()
                ? session.workspace.certificatesIn(plan, start.certificates().after())
                : plan.certificates();
        session.waive(start.run().ignoredChecks());
        return switch (start.run().kind()) {
            case MIGRATE -> new Migrate(asStarted);
            case ROTATE, DROP_OLD_CA ->
                new Rotate(asStarted, Optional.of(certificates), start.run().kind() == Intent.Kind.DROP_OLD_CA);
            case REVERT -> new Revert(asStarted);
            case HANDOVER -> new Handover(asStarted);
            case ENROLL, RESCUE ->
                throw Failure.refused(
                        plan.file().toString(),
                        "The " + start.run().label() + " had changed nothing yet.",
                        "Run etcdtls " + start.command() + " again.");
        };
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (run.filter(ended -> ended.finished() && ended.run().kind() == Intent.Kind.ENROLL)
                .isPresent()) {
            session.reporter.result(
                    "\nThe enrolment is finished. Run etcdtls enroll again for the command that adds the member.");
        } else if (run.filter(RunSummary::finished).isPresent()) {
            session.reporter.migrated(plan, session.cluster.survey(), session.cluster.running(), run);
        }
        return Optional.empty();
    }
}
