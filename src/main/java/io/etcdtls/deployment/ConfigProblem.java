package io.etcdtls.deployment;

/** Something that reading a host's configuration turned up. */
public record ConfigProblem(Kind kind, String where, String message, String remedy) {
    public enum Kind {
        /** A setting that has no effect. */
        IGNORED,
        /** A flag together with its variable. */
        CONFLICT,
        /** An edit beside etcd's settings that a restart would apply. */
        PENDING,
        MALFORMED
    }

    public static ConfigProblem malformed(String where, String message, String remedy) {
        return new ConfigProblem(Kind.MALFORMED, where, message, remedy);
    }

    public static ConfigProblem ignored(String where, String message, String remedy) {
        return new ConfigProblem(Kind.IGNORED, where, message, remedy);
    }
}
