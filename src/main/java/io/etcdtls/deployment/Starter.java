package io.etcdtls.deployment;

/**
 * What starts a member.
 *
 * @param name the unit's name, the pod's manifest, or the restart command
 * @param file for a restart command, the environment file that it passes on, if any
 */
public record Starter(Kind kind, String name, String file) {
    public static final Starter UNKNOWN = new Starter(Kind.UNKNOWN, "", "");

    public enum Kind {
        UNIT,
        POD,
        COMMAND,
        UNKNOWN
    }

    public static Starter unit(String name) {
        return new Starter(Kind.UNIT, name.endsWith(".service") ? name : name + ".service", "");
    }

    /** A restart command may hold a secret, so it is not shown. */
    public String label() {
        return switch (kind) {
            case UNIT -> name;
            case POD -> "static pod";
            case COMMAND -> "restart command";
            case UNKNOWN -> "unknown";
        };
    }
}
