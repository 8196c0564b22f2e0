package io.etcdtls.simulation;

/** What the design guarantees, whatever goes wrong. A failed simulation names the one that broke. */
enum Promise {
    NO_STEP_COSTS_QUORUM,
    /** Old streams can hide an outage until the next restart. */
    QUORUM_WOULD_STAND_ON_NEW_CONNECTIONS,
    NO_RESTART_WHILE_ANOTHER_MEMBER_IS_DOWN,
    INTENT_IS_JOURNALLED_BEFORE_THE_ACTION,
    DATA_DIRECTORY_IS_NEVER_WRITTEN,
    NOTHING_WAITS_FOR_EVER,
    FINISHED_MEANS_THE_PLANNED_STATE,
    ROLLED_BACK_MEANS_THE_ORIGINAL_STATE,
    RESUME_AND_ROLLBACK_WORK
}
