package io.etcdtls.pki;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A certificate folder that never reaches a disk. */
public final class MemoryStore implements FolderStore {
    private final Map<Path, PemFile> files = new HashMap<>();
    private final Map<Path, String> texts = new HashMap<>();

    @Override
    public boolean exists(Path file) {
        return read(file).present();
    }

    @Override
    public PemFile read(Path file) {
        return files.computeIfAbsent(file, absent -> PemFile.unreadable(absent.toString(), "it does not exist"));
    }

    @Override
    public void write(Path file, String text, boolean secret) {
        files.put(file, PemFile.of(file.toString(), text));
        texts.put(file, text);
    }

    @Override
    public Optional<String> text(Path file) {
        return Optional.ofNullable(texts.get(file));
    }
}
