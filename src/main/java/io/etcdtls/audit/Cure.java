package io.etcdtls.audit;

/** Which work is there to cure an error, and so must not be blocked by it. Each includes those after it. */
public enum Cure {
    /** A rescue, which meets a broken cluster. */
    REPAIR,
    /** A resume or an undo. Its run was judged when it began, its end is judged anew, and the gate watches the rest. */
    TAKING_UP,
    /** None. */
    NONE;

    /** Whether this work cures an error that the given work is declared to. */
    boolean cures(Cure declared) {
        return this != NONE && declared.compareTo(this) <= 0;
    }
}
