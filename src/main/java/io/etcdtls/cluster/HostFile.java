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

    public static HostFile file(String path, Blob content) {
        return new HostFile(Kind.FILE, path, "644", "0:0", Instant.EPOCH, content, List.of(), "");
    }

    public static HostFile folder(String path, List<String> children) {
        return new HostFile(
                Kind.FOLDER,
                path,
                "755",
                "0:0",
                Instant.EPOCH,
                Blob.of(""),
                children.stream().sorted().toList(),
                "it is a folder");
    }

    public static String parent(String path) {
        return path.lastIndexOf('/') <= 0 ? "/" : path.substring(0, path.lastIndexOf('/'));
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
