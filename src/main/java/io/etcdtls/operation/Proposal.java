package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Schedule;
import io.etcdtls.rollout.RecordedRun;
import io.etcdtls.survey.Survey;

/** What an operation wants done. */
public sealed interface Proposal {
    /** Nothing, and the reason has been given. */
    record Stop(Exit exit) implements Proposal {}

    record Refuse(Audit audit) implements Proposal {}

    /**
     * A new run.
     *
     * @param certificates what the plan should name once the run has finished
     */
    record Start(Survey survey, Audit audit, Schedule schedule, Plan.Certificates certificates) implements Proposal {}

    /**
     * Go on with a recorded run, or turn it back.
     *
     * @param present its steps, for the members that the cluster has now
     */
    record TakeUp(RecordedRun recorded, Run present, boolean undo) implements Proposal {}

    /** Another operation, on other hosts and a new survey. */
    record Reconnect(Operation operation) implements Proposal {}

    /** What another operation proposes, on the same survey. */
    record Delegate(Operation operation) implements Proposal {}
}
