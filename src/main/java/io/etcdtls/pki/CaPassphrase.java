package io.etcdtls.pki;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.crypto.util.PBKDF2Config;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcaPKCS8EncryptedPrivateKeyInfoBuilder;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEOutputEncryptorBuilder;
import org.jspecify.annotations.Nullable;

/** The passphrase of a folder's CA keys. It is not read or asked for until a key has to be opened or encrypted. */
public final class CaPassphrase {
    public static final CaPassphrase NONE = planned(Optional.empty());

    // PBKDF2 rather than scrypt, which the openssl of macOS cannot read.
    private static final PBKDF2Config DERIVATION = new PBKDF2Config.Builder()
            .withPRF(PBKDF2Config.PRF_SHA256)
            .withSaltLength(16)
            .withIterationCount(600_000)
            .build();

    private final Optional<Path> file;
    private final Optional<Function<String, Optional<String>>> prompt;
    // Opening a key is slow by design, so each is opened once.
    private final Map<Blob, Key> opened = new HashMap<>();
    private @Nullable String text;
    private @Nullable Provider provider;

    private CaPassphrase(Optional<Path> file, Optional<Function<String, Optional<String>>> prompt) {
        this.file = file;
        this.prompt = prompt;
    }

    /** What a plan says, for a command that only looks. */
    public static CaPassphrase planned(Optional<Path> file) {
        return new CaPassphrase(file, Optional.empty());
    }

    /**
     * For a command that may sign.
     *
     * @param prompt asks a person where no file has the passphrase, and is empty-handed without a terminal
     */
    public static CaPassphrase forSigning(Optional<Path> file, Function<String, Optional<String>> prompt) {
        return new CaPassphrase(file, Optional.of(prompt));
    }

    public Optional<Path> file() {
        return file;
    }

    synchronized boolean hasOpenedAKey() {
        return !opened.isEmpty();
    }

    boolean isForSigning() {
        return prompt.isPresent();
    }

    /** Opens the encrypted PKCS#8 that this key file holds. */
    synchronized Key open(Path keyFile, Blob encrypted) {
        return opened.computeIfAbsent(encrypted, unused -> decrypt(keyFile, encrypted));
    }

    private Key decrypt(Path keyFile, Blob encrypted) {
        // The file that a plan names may be on a colleague's machine only.
        boolean fromFile = file.filter(Files::exists).isPresent();
        if (text == null) {
            text = (fromFile
                            ? file.map(LocalFiles::password)
                            : prompt.flatMap(ask -> ask.apply("Passphrase for " + keyFile + ": ")))
                    .orElseThrow(() -> absent(keyFile, "This CA key is encrypted"));
        }
        try {
            return Key.parse(new PKCS8EncryptedPrivateKeyInfo(encrypted.bytes())
                    .decryptPrivateKeyInfo(new JcePKCSPBEInputDecryptorProviderBuilder()
                            .setProvider(provider())
                            .build(text.toCharArray()))
                    .getEncoded());
        } catch (IOException | PKCSException e) {
            throw Failure.invalid(
                    keyFile.toString(),
                    "The passphrase" + (fromFile ? " in " + file.orElseThrow() : "") + " does not open this CA key.",
                    "Give the right one with --ca-passphrase-file. If it is right, the key is damaged: put it back from git or a backup.");
        }
    }

    /** The text of a key file that "openssl pkey" opens. */
    synchronized String encrypt(Path keyFile, Key key) {
        try {
            byte[] encrypted = new JcaPKCS8EncryptedPrivateKeyInfoBuilder(key.toJava())
                    .build(new JcePKCSPBEOutputEncryptorBuilder(DERIVATION, NISTObjectIdentifiers.id_aes256_CBC)
                            .setProvider(provider())
                            .build(forEncrypting(keyFile).toCharArray()))
                    .getEncoded();
            opened.put(Blob.of(encrypted), key);
            return PemFile.encode(PemFile.ENCRYPTED_KEY, encrypted);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Nobody is asked for a passphrase that has opened no key, since a slip of the finger would lose the CA. */
    synchronized String forEncrypting(Path keyFile) {
        if (text == null) {
            text = file.filter(Files::exists)
                    .map(LocalFiles::password)
                    .orElseThrow(() -> absent(keyFile, "This CA key has to be encrypted"));
        }
        return text;
    }

    private Failure absent(Path keyFile, String need) {
        return Failure.invalid(
                keyFile.toString(),
                need + ", and "
                        + file.map(named -> "the passphrase file " + named + " does not exist")
                                .orElse("no passphrase was given")
                        + ".",
                "Add --ca-passphrase-file FILE, with the passphrase on the first line of that file.");
    }

    private Provider provider() {
        if (provider == null) {
            provider = new BouncyCastleProvider();
        }
        return provider;
    }
}
