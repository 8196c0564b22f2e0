package io.etcdtls.host;

import io.etcdtls.cluster.Blob;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A read-only view of a host's files, by absolute path. */
public interface HostFiles {
    Entry get(String path);

    /** A hint that these paths, and the *.conf files in those that are folders, are about to be read. */
    default void prefetch(Collection<String> paths) {}

    /** The view as it would be with these files written. */
    default HostFiles with(Map<String, Blob> written) {
        return path -> {
            Blob content = written.get(path);
            if (content != null) {
                return Entry.file(path, content);
            }
            List<String> added = written.keySet().stream()
                    .filter(file -> parent(file).equals(path))
                    .map(HostFiles::name)
                    .toList();
            return added.isEmpty()
                    ? get(path)
                    : Entry.folder(
                            path,
                            Stream.concat(get(path).children().stream(), added.stream())
                                    .distinct()
                                    .toList());
        };
    }

    static String parent(String path) {
        return path.lastIndexOf('/') <= 0 ? "/" : path.substring(0, path.lastIndexOf('/'));
    }

    static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
