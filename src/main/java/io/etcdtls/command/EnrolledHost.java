package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Survey;
import java.util.Optional;
import java.util.function.Function;

/** The host of an enrolment is no member, so resume and rollback have to ask for it. */
final class EnrolledHost {
    private EnrolledHost() {}

    /** What has to happen before this run can be taken up, if anything. */
    static Optional<Proposal> reach(Session session, Plan plan, RecordedRun run, Function<Plan, Operation> again) {
        if (run.run().kind() != RunKind.ENROLL) {
            return Optional.empty();
        }
        String name = run.run().step(0).member();
        Survey survey = session.cluster.survey();
        // Without the journal, only the new host shows whether the run has changed anything.
        if (run.begunOnly()) {
            return plan.members().stream()
                    .filter(member ->
                            member.name().equals(name) && survey.node(name).isEmpty())
                    .findFirst()
                    .map(host -> new Proposal.Reconnect(again.apply(Enroll.including(plan, host))));
        }
        // Taking its certificates away would bring it back on http at its next start, cut off from the others.
        survey.membership()
                .flatMap(list -> list.named(name))
                .filter(joined -> !run.progress().inFlight())
                .ifPresent(joined -> {
                    throw Failure.refused(
                            name,
                            "The newest run is this member's enrolment, and it has joined since.",
                            "To undo that, first run \"etcdctl member remove " + joined.id()
                                    + "\" and stop its etcd. etcdtls revert takes the whole cluster back to http.");
                });
        if (survey.node(name).filter(node -> node.problem().isEmpty()).isPresent()) {
            return Optional.empty();
        }
        session.cluster.requireEveryHost();
        MemberLocation host = plan.members().stream()
                .filter(member -> member.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Failure.refused(
                        plan.file().toString(),
                        "The " + run.title() + " is for " + name + ", which this plan does not list.",
                        "Add it under members, with its host."));
        return Optional.of(new Proposal.Reconnect(again.apply(Enroll.including(plan, host))));
    }
}
