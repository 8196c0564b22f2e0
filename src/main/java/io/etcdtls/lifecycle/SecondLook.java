package io.etcdtls.lifecycle;

import io.etcdtls.cluster.Failure;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.SurveyChanges;
import java.util.List;

/**
 * A question can wait for hours, and a yes covers only what the person was shown. So the command is judged again on a
 * new connection, as a dry run that writes and prints nothing, and the cluster has to be as it was.
 */
final class SecondLook {
    private SecondLook() {}

    /**
     * Gives the agreed proposal if it still stands, or the audit that now refuses it.
     *
     * @param first the session in which it was agreed to
     */
    static Proposal at(Operation operation, Proposal agreed, Session first, ConnectedCluster.Opener opener) {
        Survey before = first.cluster.survey();
        first.reporter.notice("Looking at the cluster again.");
        first.cluster.hangUp();
        try (Session second = new Session(
                operation.plan(),
                new Preflight(
                        opener.open(operation.plan(), operation.folders(), operation.discovers()),
                        first.preflight.rules(),
                        agreed instanceof Proposal.TakeUp ? first.given : first.preflight.waivers(),
                        Reporter.SILENT),
                first.workspace,
                new Consent.Unattended(true))) {
            if (first.cluster.problems().isEmpty()) {
                second.cluster.requireEveryHost();
            }
            Proposal now = agreed instanceof Proposal.TakeUp takeUp
                    ? new ResumeCheck(operation.plan(), second, takeUp.recorded(), takeUp.undo()).propose()
                    : operation.propose(second);
            if (now instanceof Proposal.Refuse) {
                return now;
            }
            List<String> changes = SurveyChanges.between(before, second.cluster.survey());
            // A dry run of a resume or a rollback that has passed its checks ends by itself.
            boolean passed = agreed instanceof Proposal.TakeUp
                    ? now.equals(new Proposal.Stop(Exit.DONE))
                    : now instanceof Proposal.Start;
            if (!passed || !changes.isEmpty()) {
                throw Failure.refused(
                        operation.plan().file().toString(),
                        "The cluster has changed while the question waited"
                                + (changes.isEmpty() ? "" : ": " + String.join("; ", changes)) + ".",
                        "Run the command again, to see what it would do now.");
            }
            return agreed;
        }
    }
}
