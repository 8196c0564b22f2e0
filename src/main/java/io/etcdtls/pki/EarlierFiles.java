package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one run replaces in a certificate folder. The new files wait in "earlier/RUN/.next" until the run ends, and the
 * ones that they replace stay in "earlier/RUN" for a rollback.
 *
 * <p>A switch is announced in a file and then made by renames alone, so {@link #settle} can finish one that was killed.
 */
public record EarlierFiles(CertificateFolder folder, String run) {
    private static final String EARLIER = "earlier";
    private static final String SWITCHING = ".switching";
    private static final String FORMAT = "etcdtls earlier files 1";

    /** Newest first. */
    public static List<EarlierFiles> of(CertificateFolder folder) {
        Path all = folder.folder().resolve(EARLIER);
        return (Files.isDirectory(all) && Files.isReadable(all) ? LocalFiles.entries(all) : List.<Path>of())
                .stream()
                        .sorted(Comparator.reverseOrder())
                        .map(path -> String.valueOf(path.getFileName()))
                        .filter(name -> name.matches("\\d{8}-\\d{6}-\\d+"))
                        .map(name -> new EarlierFiles(folder, name))
                        .toList();
    }

    /** A run's ID may come from a host, so it is only compared with what is there and never becomes a path. */
    public static Optional<EarlierFiles> of(CertificateFolder folder, String run) {
        return of(folder).stream()
                .filter(kept -> kept.run.equals(run) && Files.exists(kept.list()))
                .findFirst();
    }

    /** Finishes a switch that was cut short, so that nobody reads half of a pair. */
    public static void settle(CertificateFolder folder) {
        of(folder).stream().filter(kept -> Files.exists(kept.mark("on"))).forEach(EarlierFiles::switchOn);
        of(folder).stream().filter(kept -> Files.exists(kept.mark("back"))).forEach(EarlierFiles::switchBack);
    }

    public Path path() {
        return folder.folder().resolve(EARLIER).resolve(run);
    }

    /** The replaced files, read as the folder itself is. */
    public CertificateFolder before() {
        return new CertificateFolder(path(), folder.paths(), folder.store());
    }

    /** The new files of the runs that have yet to end, each as a folder. */
    public static List<CertificateFolder> waitingIn(CertificateFolder folder) {
        return of(folder).stream()
                .filter(EarlierFiles::waiting)
                .map(kept -> new CertificateFolder(kept.next(), Map.of(), folder.store()))
                .toList();
    }

    /** Where the record of clients is kept as rollbacks found it, since they put the folder's own back. */
    static Path undoneClients(CertificateFolder folder) {
        return folder.folder().resolve(EARLIER).resolve(ClientRecord.FILE);
    }

    /** Whether the new files are not yet in the folder. */
    public boolean waiting() {
        return Files.isDirectory(next());
    }

    public boolean bringsACa() {
        return changes().stream().anyMatch(change -> change.file().equals("ca-key.pem"));
    }

    /** A file of the folder, and whether it is there before and after the run. */
    private record Change(boolean before, boolean after, String file) {}

    /**
     * Stores both sides, and changes nothing that is in use.
     *
     * @param files how to write each new file to a given place, by its path in the folder
     */
    void save(Map<Path, Consumer<Path>> files, Collection<Path> removed) {
        GitIgnore.everything(folder.folder().resolve(EARLIER));
        StringBuilder list = new StringBuilder(FORMAT + "\n");
        try {
            for (Path file :
                    Stream.concat(files.keySet().stream(), removed.stream()).toList()) {
                Path name = folder.folder()
                        .toAbsolutePath()
                        .normalize()
                        .relativize(file.toAbsolutePath().normalize());
                boolean before = Files.exists(file);
                if (before) {
                    LocalFiles.copy(file, path().resolve(name));
                }
                Optional.ofNullable(files.get(file)).ifPresent(write -> write.accept(next().resolve(name)));
                list.append(before ? '-' : ' ')
                        .append(files.containsKey(file) ? '+' : ' ')
                        .append(name)
                        .append('\n');
            }
            LocalFiles.write(list(), list.toString(), false);
        } catch (Failure failure) {
            LocalFiles.remove(path());
            throw failure;
        }
    }

    /** Puts the new files into the folder. It can be repeated. */
    public void switchOn() {
        if (waiting()) {
            LocalFiles.write(mark("on"), "", false);
            GitIgnore.keys(folder.folder());
            changes().forEach(change -> take(change, change.after(), next()));
            LocalFiles.remove(next());
        }
        LocalFiles.discard(mark("on"));
    }

    /** Puts the earlier files back, and leaves no key of the undone run behind. It can be repeated. */
    public void switchBack() {
        if (Files.exists(mark("on"))) {
            switchOn();
        }
        if (!waiting() && Files.exists(list())) {
            LocalFiles.write(mark("back"), "", false);
            // The pairs of the undone run may have been handed out, and they stay valid.
            new ClientRecord(ClientRecord.of(folder).entries().stream()
                            .filter(entry -> !entry.revoked())
                            .collect(Collectors.toSet()))
                    .addTo(folder.store(), undoneClients(folder));
            changes().forEach(change -> take(change, change.before(), path()));
        }
        LocalFiles.discard(list());
        LocalFiles.remove(path());
    }

    /** A file that is gone from its source has been moved already. A link in the folder is replaced, not followed. */
    private void take(Change change, boolean present, Path source) {
        Path file = folder.folder().resolve(change.file());
        if (!present) {
            LocalFiles.discard(file);
        } else if (Files.exists(source.resolve(change.file()))) {
            LocalFiles.move(source.resolve(change.file()), file);
        }
    }

    private List<Change> changes() {
        try {
            List<String> lines = LocalFiles.read(list()).text().lines().toList();
            if (lines.indexOf(FORMAT) != 0
                    || !lines.stream()
                            .skip(1)
                            .allMatch(line -> line.matches("[- ][+ ][^/].*") && !line.contains("../"))) {
                throw new IOException("it is damaged, or from a later release");
            }
            return lines.stream()
                    .skip(1)
                    .map(line -> new Change(line.charAt(0) == '-', line.charAt(1) == '+', line.substring(2)))
                    .toList();
        } catch (IOException e) {
            throw Failure.invalid(
                    list().toString(),
                    "This list of replaced files cannot be read: " + Failure.reason(e) + ".",
                    "Use the release that wrote it, or restore it from a backup.");
        }
    }

    Path next() {
        return path().resolve(".next");
    }

    private Path list() {
        return path().resolve(".files");
    }

    private Path mark(String direction) {
        return path().resolve(SWITCHING + "-" + direction);
    }
}
