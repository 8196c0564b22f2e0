package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.userauth.keyprovider.KeyProvider;
import net.schmizz.sshj.userauth.password.PasswordFinder;
import net.schmizz.sshj.userauth.password.Resource;

/** The operator's private key files. An encrypted one is unlocked once for all hosts. */
final class KeyFiles {
    private final Secrets secrets;
    private final Map<Path, KeyPair> keys = new HashMap<>();
    private final Map<Path, String> unusable = new HashMap<>();

    KeyFiles(Secrets secrets) {
        this.secrets = secrets;
    }

    synchronized Optional<String> problem(Path file) {
        return Optional.ofNullable(unusable.get(file));
    }

    synchronized Optional<KeyPair> load(SSHClient client, Path file, boolean mayAsk) {
        if (!keys.containsKey(file)) {
            Passphrase passphrase =
                    new Passphrase(() -> mayAsk ? secrets.ask("Passphrase for " + file + ": ") : Optional.empty());
            try {
                // From its text, since sshj would pair a file with any -cert.pub beside it, a stale one too.
                KeyProvider key = client.loadKeys(LocalFiles.read(file).text(), null, passphrase);
                keys.put(file, new KeyPair(key.getPublic(), key.getPrivate()));
            } catch (IOException | RuntimeException e) {
                unusable.put(file, passphrase.wanted ? "encrypted, and no passphrase opened it" : Failure.reason(e));
            }
        }
        return Optional.ofNullable(keys.get(file));
    }

    /** Whether an IdentityFile means this key. It may name the public half, or a file that only the agent has. */
    static boolean names(Path file, SshKey key) {
        if (Stream.of(file, Path.of(file + ".pub"))
                .flatMap(listed -> SshKey.in(listed).stream())
                .anyMatch(listed -> listed.plain().same(key.plain()))) {
            return true;
        }
        try {
            // OpenSSH's format holds the public key in the clear, even in an encrypted file.
            byte[] body =
                    Base64.getMimeDecoder().decode(LocalFiles.read(file).text().replaceAll("-----.*", ""));
            return new String(body, ISO_8859_1)
                    .contains(new String(key.plain().encoded().bytes(), ISO_8859_1));
        } catch (IOException | IllegalArgumentException e) {
            return false;
        }
    }

    private static final class Passphrase implements PasswordFinder {
        private final Supplier<Optional<String>> source;
        private boolean wanted;

        Passphrase(Supplier<Optional<String>> source) {
            this.source = source;
        }

        @Override
        public char[] reqPassword(Resource<?> resource) {
            wanted = true;
            return source.get().orElseThrow().toCharArray();
        }

        @Override
        public boolean shouldRetry(Resource<?> resource) {
            return false;
        }
    }
}
