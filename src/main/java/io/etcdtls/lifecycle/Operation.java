package io.etcdtls.lifecycle;

import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import java.util.List;
import java.util.Optional;

/** One kind of change to a cluster. It says what should happen, and {@link Lifecycle} makes it happen. */
public interface Operation {
    /** As the operator typed it. */
    String command();

    Plan plan();

    /** Certificates that may get us into the cluster, beside the plan's. */
    default List<CertificateFolder> folders() {
        return List.of();
    }

    /** Whether to look for members that the plan does not name. */
    default boolean discovers() {
        return false;
    }

    /** Whether it can do some good with only the hosts that answer. */
    default boolean goesOnWithoutAHost() {
        return false;
    }

    /** Whether the plan's applications are brought up to date even when it has nothing to propose for the members. */
    default boolean tendsApplications() {
        return true;
    }

    /** Audits and plans. It changes nothing on the hosts. */
    Proposal propose(Session session);

    /** Called once a new run is in the journal, before any host is changed. */
    default void begun(Session session) {}

    /**
     * Called when the proposal has been carried out as the operator wanted.
     *
     * @param run empty when there was nothing to do
     * @return what has to follow on a new survey, if anything
     */
    default Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (run.map(RunSummary::finished).orElse(true)) {
            report(session, run);
        }
        return Optional.empty();
    }

    /** Says what is true now that its run has finished, in this process or through resume, or that there was nothing to do. */
    default void report(Session session, Optional<RunSummary> run) {}

    /** The exit code for a refusal that comes after an earlier part of the command has changed the cluster. */
    default Exit refusedPartWay() {
        return Exit.STOPPED;
    }
}
