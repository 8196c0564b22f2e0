package io.etcdtls.command;

import io.etcdtls.certificates.FolderOwner;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Key;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The snapshots and certificate folders that the runs on one cluster have left on this machine.
 *
 * @param standing the runs that are not rolled back, newest first
 * @param known every run that is recorded anywhere, rolled back or not
 */
record PrunableFiles(Plan plan, Workspace workspace, List<RunStart> standing, List<RunStart> known) {
    /** One of them, with the reason why it stays, if there is one. */
    record Item(Path path, Optional<String> kept) {}

    List<Item> list() {
        return Stream.concat(snapshots(), folders()).toList();
    }

    /** Found by the runs' IDs, since other clusters may share the folder. A rollback reads no snapshot. */
    private Stream<Item> snapshots() {
        List<Path> all = known.stream()
                .map(start -> start.run().id())
                .distinct()
                .sorted()
                .flatMap(id -> Snapshot.of(plan.snapshotFolder(), id).stream())
                .toList();
        Optional<Path> inEffect = standing.stream()
                .flatMap(start -> Snapshot.of(plan.snapshotFolder(), start.run().id()).stream())
                .findFirst();
        return all.stream()
                .map(file -> new Item(
                        file,
                        inEffect.equals(Optional.of(file))
                                ? Optional.of("from before the run that a rollback would undo")
                                : Optional.of("the newest snapshot")
                                        .filter(reason -> file.equals(all.get(all.size() - 1)))));
    }

    private Stream<Item> folders() {
        List<Path> beside = LocalFiles.entries(Plan.folderOf(plan.file()));
        List<CertificateFolder> forRollback = standing.stream()
                .map(RunStart::certificates)
                .filter(RunStart.CertificateChange::changes)
                .flatMap(change -> Stream.of(change.before(), change.after()))
                .map(section -> workspace.certificatesIn(plan, section).folder())
                .toList();
        List<Path> linked = Stream.of(
                        beside.stream().map(CertificateFolder::at),
                        forRollback.stream(),
                        Stream.of(plan.certificates().folder()))
                .flatMap(folders -> folders)
                .flatMap(PrunableFiles::authorityKeys)
                .filter(Files::isSymbolicLink)
                .toList();
        return beside.stream()
                .filter(folder -> name(folder).matches("pki-\\d{8}-\\d{6}")
                        && Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS))
                .map(folder -> new Item(folder, reasonToKeep(folder, forRollback, linked)));
    }

    private Optional<String> reasonToKeep(Path folder, List<CertificateFolder> forRollback, List<Path> linked) {
        Plan.Connection connection = plan.connection();
        Stream<Path> named = Stream.of(connection.cacert(), connection.cert(), connection.key())
                .flatMap(Optional::stream);
        if (inside(folder, Stream.concat(files(plan.certificates().folder()), named))) {
            return Optional.of("the plan needs it");
        }
        if (inside(folder, forRollback.stream().flatMap(PrunableFiles::files))) {
            return Optional.of("a rollback needs it");
        }
        if (inside(folder, linked.stream())
                || authorityKeys(CertificateFolder.at(folder)).anyMatch(this::isTheOnlyCopy)) {
            return Optional.of("it holds a CA's key");
        }
        if (!isOurs(folder)) {
            return Optional.of("no renewal of this cluster is known to have made it");
        }
        if (!LocalFiles.entries(folder).stream()
                .allMatch(file -> name(file)
                                .matches(".*\\.pem|\\.gitignore|" + Pattern.quote(FolderOwner.RENEWAL_MARK) + "|"
                                        + Pattern.quote(FolderOwner.MARK))
                        && !Files.isDirectory(file))) {
            return Optional.of("it holds files that etcdtls did not write");
        }
        // A renewal issues before it asks and takes the lock.
        if (known.stream()
                .allMatch(start -> start.run().id().compareTo(name(folder).substring("pki-".length())) < 0)) {
            return Optional.of("a renewal may be about to use it");
        }
        return Optional.empty();
    }

    /** Earlier releases left no mark, but recorded a folder that they had issued with "issue: true". */
    private boolean isOurs(Path folder) {
        Path mark = folder.resolve(FolderOwner.RENEWAL_MARK);
        try {
            return Files.exists(mark)
                    ? LocalFiles.read(mark).text().strip().equals(plan.clusterId())
                    : known.stream()
                            .anyMatch(start -> start.certificates()
                                    .after()
                                    .equals("certificates:\n  folder: \"" + name(folder) + "\"\n  issue: true"));
        } catch (IOException e) {
            return false;
        }
    }

    /** Earlier releases copied the keys into every folder. A copy of what the plan's folder has can go. */
    private boolean isTheOnlyCopy(Path key) {
        Function<Path, Optional<String>> text =
                file -> PemFile.local(file).key().map(Key::pem);
        return Files.isRegularFile(key, LinkOption.NOFOLLOW_LINKS)
                && authorityKeys(plan.certificates().folder())
                        .map(text)
                        .filter(Optional::isPresent)
                        .noneMatch(text.apply(key)::equals);
    }

    private static Stream<Path> authorityKeys(CertificateFolder folder) {
        return Arrays.stream(Side.values()).map(folder::authorityKey);
    }

    private static Stream<Path> files(CertificateFolder folder) {
        return Stream.concat(
                Stream.of(folder.folder()),
                CertificateFolder.ROLES.stream()
                        .map(role -> folder.path(role, ""))
                        .flatMap(file -> Stream.of(file, file.resolveSibling(""))));
    }

    private static boolean inside(Path folder, Stream<Path> paths) {
        return paths.anyMatch(path -> real(path).startsWith(real(folder)));
    }

    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException absent) {
            return path.toAbsolutePath().normalize();
        }
    }

    private static String name(Path path) {
        return String.valueOf(path.getFileName());
    }
}
