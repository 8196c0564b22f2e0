package io.etcdtls.machine;

import io.etcdtls.cluster.Url;
import java.util.List;

/** What the loop does next. */
public sealed interface Action {
    /** An action that is journalled before it runs. */
    sealed interface Task extends Action {
        int step();

        String name();
    }

    /**
     * Observe the cluster.
     *
     * @param links also probe the links, and the ports of the step's member
     * @param restartAhead also work out what the member would start with, going in this direction
     */
    record Look(int step, boolean links, boolean forward, boolean restartAhead) implements Action {}

    record Wait(int step, Verdict.Cause cause, String reason) implements Action {}

    record MoveLeader(int step, String to) implements Task {
        public static final String NAME = "move-leader";

        @Override
        public String name() {
            return NAME;
        }
    }

    record UpdateMember(int step, String via, List<Url> urls) implements Task {
        public static final String NAME = "member-update";

        @Override
        public String name() {
            return NAME;
        }
    }

    /** Makes the files match one side of the step, and restarts the member if its process predates them. */
    record Apply(int step, boolean forward, boolean restart) implements Task {
        public static final String NAME = "apply";

        @Override
        public String name() {
            return NAME;
        }
    }

    /** Lets the canary and the settle time pass. */
    record Watch(int step) implements Task {
        public static final String NAME = "watch";

        @Override
        public String name() {
            return NAME;
        }
    }

    record Pass(int step, String numbers) implements Action {}

    record RollBack(int step, String reason) implements Action {}

    record End(Ending ending, String reason) implements Action {}
}
