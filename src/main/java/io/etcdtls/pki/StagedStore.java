package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Reads through to another store and keeps what is written in memory, so that a dry run or a failure leaves nothing. */
final class StagedStore implements FolderStore {
    private record Staged(PemFile content, String text, boolean secret) {}

    private final FolderStore below;
    private final Map<Path, Staged> staged = Collections.synchronizedMap(new LinkedHashMap<>());

    StagedStore(FolderStore below) {
        this.below = below;
    }

    Set<Path> files() {
        return staged.keySet();
    }

    /** The same new files, some of them at other paths, over another store. */
    StagedStore movedTo(Map<Path, Path> places, FolderStore other) {
        StagedStore moved = new StagedStore(other);
        staged.forEach((file, kept) -> moved.write(places.getOrDefault(file, file), kept.text(), kept.secret()));
        return moved;
    }

    /** For each new file, what saves it at a given path. */
    Map<Path, Consumer<Path>> writers() {
        Map<Path, Consumer<Path>> writers = new LinkedHashMap<>();
        staged.forEach((file, kept) -> writers.put(file, place -> below.write(place, kept.text(), kept.secret())));
        return writers;
    }

    @Override
    public boolean exists(Path file) {
        return staged.containsKey(file) || below.exists(file);
    }

    @Override
    public PemFile read(Path file) {
        Staged kept = staged.get(file);
        return kept != null ? kept.content() : below.read(file);
    }

    @Override
    public Optional<String> text(Path file) throws IOException {
        Staged kept = staged.get(file);
        return kept != null ? Optional.of(kept.text()) : below.text(file);
    }

    @Override
    public void write(Path file, String text, boolean secret) {
        staged.put(file, new Staged(PemFile.of(file.toString(), text), text, secret));
    }

    /** Writes every file of the folder, or none. */
    void save(Path folder) {
        boolean existed = Files.exists(folder);
        List<Path> saved = new ArrayList<>();
        try {
            staged.forEach((file, kept) -> {
                // A record that was there before must outlast a failure.
                boolean isNew = !file.endsWith(ClientRecord.FILE) || !below.exists(file);
                below.write(file, kept.text(), kept.secret());
                if (isNew) {
                    saved.add(file);
                }
            });
        } catch (Failure failure) {
            saved.forEach(LocalFiles::discard);
            if (!existed && Files.isDirectory(folder)) {
                LocalFiles.discard(folder.resolve(GitIgnore.FILE));
                LocalFiles.discard(folder);
            }
            throw failure;
        }
    }
}
