package io.etcdtls.operation;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.RotationPlanner;
import io.etcdtls.rollout.RunStart;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A copy of a plan from before a change of CA still names the old CA. Going by it would take the new one away. */
final class OutdatedPlan {
    private OutdatedPlan() {}

    /** For a rotation that takes its CA from the plan. */
    static void refuse(Plan plan, Session session) {
        Survey survey = session.preflight.intended(Intent.Kind.ROTATE, plan, plan.certificates());
        if (session.preflight.rules().issued(survey)) {
            return;
        }
        // A CA that the members have never had is a new one, which the operator has put into the plan on purpose.
        boolean trusted = survey.readable().stream()
                .anyMatch(node -> Arrays.stream(Side.values()).anyMatch(side -> {
                    List<Certificate> planned = survey.credentials(node, side).authorities();
                    return !planned.isEmpty()
                            && RotationPlanner.without(
                                            planned,
                                            node.runtime().credentials(side).authorities())
                                    .isEmpty();
                }));
        boolean replaced = session.history().starts().stream()
                .map(RunStart::certificates)
                .filter(RunStart.CertificateChange::changes)
                .anyMatch(change -> !session.workspace
                        .certificateChange(plan, session.workspace.certificatesIn(plan, change.before()))
                        .changes());
        if (trusted || replaced) {
            throw Failure.refused(
                    plan.file().toString(),
                    "This plan is out of date: it names "
                            + plan.certificates().folder().folder()
                            + ", and the members have since moved to another CA. Going by it would take that CA away.",
                    "Use the plan that the last rotation updated, or name the certificates that should stay with --certs.");
        }
    }

    /** Whether the planned CAs have issued every leaf that is in use. */
    static boolean issued(Survey survey) {
        return survey.readable().stream()
                .allMatch(node -> Arrays.stream(Side.values()).allMatch(side -> {
                    Credentials present = node.runtime().credentials(side);
                    List<Certificate> planned = survey.credentials(node, side).authorities();
                    // A new CA that is shown signed by the old one would lead back to the old one.
                    List<Certificate> chain = Stream.concat(
                                    present.chain().stream().limit(1),
                                    RotationPlanner.without(
                                            present.chain().stream().skip(1).toList(), present.authorities())
                                            .stream())
                            .toList();
                    return chain.isEmpty()
                            || planned.isEmpty()
                            || !node.verifier(planned).paths(chain).isEmpty();
                }));
    }
}
