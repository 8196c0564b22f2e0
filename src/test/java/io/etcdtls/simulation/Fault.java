package io.etcdtls.simulation;

/** @param at which journal write, action, look or member it strikes, counted from zero over all processes */
record Fault(Kind kind, int at) {
    enum Target {
        WRITE,
        ACTION,
        LOOK,
        MEMBER
    }

    enum Kind {
        CRASH_BEFORE_WRITE(Target.WRITE),
        CRASH_AFTER_WRITE(Target.WRITE),
        ACTION_FAILS(Target.ACTION),
        TIMES_OUT_UNAPPLIED(Target.ACTION),
        TIMES_OUT_APPLIED(Target.ACTION),
        TIMES_OUT_AND_APPLIES_LATE(Target.ACTION),
        /** The tool dies with it, after only some of the files. */
        CUT_HALF_WAY(Target.ACTION),
        ANOTHER_MEMBER_DIES(Target.LOOK),
        WILL_NOT_START_CHANGED(Target.MEMBER),
        CANNOT_DIAL_TLS(Target.MEMBER);

        final Target target;

        Kind(Target target) {
            this.target = target;
        }
    }
}
