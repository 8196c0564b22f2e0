package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.ResumeCheck;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import java.util.Optional;

/** Takes the newest run on in the direction that it had. */
public record Resume(Plan plan) implements TakingUp {
    @Override
    public String command() {
        return "resume";
    }

    @Override
    public Proposal propose(Session session) {
        Optional<Run> restart = session.history().unfinishedRestart();
        if (restart.isPresent() && session.unfinished().isEmpty()) {
            session.cluster.requireEveryHost();
            session.waive(restart.get().ignoredChecks());
            return new Proposal.Delegate(new Restart(
                    plan.with(plan.goal(), plan.allowDowntime() || restart.get().allowDowntime())));
        }
        Optional<RecordedRun> open =
                session.unfinished().or(() -> session.history().begunOnly().filter(RecordedRun::reversible));
        if (open.isEmpty()) {
            session.reporter.result(
                    "No run is unfinished. etcdtls status " + plan.options() + " shows where the cluster stands.");
            return new Proposal.Stop(Exit.DONE);
        }
        RecordedRun run = open.get();
        Optional<Proposal> first = TakingUp.reachEnrolledHost(session, plan, run, Resume::new);
        if (first.isPresent()) {
            return first.get();
        }
        // Its files may not have reached the hosts, nor its snapshot the disk. Format 1 began its journal after both.
        if (run.begunOnly() && run.progress().forward() && run.start().goal().isPresent()) {
            session.cluster.requireEveryHost();
            session.reporter.notice("The " + run.title() + " had changed nothing yet, so it "
                    + (session.consent.dryRun() ? "would start" : "starts") + " again.");
            session.waive(run.run().ignoredChecks());
            Operation again = again(session, run.start());
            // An enrolment has a host that is no member, which this connection lacks.
            return again instanceof Enroll ? new Proposal.Reconnect(again) : new Proposal.Delegate(again);
        }
        return new ResumeCheck(plan, session, run, false)
                .propose("Resume the " + (run.progress().forward() ? "" : "rollback of the ") + run.title() + "?");
    }

    /** The command that began the run. Format 1 did not record its goal. */
    private Operation again(Session session, RunStart start) {
        Plan.Certificates named = start.certificates().changes()
                ? session.workspace.certificatesIn(plan, start.certificates().after())
                : plan.certificates();
        Plan.Certificates certificates = start.certificates()
                .signer()
                .map(signer -> named.signedBy(Optional.of(new SignCommand(signer.after(), Plan.folderOf(plan.file())))))
                .orElse(named);
        Plan asStarted = plan.with(
                start.goal().orElse(plan.goal()),
                plan.allowDowntime() || start.run().allowDowntime());
        // Pairs that still wait have reached no member, so a run that starts again simply issues others.
        Optional<Operation> reissued = EarlierFiles.of(
                        plan.certificates().folder(), start.run().id())
                .filter(EarlierFiles::waiting)
                .map(files -> new Rotate(
                        asStarted.with(plan.certificates()
                                .signedBy(certificates.folder().signer())),
                        Optional.empty(),
                        false,
                        files.bringsACa() ? Renewal.UNDER_A_NEW_CA : Renewal.BY_HAND));
        return switch (start.run().kind()) {
            case MIGRATE -> new Migrate(asStarted);
            case ROTATE -> reissued.orElseGet(() -> new Rotate(asStarted, Optional.of(certificates), false));
            case TRUST_NEW_CA ->
                reissued.orElseGet(() -> new TrustFirst(new Rotate(asStarted, Optional.of(certificates), false), true));
            case DROP_OLD_CA -> new Rotate(asStarted, Optional.of(certificates), true);
            case REVOKE -> Revoke.again(asStarted, start);
            case REVERT -> new Revert(asStarted);
            case RESTART -> new Restart(asStarted);
            case HANDOVER -> new Handover(asStarted);
            case ENROLL -> {
                String name = start.run().step(0).member();
                yield new Enroll(
                        plan,
                        session.cluster
                                .survey()
                                .node(name)
                                .map(Node::location)
                                .or(() -> plan.members().stream()
                                        .filter(member -> member.name().equals(name))
                                        .findFirst())
                                .orElseThrow(() -> Failure.refused(
                                        plan.file().toString(),
                                        "The enrolment had changed nothing yet.",
                                        "Run it again: etcdtls enroll " + plan.options() + " --host HOST")));
            }
            case RESCUE -> throw new IllegalStateException("a rescue is never resumed");
        };
    }

    /** It ends as the command that it has finished would have. */
    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (run.filter(RunSummary::finished).isPresent()) {
            again(session, run.get().start()).report(session, run);
        }
        return Optional.empty();
    }
}
