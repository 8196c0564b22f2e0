package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Risks;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.Survey;

/** What an operation wants done. */
public sealed interface Proposal {
    /** Nothing, and the reason has been given. */
    record Stop(Exit exit) implements Proposal {}

    record Refuse(Audit audit) implements Proposal {}

    /**
     * A new run.
     *
     * @param summary what it changes, for the person who is asked
     * @param certificates what the plan should name once the run has finished
     */
    record Start(RunKind kind, String summary, Judgement judged, Plan.Certificates certificates) implements Proposal {
        public Survey survey() {
            return judged.survey();
        }

        public Audit audit() {
            return judged.audit();
        }

        public Schedule schedule() {
            return judged.schedule();
        }

        public Risks risks() {
            return Risks.of(
                    survey(),
                    schedule(),
                    judged.impact(),
                    judged.wanted().terms().stop(),
                    kind.reversible());
        }
    }

    /**
     * Go on with a recorded run, or turn it back.
     *
     * @param present its steps, for the members that the cluster has now
     * @param applications what they have to get first
     */
    record TakeUp(RecordedRun recorded, Run present, boolean undo, Delivery applications) implements Proposal {}

    /** Another operation, on other hosts and a new survey. */
    record Reconnect(Operation operation) implements Proposal {}

    /** What another operation proposes, on the same survey. */
    record Delegate(Operation operation) implements Proposal {}
}
