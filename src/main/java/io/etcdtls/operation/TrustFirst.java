package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.RotationPlanner;
import io.etcdtls.survey.Survey;
import java.util.Optional;

/**
 * The first stage of a rotation as a run of its own, so that the operator can restart a client that must know the new
 * CA before any member shows it. The plan keeps its certificates.
 */
record TrustFirst(Rotate rotation, Survey survey, Audit audit) implements Operation {
    @Override
    public String command() {
        return rotation.command();
    }

    @Override
    public Plan plan() {
        return rotation.plan();
    }

    @Override
    public Proposal propose(Session session) {
        session.reporter.notice(
                "This run only adds the new CA to the CA files. kube-apiserver has to be restarted before the rest.");
        return new Proposal.Start(survey, audit, RotationPlanner.planTrust(survey), plan().certificates());
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        return run.filter(RunSummary::finished).map(finished -> rotation);
    }
}
