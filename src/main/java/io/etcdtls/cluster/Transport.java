package io.etcdtls.cluster;

import java.util.Locale;

/** The SSH client that reaches the hosts. */
public enum Transport {
    /** The built-in one. */
    SSHJ,
    /** The operator's own ssh program. */
    OPENSSH;

    /** Ends a remedy where the built-in client may be the cause. */
    public static String advice(String alias) {
        return "If \"ssh " + alias + "\" works, pass --transport openssh.";
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
