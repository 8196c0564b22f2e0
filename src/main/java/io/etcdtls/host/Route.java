package io.etcdtls.host;

import java.io.IOException;

/**
 * How one host is reached, again and again.
 *
 * @param user whom commands run as, before sudo
 * @param local whether the host is this machine, reached with no SSH
 */
record Route(String alias, String user, boolean local, Opener opener) {
    interface Opener {
        Connection open() throws IOException;
    }

    String label() {
        return (local ? "the shell on " : "SSH to ") + alias;
    }
}
