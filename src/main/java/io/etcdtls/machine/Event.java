package io.etcdtls.machine;

import io.etcdtls.cluster.Redaction;

/** One line of a run's history. The step is -1 where none is meant. */
public record Event(Type type, int step, String action, String detail) {
    public Event {
        // A detail may quote a host, and goes into the journal.
        detail = Redaction.ofMessage(detail);
    }

    public enum Type {
        /** A process took the run up, at its start or later. */
        TAKEN_UP,
        /** An action is about to run. Until an outcome follows, it may or may not have happened. */
        INTENT,
        SUCCEEDED,
        FAILED,
        /** The action got no answer, and only looking will tell. */
        UNKNOWN,
        /** A restart came out badly by chance, and has to be made again. */
        REPEAT,
        /** The step passed its gate, in the run's present direction. */
        PASSED,
        ROLLING_BACK,
        ENDED;

        public boolean needsStep() {
            return this != TAKEN_UP && this != ROLLING_BACK && this != ENDED;
        }
    }

    /** Whether a file or a peer URL is about to change. A hand-over or a watch leaves nothing to undo. */
    public boolean announcesChange() {
        return type == Type.INTENT && (action.equals(Action.UpdateMember.NAME) || action.equals(Action.Apply.NAME));
    }

    public static Event of(Type type, String detail) {
        return new Event(type, -1, "", detail);
    }
}
