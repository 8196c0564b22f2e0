package io.etcdtls.machine;

/** How a process left a run. */
public enum Ending {
    FINISHED,
    ROLLED_BACK,
    /** Something outside the run has to be put right. Then resume or rollback will work. */
    STOPPED,
    NEEDS_OPERATOR,
    INTERRUPTED,
    PAUSED
}
