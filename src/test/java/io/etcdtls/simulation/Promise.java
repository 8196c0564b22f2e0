package io.etcdtls.simulation;

/** What the design guarantees, whatever goes wrong. A failed simulation names the one that broke. */
enum Promise {
    NO_ACKNOWLEDGED_WRITE_IS_LOST,
    NO_RESTART_APPLIES_A_SETTING_THAT_IS_NOT_OURS,
    /** From every state with a quorum alive, once the operator has done what the messages ask. */
    SOME_COMMAND_FINISHES_THE_RUN,
    SOME_COMMAND_UNDOES_THE_RUN,
    NO_STEP_COSTS_QUORUM,
    /** Old streams can hide an outage until the next restart. */
    QUORUM_WOULD_STAND_ON_NEW_CONNECTIONS,
    NO_RESTART_WHILE_ANOTHER_MEMBER_IS_DOWN,
    NO_LEARNER_IS_PROMOTED,
    INTENT_IS_JOURNALLED_BEFORE_THE_ACTION,
    ONLY_THE_HOLDER_OF_THE_LOCK_CHANGES_A_HOST,
    /** Only the pair of peer-auto-tls is written there, and it is put back before the run ends. */
    DATA_FOLDER_IS_LEFT_AS_IT_WAS,
    /** No port opens, and no CA becomes trusted, unless the operator asked for just that. */
    NOBODY_IS_LET_IN_UNASKED,
    NOBODY_IS_LOCKED_OUT_UNASKED,
    /** After exit 0 the cluster is as the command was asked to leave it, whatever its steps were. */
    SUCCESS_IS_WHAT_THE_CLUSTER_SHOWS,
    /** At most five of the commands that status names leave the cluster as the plan wants it. */
    FOLLOWING_THE_ADVICE_ENDS_AS_PLANNED,
    NOTHING_WAITS_FOR_EVER,
    FINISHED_MEANS_THE_PLANNED_STATE,
    ROLLED_BACK_MEANS_THE_ORIGINAL_STATE,
    ROLLBACK_UNDOES_THE_NEWEST_RUN,
    REFUSED_MEANS_UNCHANGED
}
