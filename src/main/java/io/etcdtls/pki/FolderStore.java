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
    };

    boolean exists(Path file);

    PemFile read(Path file);

    void write(Path file, String text, boolean secret);
}
