package io.etcdtls.simulation;

/** @param at which journal write, action, look, command or member it strikes, counted from zero over all commands */
record Fault(Kind kind, int at) {
    enum Target {
        WRITE,
        ACTION,
        LOOK,
        COMMAND,
        MEMBER
    }

    enum Kind {
        CRASH_BEFORE_WRITE(Target.WRITE),
        CRASH_AFTER_WRITE(Target.WRITE),
        ACTION_FAILS(Target.ACTION),
        TIMES_OUT_UNAPPLIED(Target.ACTION),
        TIMES_OUT_APPLIED(Target.ACTION),
        TIMES_OUT_AND_APPLIES_LATE(Target.ACTION),
        /** As a restart command may, which exits with 0 and leaves the old process. */
        REPORTS_SUCCESS_UNAPPLIED(Target.ACTION),
        /** The tool dies with it, after only some of the files. */
        CUT_HALF_WAY(Target.ACTION),
        SNAPSHOT_FAILS(Target.COMMAND),
        CRASH_WHILE_STAGING(Target.COMMAND),
        ANOTHER_MEMBER_DIES(Target.LOOK),
        MEMBER_LAGS(Target.LOOK),
        /** SSH stops answering for a while, and etcd runs on. */
        HOST_FALLS_SILENT(Target.LOOK),
        HOST_DIES_FOR_GOOD(Target.LOOK),
        SETTING_IS_EDITED(Target.LOOK),
        FORCE_NEW_CLUSTER_IS_ADDED(Target.LOOK),
        MEMBER_IS_ADDED(Target.LOOK),
        MEMBER_IS_REMOVED(Target.LOOK),
        /** From another terminal, while this one holds the lock. */
        ANOTHER_COMMAND_IS_RUN(Target.LOOK),
        WILL_NOT_START_CHANGED(Target.MEMBER),
        CANNOT_DIAL_TLS(Target.MEMBER);

        final Target target;

        Kind(Target target) {
            this.target = target;
        }
    }
}
