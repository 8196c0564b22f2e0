package io.etcdtls.cluster;

import java.util.Locale;

/** How a member's process is ended for a restart. */
public enum Stop {
    /** As {@link #KILL} where Patroni is proved to gain by it. Otherwise gracefully, cut short once etcd has closed its stores. */
    AUTO,
    /** As its deployment always does it. */
    GRACEFUL,
    /** With SIGKILL, wherever that is safe. */
    KILL;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
