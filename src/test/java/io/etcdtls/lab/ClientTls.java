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

            KeyStore authorities = emptyStore();
            for (Certificate authority : certificates(folder.resolve("ca.pem"))) {
                authorities.setCertificateEntry("ca" + authorities.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(authorities);

            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return Optional.of(context);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            return Optional.empty();
        }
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
