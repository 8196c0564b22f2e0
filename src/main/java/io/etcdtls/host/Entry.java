package io.etcdtls.host;

import io.etcdtls.cluster.Blob;
import java.time.Instant;
import java.util.List;

/**
 * What is at a path on a host, after symbolic links.
 *
 * @param mode permission bits in octal
 * @param owner numeric "uid:gid"
 * @param problem why there is no content; empty for a file that was read, and for a folder
 */
public record Entry(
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

    public static Entry absent(String path) {
        return new Entry(Kind.ABSENT, path, "", "", Instant.EPOCH, Blob.of(""), List.of(), "it does not exist");
    }

    public static Entry unreadable(String path, String problem) {
        return new Entry(Kind.UNREADABLE, path, "", "", Instant.EPOCH, Blob.of(""), List.of(), problem);
    }

    public static Entry file(String path, Blob content) {
        return new Entry(Kind.FILE, path, "644", "0:0", Instant.EPOCH, content, List.of(), "");
    }

    public static Entry folder(String path, List<String> children) {
        return new Entry(
                Kind.FOLDER,
                path,
                "755",
                "0:0",
                Instant.EPOCH,
                Blob.of(""),
                children.stream().sorted().toList(),
                "it is a folder");
    }

    public boolean isFile() {
        return kind == Kind.FILE;
    }

    public boolean exists() {
        return kind != Kind.ABSENT;
    }
}
