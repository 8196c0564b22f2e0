package io.etcdtls.pki;

import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;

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
        public Optional<String> text(Path file) throws IOException {
            return exists(file) ? Optional.of(LocalFiles.text(LocalFiles.read(file))) : Optional.empty();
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

    /** A file that holds no certificate or key. Empty if it does not exist. */
    Optional<String> text(Path file) throws IOException;

    void write(Path file, String text, boolean secret);

    /** The same store, in which these files count as absent. */
    default FolderStore hiding(Predicate<Path> hidden) {
        FolderStore below = this;
        return new FolderStore() {
            @Override
            public boolean exists(Path file) {
                return !hidden.test(file) && below.exists(file);
            }

            @Override
            public PemFile read(Path file) {
                return hidden.test(file) ? PemFile.unreadable(file.toString(), "it does not exist") : below.read(file);
            }

            @Override
            public Optional<String> text(Path file) throws IOException {
                return hidden.test(file) ? Optional.empty() : below.text(file);
            }

            @Override
            public void write(Path file, String text, boolean secret) {
                below.write(file, text, secret);
            }
        };
    }
}
