package io.etcdtls.cluster;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Some of a host's files, as they were when they were read. */
public record FileSnapshot(Map<String, HostFile> byPath) {
    public static final FileSnapshot EMPTY = new FileSnapshot(Map.of());

    public FileSnapshot {
        byPath = Map.copyOf(byPath);
    }

    /** A path that was not read must not pass for absent, or a plan would overwrite it and keep no original. */
    public HostFile get(String path) {
        HostFile file = byPath.get(path);
        return file != null ? file : HostFile.unreadable(path, "the survey did not read it");
    }

    public List<String> denied() {
        return byPath.keySet().stream()
                .filter(path -> get(path).denied())
                .sorted()
                .toList();
    }

    /** The snapshot as it would be with these files written. */
    public FileSnapshot with(Map<String, Blob> written) {
        Map<String, HostFile> after = new HashMap<>(byPath);
        written.forEach((path, content) -> {
            after.put(path, HostFile.file(path, content));
            after.computeIfPresent(
                    HostFile.parent(path),
                    (folder, before) -> HostFile.folder(
                            folder,
                            Stream.concat(before.children().stream(), Stream.of(HostFile.name(path)))
                                    .distinct()
                                    .toList()));
        });
        return new FileSnapshot(after);
    }

    /** The snapshot as it would be with these files removed. */
    public FileSnapshot without(Collection<String> removed) {
        Map<String, HostFile> after = new HashMap<>(byPath);
        for (String path : removed) {
            after.put(path, HostFile.absent(path));
            after.computeIfPresent(
                    HostFile.parent(path),
                    (folder, before) -> HostFile.folder(
                            folder,
                            before.children().stream()
                                    .filter(name -> !name.equals(HostFile.name(path)))
                                    .toList()));
        }
        return new FileSnapshot(after);
    }

    /** Files may hold secrets. */
    @Override
    public String toString() {
        return byPath.keySet().toString();
    }
}
