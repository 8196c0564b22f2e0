package io.etcdtls.deployment.compose;

/**
 * Something of the host's that a container sees.
 *
 * @param source a path on the host, a volume's name, or empty for a volume that has none
 */
record Mount(String source, String target, boolean readOnly) {
    boolean bind() {
        return source.startsWith("/");
    }

    /** The shape of the mounts that a run adds and removes. */
    boolean likeOurs() {
        return readOnly && source.equals(target);
    }

    boolean holds(String path) {
        return (path + "/").startsWith(target + "/");
    }
}
