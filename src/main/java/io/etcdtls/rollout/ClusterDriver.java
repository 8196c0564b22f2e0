package io.etcdtls.rollout;

import io.etcdtls.machine.Action;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Observation;
import java.time.Duration;
import java.util.List;

/** What the rollout loop needs of a cluster. The simulation has one of its own. */
public interface ClusterDriver {
    /** How an action ended. */
    record Outcome(Event.Type type, String detail) {
        public static final Outcome OK = new Outcome(Event.Type.SUCCEEDED, "");
    }

    Observation observe(Action.Look look);

    Outcome perform(Action.Task task);

    /** The lines of etcd's log that explain why a step failed. */
    List<String> explain(int step);

    /** Lets a little time pass before the next look. */
    void pause(Duration waitedSoFar);

    /** Monotonic, so a laptop's sleep uses up no deadline. */
    Duration clock();
}
