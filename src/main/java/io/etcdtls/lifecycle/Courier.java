package io.etcdtls.lifecycle;

import io.etcdtls.certificates.ClientPorts;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Credentials;
import io.etcdtls.planfile.Plan;
import java.util.Optional;

/** Carries out a command's {@link Delivery deliveries}: before its run, after it, or in place of one. */
record Courier(Operation operation, Session session) {
    /** The members need nothing, but an entry may be new, or an earlier command may have left a reload undone. */
    Exit tend() {
        Plan plan = operation.plan();
        if (plan.applications().isEmpty() || session.unfinished().isPresent()) {
            return Exit.DONE;
        }
        Delivery delivery = Delivery.atRest(plan, session.cluster.survey(), session.hosts, session.workspace.now());
        delivery.check(true, session.reporter);
        if (!agreesTo(delivery)) {
            return Exit.REFUSED;
        }
        return session.consent.dryRun() || !delivery.due() ? Exit.DONE : exitAfter(deliverLast(), Exit.DONE);
    }

    /** For a delivery that is all that a command does. It takes the lock, as a run would. */
    boolean agreesTo(Delivery delivery) {
        if (session.consent.dryRun() || session.consent.asks()) {
            delivery.show("With no change to the members", session.reporter);
        }
        if (delivery.due() && !session.consent.dryRun()) {
            if (!session.consent.to("Deliver these files to the applications?")) {
                session.reporter.declined();
                return false;
            }
            session.hosts.takeLock(operation.command());
        }
        return true;
    }

    /**
     * Makes the applications ready for a run, and says whether the run may go on.
     *
     * @param required false where the cluster must not wait for an application
     */
    boolean deliverFirst(Delivery delivery, boolean required) {
        try {
            delivery.carryOut(session.reporter);
        } catch (Failure failure) {
            if (required) {
                session.reporter.failed(Failure.refused(
                        failure.where(), failure.problem(), failure.remedy() + " Then run this command again."));
                return false;
            }
            session.reporter.notice("Going on in spite of " + failure.getMessage());
        }
        return true;
    }

    /** Brings the applications to the folder and the members as a new look finds them. It gives what went wrong. */
    Optional<Failure> deliverLast() {
        Plan plan = operation.plan();
        if (plan.applications().isEmpty() || session.consent.dryRun()) {
            return Optional.empty();
        }
        try {
            ConnectedCluster now = session.cluster.again().orElse(session.cluster);
            ClientPorts ports = ClientPorts.of(now.running().stream()
                    .map(member -> member.credentials().getOrDefault(Side.CLIENT, Credentials.NONE)));
            now.hangUp();
            // The run may have made the plan name another folder.
            Plan.Certificates certificates = session.workspace.reread(plan).certificates();
            Delivery delivery = Delivery.atRest(
                    plan.with(certificates), session.cluster.survey(), ports, session.hosts, session.workspace.now());
            delivery.carryOut(session.reporter);
            delivery.check(true, session.reporter);
            return Optional.empty();
        } catch (Failure failure) {
            return Optional.of(Failure.refused(
                    failure.where(),
                    failure.problem(),
                    failure.remedy() + " Then finish the delivery with: etcdtls resume " + plan.options()));
        }
    }

    Exit exitAfter(Optional<Failure> delivery, Exit otherwise) {
        delivery.ifPresent(session.reporter::failed);
        return delivery.isPresent() && otherwise == Exit.DONE ? Exit.STOPPED : otherwise;
    }
}
