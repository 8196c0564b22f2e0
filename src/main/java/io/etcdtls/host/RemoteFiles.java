package io.etcdtls.host;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A live host's files. Each is read once, so that one survey sees one state. */
public final class RemoteFiles implements HostFiles {
    private final Host host;
    private final Map<String, Entry> seen = new ConcurrentHashMap<>();

    public RemoteFiles(Host host) {
        this.host = host;
    }

    @Override
    public Entry get(String path) {
        prefetch(List.of(path));
        return seen.getOrDefault(path, Entry.absent(path));
    }

    @Override
    public void prefetch(Collection<String> paths) {
        List<String> wanted = paths.stream()
                .filter(path -> path.startsWith("/") && !path.contains("\0") && !seen.containsKey(path))
                .distinct()
                .toList();
        if (!wanted.isEmpty()) {
            try {
                absorb(wanted, host.run(script(wanted)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** For a caller that reads these files in the same round trip as something else. */
    public static Script script(List<String> paths) {
        return Script.resource(RemoteFiles.class, "read-files.sh", LocalFiles.MAX_BYTES, paths);
    }

    public void absorb(List<String> paths, Output output) {
        Map<Integer, List<String>> children = new HashMap<>();
        output.rows("children")
                .forEach(row -> children.put(
                        Integer.parseInt(row.get(0)),
                        Arrays.stream(Output.decode(row.get(1)).split("\0"))
                                .filter(name -> !name.isEmpty())
                                .toList()));
        for (List<String> row : output.rows("entry")) {
            int index = Integer.parseInt(row.get(0));
            String path = paths.get(index) + (row.get(1).isEmpty() ? "" : "/" + Output.decode(row.get(1)));
            String real = row.get(2).isEmpty() ? path : Output.decode(row.get(2));
            seen.putIfAbsent(
                    path,
                    switch (row.get(3)) {
                        case "file" ->
                            new Entry(
                                    Entry.Kind.FILE,
                                    real,
                                    row.get(4),
                                    row.get(5),
                                    Instant.ofEpochSecond(Long.parseLong(row.get(6))),
                                    Blob.of(Base64.getDecoder().decode(row.get(8))),
                                    List.of(),
                                    "");
                        case "folder" -> Entry.folder(real, children.getOrDefault(index, List.of()));
                        case "null" -> Entry.file("/dev/null", Blob.of(""));
                        case "large" -> Entry.unreadable(real, LocalFiles.TOO_LARGE);
                        default -> Entry.unreadable(real, "it is not a readable regular file");
                    });
        }
        paths.forEach(path -> seen.putIfAbsent(path, Entry.absent(path)));
    }
}
