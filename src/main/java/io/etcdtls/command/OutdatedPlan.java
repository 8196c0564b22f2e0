package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A copy of a plan from before a change of CA still names the old CA. Going by it would take the new one away. */
final class OutdatedPlan {
    private OutdatedPlan() {}

    /** For a rotation that takes its CA from the plan. */
    static void refuse(Plan plan, Session session) {
        Survey survey = session.cluster.survey();
        Supply supply = session.preflight.supply(plan.certificates());
        // After the first stage of a change of CA the plan names the new one, which has issued nothing that is in use
        // yet.
        if (firstStage(session.history())
                .map(change -> names(plan, session, change.after()))
                .orElseGet(() -> survey.readable().stream().allMatch(supply::issued))) {
            return;
        }
        // A CA that the members have never had is a new one, which the operator has put into the plan on purpose.
        boolean trusted = survey.readable().stream()
                .anyMatch(node -> Arrays.stream(Side.values()).anyMatch(side -> {
                    List<Certificate> planned = supply.orPresent(node, side).authorities();
                    return !planned.isEmpty()
                            && Authorities.without(
                                            planned,
                                            node.runtime().credentials(side).authorities())
                                    .isEmpty();
                }));
        boolean replaced = session.history().starts().stream()
                .map(RunStart::certificates)
                .filter(RunStart.CertificateChange::changes)
                .anyMatch(change -> names(plan, session, change.before()));
        if (trusted || replaced) {
            throw Failure.refused(
                    plan.file().toString(),
                    "This plan is out of date: it names "
                            + plan.certificates().folder().folder()
                            + ", and the members have since moved to another CA. Going by it would take that CA away.",
                    "Use the plan that the last rotation updated, or name the certificates that should stay with --certs.");
        }
    }

    /** The plan's change by the newest rotation, if that stopped before the leaves. */
    static Optional<RunStart.CertificateChange> firstStage(RunHistory history) {
        return history.starts().stream()
                .filter(start -> start.certificates().changes())
                .findFirst()
                .filter(start -> start.run().kind() == RunKind.TRUST_NEW_CA)
                .map(RunStart::certificates);
    }

    private static boolean names(Plan plan, Session session, String section) {
        return plan.certificates()
                .folder()
                .isAt(session.workspace.certificatesIn(plan, section).folder().folder());
    }
}
