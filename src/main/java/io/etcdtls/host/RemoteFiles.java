package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.LocalFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A live host's files. Each is read once, so that one survey sees one state. */
public final class RemoteFiles implements HostFiles {
    /** Runs a script where the files are. */
    public interface Shell {
        Output run(Script script) throws IOException;
    }

    private final Shell host;
    private final Map<String, HostFile> seen = new ConcurrentHashMap<>();

    public RemoteFiles(Shell host) {
        this.host = host;
    }

    @Override
    public HostFile get(String path) {
        prefetch(List.of(path));
        return seen.getOrDefault(path, HostFile.absent(path));
    }

    @Override
    public void prefetch(Collection<String> paths) {
        List<String> wanted = unread(paths);
        if (!wanted.isEmpty()) {
            try {
                absorb(wanted, host.run(script(wanted)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** From now on each of these files that is missing reads as its stand-in, if that exists. */
    public void fallBackOn(Map<String, String> standIns) {
        standIns.forEach((path, standIn) -> {
            if (!get(path).exists() && get(standIn).isFile()) {
                HostFile file = get(standIn);
                seen.put(path, file.realPath().equals(standIn) ? file.at(path) : file);
            }
        });
    }

    /** Those of the paths that would take a round trip. */
    public List<String> unread(Collection<String> paths) {
        return paths.stream()
                .filter(path -> path.startsWith("/") && !path.contains("\0") && !seen.containsKey(path))
                .distinct()
                .toList();
    }

    /** For a caller that reads these files in the same round trip as something else. */
    public static Script script(List<String> paths) {
        return Script.resource(RemoteFiles.class, "read-files.sh", LocalFiles.MAX_BYTES, paths);
    }

    public void absorb(List<String> paths, Output output) {
        ByteBuffer row =
                ByteBuffer.wrap(Base64.getDecoder().decode(output.value("files").orElse("")));
        List<String> files = new ArrayList<>();
        List<String> reals = new ArrayList<>();
        for (String kind = field(row); !kind.isEmpty(); kind = field(row)) {
            String path = field(row);
            String real = field(row);
            switch (kind) {
                case "file" -> {
                    files.add(path);
                    reals.add(real);
                }
                case "folder" -> seen.putIfAbsent(path, HostFile.folder(real, fields(row)));
                case "denied" -> seen.putIfAbsent(path, HostFile.denied(path));
                case "null" -> seen.putIfAbsent(path, HostFile.file("/dev/null", Blob.of("")));
                default -> seen.putIfAbsent(path, HostFile.unreadable(real, "it is not a readable regular file"));
            }
        }
        List<String[]> facts = field(row).lines().map(line -> line.split(",")).toList();
        long expected = facts.stream()
                .mapToLong(RemoteFiles::size)
                .filter(size -> size <= LocalFiles.MAX_BYTES)
                .sum();
        if (files.size() > 1 && (facts.size() != files.size() || expected != row.remaining())) {
            // A file changed while they were read, so it is not clear where each one ends.
            files.forEach(this::get);
        } else {
            for (int i = 0; i < facts.size(); i++) {
                seen.putIfAbsent(files.get(i), file(reals.get(i), facts.get(i), row, files.size() == 1));
            }
        }
        paths.forEach(path -> seen.putIfAbsent(path, HostFile.absent(path)));
    }

    private static HostFile file(String real, String[] facts, ByteBuffer row, boolean alone) {
        if (size(facts) > LocalFiles.MAX_BYTES) {
            return HostFile.unreadable(real, LocalFiles.TOO_LARGE);
        }
        byte[] content = new byte[alone ? row.remaining() : (int) size(facts)];
        row.get(content);
        return new HostFile(
                HostFile.Kind.FILE,
                real,
                facts[0],
                facts[1],
                Instant.ofEpochSecond(Long.parseLong(facts[2])),
                Blob.of(content),
                List.of(),
                "");
    }

    private static long size(String[] facts) {
        return Long.parseLong(facts[3]);
    }

    private static List<String> fields(ByteBuffer row) {
        return Stream.generate(() -> field(row))
                .takeWhile(text -> !text.isEmpty())
                .toList();
    }

    private static String field(ByteBuffer row) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (byte next; row.hasRemaining() && (next = row.get()) != 0; ) {
            text.write(next);
        }
        return text.toString(UTF_8);
    }
}
