package io.etcdtls.host;

import java.security.Provider;
import java.security.Security;
import java.util.List;
import org.conscrypt.Conscrypt;

/**
 * While it is open, new AES-GCM ciphers and SHA-256 digests are BoringSSL's. The JDK's are fast only under its optimising
 * compiler, which would double the processor time of every run.
 */
public final class NativeCrypto implements AutoCloseable {
    private static final String NAME = "etcdtls-bulk";

    /** Where the library cannot be loaded, as from a temporary folder that is mounted noexec, nothing changes. */
    public NativeCrypto() {
        if (Conscrypt.isAvailable()) {
            Provider provider = Conscrypt.newProviderBuilder()
                    .setName(NAME)
                    .provideTrustManager(false)
                    .build();
            // Handshakes, keys and certificates stay the JDK's.
            List.copyOf(provider.keySet()).stream()
                    .filter(key -> !key.toString().startsWith("Provider.")
                            && !key.toString().startsWith("Cipher.AES/GCM/NoPadding")
                            && !key.equals("MessageDigest.SHA-256"))
                    .forEach(provider::remove);
            Security.insertProviderAt(provider, 1);
        }
    }

    static boolean active() {
        return Security.getProvider(NAME) != null;
    }

    @Override
    public void close() {
        Security.removeProvider(NAME);
    }
}
