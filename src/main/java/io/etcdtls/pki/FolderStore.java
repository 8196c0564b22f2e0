package io.etcdtls.pki;

import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.LocalFiles;
import java.nio.file.Files;
import java.nio.file.Path;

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
            if (secret) {
                GitIgnore.keys(file.resolveSibling(""));
            }
            LocalFiles.write(file, text, secret);
        }

        @Override
        public void link(Path file, Path key) {
            LocalFiles.link(file, key);
        }
    };

    boolean exists(Path file);

    PemFile read(Path file);

    void write(Path file, String text, boolean secret);

    /** Makes a key readable under a second name. On disk it stays one file. */
    default void link(Path file, Path key) {
        write(file, read(key).key().orElseThrow().pem(), true);
    }
}
