package io.etcdtls.planner;

import io.etcdtls.cluster.HostFile;

/**
 * What a path on a host holds. Content is named by its digest and kept on the host, so no journal holds a secret.
 *
 * @param content a SHA-256, {@link #FOLDER}, or empty for nothing
 * @param owner numeric "uid:gid", or empty for whoever writes it
 */
public record FileState(String path, String content, String mode, String owner) {
    public static final String FOLDER = "folder";

    public static FileState of(String path, HostFile entry) {
        return switch (entry.kind()) {
            case FILE -> new FileState(path, entry.content().sha256(), entry.mode(), entry.owner());
            case FOLDER -> new FileState(path, FOLDER, "755", "");
            case ABSENT -> new FileState(path, "", "", "");
            case UNREADABLE -> new FileState(path, "unreadable", "", "");
        };
    }

    public boolean holdsFile() {
        return !content.isEmpty() && !content.equals(FOLDER);
    }

    /** A folder that should be gone may stay if something else has put files in it. */
    public boolean metBy(FileState seen) {
        return content.equals(seen.content) || (content.isEmpty() && seen.content.equals(FOLDER));
    }
}
