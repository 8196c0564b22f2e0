package io.etcdtls.cluster;

import java.util.Locale;

/** How a member's process is ended for a restart. */
public enum Stop {
    /** As {@link #KILL} on a cluster where Patroni is seen, and otherwise as {@link #GRACEFUL}. */
    AUTO,
    /** As its deployment always does it. */
    GRACEFUL,
    /** With SIGKILL, wherever that is safe. */
    KILL;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
