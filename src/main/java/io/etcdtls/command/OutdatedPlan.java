package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A copy of a plan and its folder from before a change of CA still names the old CA. Going by it would take the new one away. */
record OutdatedPlan(Plan plan, Preflight preflight, RunHistory history, Workspace workspace) {

    /** For a rotation that takes its CA from the plan. */
    void refuse() {
        Survey survey = preflight.cluster().survey();
        Supply supply = preflight.supply(plan.certificates());
        // After the first stage of a change of CA the plan names the new one, which has issued nothing that is in use
        // yet.
        if (firstStage().isPresent() ? awaitsLeaves() : mostShowItsCa()) {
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
        // A CA that was replaced inside the folder leaves no trace in the plan, only the run that ended trust in it.
        boolean replaced = history.starts().stream()
                .anyMatch(start -> start.certificates().changes()
                        ? names(start.certificates().before())
                        : Set.of(RunKind.DROP_OLD_CA, RunKind.RESCUE)
                                .contains(start.run().kind()));
        if (trusted || replaced) {
            throw Failure.refused(
                    plan.file().toString(),
                    "This plan or its folder is out of date: it names "
                            + plan.certificates().folder().folder()
                            + ", and the members have since moved to another CA. Going by it would take that CA away.",
                    "Use the plan and the folder that the last rotation updated, or name the certificates that should stay with --certs.");
        }
    }

    /** The newest rotation, if it stopped before the leaves. */
    private Optional<RunStart> firstStage() {
        return history.inEffect(start -> start.certificates().changes()
                        || Set.of(RunKind.TRUST_NEW_CA, RunKind.ROTATE, RunKind.RESCUE)
                                .contains(start.run().kind()))
                .map(RecordedRun::start)
                .filter(start -> start.run().kind() == RunKind.TRUST_NEW_CA);
    }

    /** Whether the members have been made to trust the plan's CA, and have yet to show certificates of it. */
    boolean awaitsLeaves() {
        return firstStage()
                .filter(start -> start.certificates().changes()
                        ? names(start.certificates().after())
                        : !stragglers().isEmpty())
                .isPresent();
    }

    /** The members whose certificates are not from the plan's CA.  */
    List<Node> stragglers() {
        Supply supply = preflight.supply(plan.certificates());
        return preflight.cluster().survey().readable().stream()
                .filter(node -> !supply.issued(node))
                .toList();
    }

    /**
     * Whether it is the stragglers who are out of date, and not the plan. It is while they are the fewer, or if the newest
     * rotation gave the plan's CA to all who were members then.
     */
    boolean mostShowItsCa() {
        List<Node> stragglers = stragglers();
        int members = preflight.cluster().survey().readable().size();
        return stragglers.size() * 2 < members
                || (stragglers.size() < members
                        && history.inEffect(start -> start.run().kind() == RunKind.ROTATE)
                                .filter(rotation -> stragglers.stream()
                                        .allMatch(node -> rotation.run()
                                                .membership()
                                                .named(node.name())
                                                .isEmpty()))
                                .isPresent());
    }

    private boolean names(String section) {
        return plan.certificates()
                .folder()
                .isAt(workspace.certificatesIn(plan, section).folder().folder());
    }
}
