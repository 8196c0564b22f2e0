package io.etcdtls.cluster;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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
        written.forEach((path, content) -> put(after, path, HostFile.file(path, content)));
        return new FileSnapshot(after);
    }

    /** The snapshot as it would be with these files removed. */
    public FileSnapshot without(Collection<String> removed) {
        Map<String, HostFile> after = new HashMap<>(byPath);
        removed.forEach(path -> put(after, path, HostFile.absent(path)));
        return new FileSnapshot(after);
    }

    /** Keeps the listing of its folder true, if that was read. */
    private static void put(Map<String, HostFile> files, String path, HostFile file) {
        files.put(path, file);
        files.computeIfPresent(HostFile.parent(path), (folder, before) -> {
            List<String> names = new ArrayList<>(before.children());
            names.remove(HostFile.name(path));
            if (file.exists()) {
                names.add(HostFile.name(path));
            }
            return HostFile.folder(folder, names);
        });
    }

    /** Files may hold secrets. */
    @Override
    public String toString() {
        return byPath.keySet().toString();
    }
}
