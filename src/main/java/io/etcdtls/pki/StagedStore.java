package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.LocalFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads through to another store and keeps what is written in memory, so that a dry run or a failure leaves nothing. */
final class StagedStore implements FolderStore {
    private record Staged(PemFile content, Runnable save) {}

    private final FolderStore below;
    private final Map<Path, Staged> staged = Collections.synchronizedMap(new LinkedHashMap<>());

    StagedStore(FolderStore below) {
        this.below = below;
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
    public void write(Path file, String text, boolean secret) {
        staged.put(file, new Staged(PemFile.of(file.toString(), text), () -> below.write(file, text, secret)));
    }

    @Override
    public void link(Path file, Path key) {
        staged.put(file, new Staged(read(key), () -> below.link(file, key)));
    }

    /** Writes every file of the folder, or none. */
    void save(Path folder) {
        boolean existed = Files.exists(folder);
        List<Path> saved = new ArrayList<>();
        try {
            staged.forEach((file, kept) -> {
                kept.save().run();
                saved.add(file);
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
