package io.etcdtls.lifecycle;

import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Run;
import io.etcdtls.rollout.Rollout;
import java.util.List;

/**
 * A run as this process left it.
 *
 * @param run the steps of its start, for the members that the cluster has now
 * @param undoWanted whether rolling back was the command's purpose
 */
public record RunSummary(
        RunStart start,
        Run run,
        Rollout.Result result,
        boolean undoWanted,
        List<ConnectedCluster.RunningMember> members) {
    /** Whether it turned back because the operator said so, and not because a check failed. */
    public boolean undoAsked() {
        return undoWanted || result.progress().reason().equals(Rollout.ASKED);
    }

    /** Whether too few voters served at the last look. Nothing that needs a vote works then, "member remove" included. */
    public boolean withoutQuorum() {
        return run.membership().voters().stream()
                        .filter(voter -> !result.absent().contains(voter))
                        .count()
                < run.membership().quorum();
    }

    public boolean finished() {
        return result.ending() == Ending.FINISHED;
    }

    public Exit exit() {
        return switch (result.ending()) {
            case FINISHED -> Exit.DONE;
            case ROLLED_BACK -> undoAsked() ? Exit.DONE : Exit.ROLLED_BACK;
            case INTERRUPTED -> Exit.INTERRUPTED;
            case NEEDS_OPERATOR -> Exit.NEEDS_OPERATOR;
            case STOPPED, PAUSED -> Exit.STOPPED;
        };
    }
}
