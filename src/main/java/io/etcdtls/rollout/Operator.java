package io.etcdtls.rollout;

import io.etcdtls.machine.Event;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Progress;
import java.util.List;

/** Whoever watches a run: a person at a terminal, a script, or nobody. */
public interface Operator {
    enum Choice {
        CONTINUE,
        PAUSE,
        INTERRUPT,
        ROLL_BACK
    }

    /** Asked at each safe point: every member has passed its gate, and the next has not been touched. */
    default Choice atSafePoint(int step, boolean forward) {
        return Choice.CONTINUE;
    }

    /** Whether to try a failed step again, in place of rolling back. */
    default boolean retry(int step, String reason, List<String> log) {
        return false;
    }

    default void recorded(Event event, Progress progress) {}

    default void observed(Observation seen) {}

    default void waiting(int step, String reason) {}
}
