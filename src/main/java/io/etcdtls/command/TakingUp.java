package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A command that takes a recorded run on or back. It has to work among whatever members and hosts there are by now. */
sealed interface TakingUp extends Operation permits Resume, Rollback {
    /** A run that revokes the operator's pair has issued the next, and the members may take no other by now. */
    @Override
    default List<CertificateFolder> folders() {
        return EarlierFiles.waitingIn(plan().certificates().folder());
    }

    @Override
    default boolean discovers() {
        return true;
    }

    @Override
    default boolean goesOnWithoutAHost() {
        return true;
    }

    /** What has to happen first, if anything. The host of an enrolment is no member, so it has to be asked for. */
    static Optional<Proposal> reachEnrolledHost(
            Session session, Plan plan, RecordedRun run, Function<Plan, Operation> again) {
        if (run.run().kind() != RunKind.ENROLL) {
            return Optional.empty();
        }
        String name = run.run().step(0).member();
        Survey survey = session.cluster.survey();
        Optional<MemberLocation> listed = plan.members().stream()
                .filter(member -> member.name().equals(name))
                .findFirst();
        // Without the journal, only the new host shows whether the run has changed anything.
        if (run.begunOnly()) {
            return survey.node(name).isPresent()
                    ? Optional.empty()
                    : listed.map(host -> new Proposal.Reconnect(again.apply(Enroll.including(plan, host))));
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
        MemberLocation host = listed.orElseThrow(() -> Failure.refused(
                plan.file().toString(),
                "The " + run.title() + " is for " + name + ", which this plan does not list.",
                "Add it under members, with its host."));
        return Optional.of(new Proposal.Reconnect(again.apply(Enroll.including(plan, host))));
    }
}
