package io.etcdtls.pki;

import io.etcdtls.cluster.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A PKCS#12 file with one pair and the CAs to trust. Java takes it as both its key store and its trust store. */
public final class Pkcs12Store {
    private static final String CA_ALIAS = "etcd-ca-";

    private Pkcs12Store() {}

    /** The chain has the leaf first, and each certificate's issuer after it. */
    public static byte[] of(String name, Key key, List<Certificate> chain, List<Certificate> trusted, String password) {
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            List<X509Certificate> shown = new ArrayList<>();
            for (Certificate certificate : chain) {
                shown.add(certificate.toJava());
            }
            store.setKeyEntry(name, key.toJava(), password.toCharArray(), shown.toArray(X509Certificate[]::new));
            for (Certificate authority : trusted) {
                store.setCertificateEntry(CA_ALIAS + authority.fingerprint(), authority.toJava());
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            store.store(bytes, password.toCharArray());
            return bytes.toByteArray();
        } catch (GeneralSecurityException | IOException e) {
            throw Failure.invalid(
                    name,
                    "This pair cannot be stored as PKCS#12: " + Failure.reason(e) + ".",
                    "Export it with --format secret, or issue it again.");
        }
    }

    /** Whether this file is such a store for this name, with nothing added that replacing it would lose. */
    public static boolean holdsOnly(Path file, String name, String password) {
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
            List<String> aliases = Collections.list(store.aliases());
            return store.isKeyEntry(name)
                    && aliases.size() > 1
                    && aliases.stream()
                                    .filter(alias -> !alias.startsWith(CA_ALIAS))
                                    .count()
                            == 1;
        } catch (GeneralSecurityException | IOException e) {
            return false;
        }
    }
}
