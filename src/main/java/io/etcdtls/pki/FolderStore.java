package io.etcdtls.pki;

import io.etcdtls.cluster.LocalFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where the files of a certificate folder are kept: on disk, or for a dry run in memory. */
public interface FolderStore {
    FolderStore DISK = new FolderStore() {
        @Override
        public boolean exists(Path file) {
            return Files.exists(file);
        }

        @Override
        public PemFile read(Path file) {
            return PemFile.local(file);
        }

        @Override
        public void write(Path file, String text, boolean secret) {
            LocalFiles.write(file, text, secret);
        }
    };

    boolean exists(Path file);

    PemFile read(Path file);

    void write(Path file, String text, boolean secret);

    /** Reads through to this store and keeps what is written to itself, so that no key is copied or left behind. */
    default FolderStore unsaved() {
        FolderStore below = this;
        Map<Path, PemFile> written = new ConcurrentHashMap<>();
        return new FolderStore() {
            @Override
            public boolean exists(Path file) {
                return written.containsKey(file) || below.exists(file);
            }

            @Override
            public PemFile read(Path file) {
                PemFile kept = written.get(file);
                return kept != null ? kept : below.read(file);
            }

            @Override
            public void write(Path file, String text, boolean secret) {
                written.put(file, PemFile.of(file.toString(), text));
            }
        };
    }
}
