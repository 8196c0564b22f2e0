package io.etcdtls.lab;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** The TLS identity in a folder's ca.pem, client.pem and client-key.pem. */
final class ClientTls {
    private static final char[] PASSWORD = "lab".toCharArray();

    private ClientTls() {}

    /** Empty while the files are missing or half written. */
    static Optional<SSLContext> load(Path folder) {
        try {
            KeyStore own = emptyStore();
            own.setKeyEntry(
                    "client",
                    key(folder.resolve("client-key.pem")),
                    PASSWORD,
                    certificates(folder.resolve("client.pem")));
            KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(own, PASSWORD);

            return Optional.of(context(keys.getKeyManagers(), folder.resolve("ca.pem")));
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Trusts the certificates in that file, and shows none. */
    static Optional<SSLContext> anonymous(Path authorities) {
        try {
            return Files.size(authorities) == 0 ? Optional.empty() : Optional.of(context(null, authorities));
        } catch (IOException | GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    private static SSLContext context(KeyManager[] keys, Path trusted) throws IOException, GeneralSecurityException {
        KeyStore authorities = emptyStore();
        for (Certificate authority : certificates(trusted)) {
            authorities.setCertificateEntry("ca" + authorities.size(), authority);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(authorities);

        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys, trust.getTrustManagers(), null);
        return context;
    }

    private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
        // PKCS12 would stretch the password at each load, and the witness loads often.
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static Certificate[] certificates(Path file) throws IOException, GeneralSecurityException {
        try (InputStream stream = Files.newInputStream(file)) {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificates(stream)
                    .toArray(Certificate[]::new);
        }
    }

    private static PrivateKey key(Path file) throws IOException {
        try (PEMParser parser = new PEMParser(Files.newBufferedReader(file))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                Object key = block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block;
                if (key instanceof PrivateKeyInfo info) {
                    return new JcaPEMKeyConverter().getPrivateKey(info);
                }
            }
        }
        throw new IOException("No key in " + file);
    }
}
