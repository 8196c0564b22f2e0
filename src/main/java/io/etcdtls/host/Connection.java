package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;

/** A way onto one host, as the user who is logged in there. Everything else is built on these two calls. */
interface Connection extends AutoCloseable {
    /** A running command. Closing it closes its streams and sends no signal, so a script can run to its end. */
    record Command(OutputStream input, InputStream output, InputStream errors, AutoCloseable streams) {}

    /** The connection has no room for another command. */
    final class NoSession extends IOException {
        private static final long serialVersionUID = 1L;

        NoSession(Exception cause) {
            super(Failure.reason(cause));
        }
    }

    /** A connection from the host failed, and the transport does not tell whether the host forbids it. */
    final class Unexplained extends IOException {
        private static final long serialVersionUID = 1L;
        final boolean othersWorked;

        Unexplained(boolean othersWorked) {
            super("the connection failed");
            this.othersWorked = othersWorked;
        }
    }

    /** Starts a shell's command line, with no terminal. */
    Command start(String commandLine) throws IOException;

    /** Connects from the host. Empty where the host forbids that, and a command has to stand in. */
    Optional<Tunnel> dial(String host, int port) throws IOException;

    boolean isOpen();

    /** What a message calls it. */
    String name();

    /** Closes every command and tunnel too. */
    @Override
    void close();
}
