package io.etcdtls.host;

import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import java.util.Collection;
import java.util.stream.Collectors;

/** A read-only view of a host's files, by absolute path. */
public interface HostFiles {
    HostFile get(String path);

    /** A hint that these paths, and the *.conf files in those that are folders, are about to be read. */
    default void prefetch(Collection<String> paths) {}

    /** These paths as they are now, as a value that never goes back to the host. */
    default FileSnapshot snapshot(Collection<String> paths) {
        prefetch(paths);
        return new FileSnapshot(paths.stream().distinct().collect(Collectors.toMap(path -> path, this::get)));
    }
}
