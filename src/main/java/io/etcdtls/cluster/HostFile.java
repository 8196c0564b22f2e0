package io.etcdtls.cluster;

import java.time.Instant;
import java.util.List;

/**
 * What is at a path on a host, after symbolic links.
 *
 * @param mode permission bits in octal
 * @param owner numeric "uid:gid"
 * @param problem why there is no content; empty for a file that was read, and for a folder
 */
public record HostFile(
        Kind kind,
        String realPath,
        String mode,
        String owner,
        Instant modified,
        Blob content,
        List<String> children,
        String problem) {
    private static final String DENIED = "only root may read it";

    public enum Kind {
        FILE,
        FOLDER,
        ABSENT,
        UNREADABLE
    }

    public static HostFile absent(String path) {
        return new HostFile(Kind.ABSENT, path, "", "", Instant.EPOCH, Blob.of(""), List.of(), "it does not exist");
    }

    public static HostFile unreadable(String path, String problem) {
        return new HostFile(Kind.UNREADABLE, path, "", "", Instant.EPOCH, Blob.of(""), List.of(), problem);
    }

    /** A file, or a folder on the way to it, is closed to a user who is not root. */
    public static HostFile denied(String path) {
        return unreadable(path, DENIED);
    }

    public boolean denied() {
        return problem.equals(DENIED);
    }

    public static HostFile file(String path, Blob content) {
        return new HostFile(Kind.FILE, path, "644", "0:0", Instant.EPOCH, content, List.of(), "");
    }

    public static HostFile folder(String path, List<String> children) {
        return folder(path, "755", "0:0", children);
    }

    public static HostFile folder(String path, String mode, String owner, List<String> children) {
        return new HostFile(
                Kind.FOLDER,
                path,
                mode,
                owner,
                Instant.EPOCH,
                Blob.of(""),
                children.stream().sorted().toList(),
                "it is a folder");
    }

    public static String parent(String path) {
        return path.lastIndexOf('/') <= 0 ? "/" : path.substring(0, path.lastIndexOf('/'));
    }

    /** A path as a process in that folder means it. With no folder known, a relative one stays as it is. */
    public static String resolve(String folder, String path) {
        if (folder.isEmpty() || path.isEmpty() || path.startsWith("/")) {
            return path;
        }
        String resolved =
                folder.length() > 1 && folder.endsWith("/") ? folder.substring(0, folder.length() - 1) : folder;
        for (String part : path.split("/")) {
            if (part.equals("..")) {
                resolved = parent(resolved);
            } else if (!part.isEmpty() && !part.equals(".")) {
                resolved = (resolved.equals("/") ? "" : resolved) + "/" + part;
            }
        }
        return resolved;
    }

    /** As {@link #resolve}, but always from the root, and with no "." or ".." or doubled slash left. */
    public static String normalized(String folder, String path) {
        return resolve("/", "./" + (path.startsWith("/") ? "" : folder) + "/" + path);
    }

    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The same file, were it moved. */
    public HostFile at(String path) {
        return new HostFile(kind, path, mode, owner, modified, content, children, problem);
    }

    public HostFile holding(Blob other) {
        return new HostFile(kind, realPath, mode, owner, modified, other, children, problem);
    }

    public boolean isFile() {
        return kind == Kind.FILE;
    }

    public boolean exists() {
        return kind != Kind.ABSENT;
    }
}
