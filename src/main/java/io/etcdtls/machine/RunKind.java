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
    ENROLL("enrolment");

    final String label;

    RunKind(String label) {
        this.label = label;
    }

    /** A rescue only goes forward, and is run again in place of being resumed. */
    public boolean reversible() {
        return this != RESCUE;
    }

    /** Whether its steps may be for a host that is not in the member list. */
    boolean reachesOutsiders() {
        return this == RESCUE || this == ENROLL;
    }
}
