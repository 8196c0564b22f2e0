package io.etcdtls.machine;

/** What a story's "with" line can ask of its run. */
enum Option {
    ALLOW_DOWNTIME,
    MAY_START_STOPPED,
    /** As on a release that cannot move leadership. */
    NO_HAND_OVER,
    NO_CANARY,
    SETTLE,
    RESCUE_WITH_QUORUM,
    RESCUE_WITHOUT_QUORUM
}
