package io.etcdtls.host;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A copy of one host's files. The folder is that host's root: neither ".." nor a symbolic link leads out of it. */
public final class FolderFiles implements HostFiles {
    private static final int MAX_LINKS = 40;

    private final Path root;

    public FolderFiles(Path root) {
        this.root = root;
    }

    @Override
    public HostFile get(String path) {
        try {
            String real = resolve(path);
            Path local = root.resolve(real.substring(1));
            if (real.equals("/dev/null")) {
                return HostFile.file(real, Blob.of(""));
            }
            if (!Files.exists(local)) {
                return HostFile.absent(path);
            }
            Map<String, Object> unix = Files.readAttributes(local, "unix:mode,uid,gid");
            String mode = Integer.toOctalString((Integer) unix.getOrDefault("mode", 0) & 07777);
            String owner = unix.get("uid") + ":" + unix.get("gid");
            if (Files.isDirectory(local)) {
                try (Stream<Path> children = Files.list(local)) {
                    return HostFile.folder(
                            real,
                            mode,
                            owner,
                            children.map(child -> String.valueOf(child.getFileName()))
                                    .toList());
                }
            }
            return new HostFile(
                    HostFile.Kind.FILE,
                    real,
                    mode,
                    owner,
                    Files.getLastModifiedTime(local).toInstant(),
                    LocalFiles.read(local),
                    List.of(),
                    "");
        } catch (IOException | InvalidPathException e) {
            return HostFile.unreadable(path, Failure.reason(e));
        }
    }

    private String resolve(String path) throws IOException {
        Deque<String> pending = new ArrayDeque<>(List.of(path.split("/")));
        Deque<String> done = new ArrayDeque<>();
        int links = 0;
        while (!pending.isEmpty()) {
            String part = pending.removeFirst();
            if (part.equals("..")) {
                done.pollLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                Path local = root.resolve(String.join("/", done)).resolve(part);
                if (!Files.isSymbolicLink(local)) {
                    done.addLast(part);
                    continue;
                }
                if (++links > MAX_LINKS) {
                    throw new IOException("it is behind more than " + MAX_LINKS + " symbolic links");
                }
                String target = Files.readSymbolicLink(local).toString();
                if (target.startsWith("/")) {
                    done.clear();
                }
                String[] parts = target.split("/");
                for (int i = parts.length - 1; i >= 0; i--) {
                    pending.addFirst(parts[i]);
                }
            }
        }
        return "/" + String.join("/", done);
    }
}
