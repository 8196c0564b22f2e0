package io.etcdtls.lifecycle;

import io.etcdtls.cluster.Failure;

/** The exit codes of the command-line contract. */
public enum Exit {
    DONE(0, "done; for an audit, no errors"),
    BUG(1, "a bug in the tool"),
    INVALID(2, "bad usage or an invalid file"),
    REFUSED(3, "refused, unreachable, or the audit found errors; nothing changed"),
    STOPPED(4, "stopped part-way; resume or rollback will work"),
    ROLLED_BACK(5, "a check failed and the run was rolled back"),
    NEEDS_OPERATOR(6, "needs an operator; the message says what is where"),
    INTERRUPTED(130, "interrupted, at a safe point");

    public final int code;
    public final String meaning;

    Exit(int code, String meaning) {
        this.code = code;
        this.meaning = meaning;
    }

    public static Exit of(Failure failure) {
        return failure.kind() == Failure.Kind.INVALID ? INVALID : REFUSED;
    }
}
