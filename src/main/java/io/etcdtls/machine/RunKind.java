package io.etcdtls.machine;

/** The name under which a run is stored and shown. Code below the commands asks only for its properties, never for which kind it is. */
public enum RunKind {
    MIGRATE("migration"),
    ROTATE("rotation"),
    /** The first stage of a rotation, which stops before the members show the new CA. */
    TRUST_NEW_CA("rotation"),
    DROP_OLD_CA("rotation"),
    RESCUE("rescue"),
    REVERT("revert"),
    REVOKE("revocation"),
    HANDOVER("handover"),
    ENROLL("enrolment"),
    RESTART("restart");

    final String label;

    RunKind(String label) {
        this.label = label;
    }

    /** A rescue and a restart only go forward. One that was cut short is planned again from the present. */
    public boolean reversible() {
        return this != RESCUE && this != RESTART;
    }

    /** Whether its steps write files. A run that writes none leaves the run before it as the one to roll back. */
    public boolean writes() {
        return this != RESTART;
    }

    /** Whether its steps may be for a host that is not in the member list. */
    boolean reachesOutsiders() {
        return this == RESCUE || this == ENROLL;
    }
}
