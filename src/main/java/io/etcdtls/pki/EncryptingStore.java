package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.GitIgnore;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A certificate folder on disk, whose CA keys may be under a passphrase. Such a key is opened only when it signs, and
 * it is the only kind of key that git gets to see.
 *
 * @param home the folder, which also decides for the files that are written below it
 */
public record EncryptingStore(Path home, CaPassphrase passphrase) implements FolderStore {
    private static final List<String> CA_KEYS = List.of("ca-key.pem", "peer-ca-key.pem");

    @Override
    public boolean exists(Path file) {
        return DISK.exists(file);
    }

    @Override
    public Optional<String> text(Path file) throws IOException {
        return DISK.text(file);
    }

    @Override
    public PemFile read(Path file) {
        PemFile found = DISK.read(file);
        if (!isCaKey(file) || found.encryptedKey().isEmpty()) {
            return found;
        }
        Path certificate =
                file.resolveSibling(String.valueOf(file.getFileName()).replace("-key", ""));
        Optional<Certificate> owner =
                DISK.read(certificate).certificates().stream().findFirst();
        return found.with(Key.locked(owner, passphrase.isForSigning(), () -> {
            Key key = passphrase.open(file, found.encryptedKey().orElseThrow());
            if (owner.filter(key::matches).isEmpty()) {
                throw Failure.invalid(
                        file.toString(),
                        "This key does not belong to the first certificate in " + certificate + ".",
                        CaMaker.whereToGetTheKey(home));
            }
            return key;
        }));
    }

    @Override
    public void write(Path file, String text, boolean secret) {
        if (isCaKey(file) && encrypts()) {
            requirePassphrase();
            String encrypted =
                    passphrase.encrypt(file, PemFile.of("", text).key().orElseThrow());
            DISK.write(file, encrypted, true);
            encryptKeys();
        } else {
            DISK.write(file, text, secret);
        }
    }

    /** Once git may hold a folder's CA keys, no plain one is written there, even if the encrypted ones are gone. */
    public boolean encrypts() {
        // A key that was encrypted in another folder stays so in this one.
        return passphrase.file().isPresent()
                || passphrase.hasOpenedAKey()
                || GitIgnore.shows(home, CA_KEYS)
                || CA_KEYS.stream()
                        .anyMatch(name ->
                                DISK.read(home.resolve(name)).encryptedKey().isPresent());
    }

    public boolean hasKeys() {
        return !keyFiles().isEmpty();
    }

    /** Changes nothing. A folder has one passphrase, so it has to open a key that is encrypted already. */
    public void requirePassphrase() {
        CA_KEYS.stream()
                .map(home::resolve)
                .flatMap(file -> DISK.read(file).encryptedKey().map(key -> Map.entry(file, key)).stream())
                .findFirst()
                .ifPresent(key -> passphrase.open(key.getKey(), key.getValue()));
        passphrase.forEncrypting(home.resolve(CA_KEYS.get(0)));
    }

    /**
     * Replaces each plain CA key with its encrypted form, and then lets git see them. The keys that are kept below the
     * folder are included, since a rollback brings those back.
     *
     * @return the files that changed
     */
    public List<Path> encryptKeys() {
        List<Path> changed = new ArrayList<>();
        for (Path file : keyFiles()) {
            DISK.read(file).key().ifPresent(key -> {
                requirePassphrase();
                // This goes through a link, so no plain key stays where the link leads.
                LocalFiles.write(file, passphrase.encrypt(file, key), true);
                changed.add(file);
            });
            if (Files.isSymbolicLink(file) && DISK.read(file).encryptedKey().isPresent()) {
                replaceLink(file);
            }
        }
        List<PemFile> own = CA_KEYS.stream()
                .map(name -> DISK.read(home.resolve(name)))
                .filter(PemFile::present)
                .toList();
        if (!own.isEmpty() && own.stream().allMatch(key -> key.encryptedKey().isPresent())) {

            GitIgnore.show(home, CA_KEYS);
            passphrase.file().filter(this::isNear).ifPresent(GitIgnore::secret);
        }
        return changed;
    }

    /** Earlier releases linked to the key from each renewal's folder. git would hold the link, and not the key. */
    private static void replaceLink(Path link) {
        Path copy = link.resolveSibling("." + link.getFileName());
        LocalFiles.copy(link, copy);
        LocalFiles.move(copy, link);
    }

    /** Whether a commit of the folder's surroundings would take this file along. */
    private boolean isNear(Path file) {
        return Files.isRegularFile(file)
                && file.toAbsolutePath()
                        .normalize()
                        .startsWith(home.toAbsolutePath().normalize().resolveSibling(""));
    }

    private List<Path> keyFiles() {
        return Stream.concat(
                        Stream.of(home),
                        EarlierFiles.of(CertificateFolder.at(home)).stream()
                                .flatMap(run -> Stream.of(run.path(), run.next())))
                .flatMap(folder -> CA_KEYS.stream().map(folder::resolve))
                .filter(Files::exists)
                .toList();
    }

    private static boolean isCaKey(Path file) {
        return CA_KEYS.contains(String.valueOf(file.getFileName()));
    }
}
