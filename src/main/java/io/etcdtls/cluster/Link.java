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

    public boolean touches(String member) {
        return from.equals(member) || to.equals(member);
    }

    public String describe() {
        return from + " -> " + to + ": " + detail;
    }
}
