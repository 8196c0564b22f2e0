package io.etcdtls.deployment;

import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A view of a host's files that remembers what was asked of it. */
final class RecordedFiles implements HostFiles {
    private final HostFiles host;
    private final Map<String, HostFile> read = new HashMap<>();
    private final Set<String> paths = new TreeSet<>();

    RecordedFiles(HostFiles host) {
        this.host = host;
    }

    @Override
    public HostFile get(String path) {
        paths.add(path);
        return read.computeIfAbsent(path, host::get);
    }

    @Override
    public void prefetch(Collection<String> wanted) {
        paths.addAll(wanted);
        host.prefetch(wanted);
    }

    FileSnapshot read() {
        return new FileSnapshot(read);
    }

    List<String> paths() {
        return paths.stream().filter(path -> path.startsWith("/")).toList();
    }
}
