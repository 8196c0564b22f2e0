package io.etcdtls.command;

import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RunStart;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The snapshots and replaced certificates that the runs on one cluster have left on this machine.
 *
 * @param standing the runs that are not rolled back, newest first
 * @param known every run that is recorded anywhere, rolled back or not
 */
record PrunableFiles(Plan plan, Instant now, List<RunStart> standing, List<RunStart> known) {
    /** One of them, with the reason why it stays, if there is one. */
    record Item(Path path, Optional<String> kept) {}

    List<Item> list() {
        return Stream.concat(snapshots(), earlierFiles()).toList();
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
        return all.stream().map(file -> {
            if (inEffect.equals(Optional.of(file))) {
                return new Item(file, Optional.of("from before the run that a rollback would undo"));
            }
            boolean newest = file.equals(all.get(all.size() - 1));
            return new Item(file, newest ? Optional.of("the newest snapshot") : Optional.empty());
        });
    }

    /** A rollback never restores a certificate that has expired, nor goes past the run that replaced one. */
    private Stream<Item> earlierFiles() {
        List<String> inEffect = standing.stream().map(start -> start.run().id()).toList();
        return EarlierFiles.of(plan.certificates().folder()).stream().map(files -> {
            CertificateFolder before = files.before();
            boolean stands = inEffect.contains(files.run());
            boolean expired = plan.members().stream()
                    .flatMap(member -> before.read("cert", member.name()).certificates().stream()
                            .limit(1))
                    .anyMatch(leaf -> leaf.notAfter().isBefore(now));
            if (stands && (files.waiting() || !expired)) {
                return new Item(files.path(), Optional.of("a rollback needs it"));
            }
            // It may be the only copy, and it signs the new CA for clients that have not moved.
            boolean holdsCa = !files.waiting() && Files.exists(before.authorityKey(Side.CLIENT));
            return new Item(files.path(), holdsCa ? Optional.of("it holds a CA's key") : Optional.empty());
        });
    }
}
