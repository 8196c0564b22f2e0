package io.etcdtls.cluster;

/** The result of one new connection from a member's host to a peer's registered URL. */
public record Link(String from, String to, State state, String detail) {
    public enum State {
        WORKS,
        FAILS,
        /** The probe itself could not run. */
        UNKNOWN
    }

    public boolean works() {
        return state == State.WORKS;
    }

    /** Whether the network lost the connection. One that is refused has reached the host. */
    public boolean unroutable() {
        return state == State.FAILS
                && detail.matches("(?s).*(no route|unreachable|no answer|timed out|permission denied).*");
    }

    public boolean touches(String member) {
        return from.equals(member) || to.equals(member);
    }

    public String describe() {
        return from + " -> " + to + ": " + detail;
    }
}
