package io.etcdtls.simulation;

import io.etcdtls.operation.Exit;
import java.util.List;
import java.util.Optional;

/** From wherever a schedule has left a cluster, looks for the way on and the way back. */
final class WayOut {
    private static final Optional<Exit> DONE = Optional.of(Exit.DONE);

    private WayOut() {}

    /** Each way is tried on a copy. The one that is returned has broken a promise, if either has. */
    static Trial check(Trial trial, Command job) {
        trial.operator.mend();
        if (!trial.judge.broken.isEmpty()) {
            return trial;
        }
        Trial on = branch(trial);
        if (job == Command.RESCUE) {
            on.judge.require(
                    on.run(job).equals(DONE) && on.cluster.everyLinkWorks(), Promise.SOME_COMMAND_FINISHES_THE_RUN);
            return on;
        }
        on.judge.require(on.run(Command.RESUME).equals(DONE), Promise.SOME_COMMAND_FINISHES_THE_RUN);
        if (!on.judge.broken.isEmpty()) {
            return on;
        }
        Trial back = branch(trial);
        back.judge.require(back.run(Command.ROLLBACK).equals(DONE), Promise.SOME_COMMAND_UNDOES_THE_RUN);
        return back;
    }

    private static Trial branch(Trial trial) {
        Trial branch = new Trial(trial, List.of(), trial.random.nextLong());
        branch.judge.story.addAll(trial.judge.story);
        return branch;
    }
}
