package io.etcdtls.machine;

/** The gate's answer, with its numbers or its reason. */
public record Verdict(Kind kind, Cause cause, String text) {
    public enum Kind {
        PROCEED,
        /** Links have to be probed before there is an answer. */
        PROBE,
        /** Not yet. It becomes a refusal at the cause's deadline. */
        WAIT,
        REFUSE
    }

    public enum Cause {
        NONE,
        /** The member that the step changes. */
        MEMBER,
        LINKS,
        /** Another member, or the cluster as a whole. Undoing our work would not help. */
        OTHERS,
        SSH
    }

    public static final Verdict PROBE = new Verdict(Kind.PROBE, Cause.NONE, "");

    public static Verdict proceed(String numbers) {
        return new Verdict(Kind.PROCEED, Cause.NONE, numbers);
    }

    public static Verdict waitFor(Cause cause, String reason) {
        return new Verdict(Kind.WAIT, cause, reason);
    }

    public static Verdict refuse(Cause cause, String reason) {
        return new Verdict(Kind.REFUSE, cause, reason);
    }
}
