package io.etcdtls.pki;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Client-side TLS that behaves like Go's: it always shows its pair, and the caller judges the server. */
public final class TlsClient {
    /** Returns why the chain that a server showed is refused, or nothing to go on. */
    public interface ServerCheck {
        Optional<String> refuse(List<Certificate> chain);
    }

    static {
        // A server lists every CA that it trusts in one message. Java stops at 32 KB, and Go goes on to 64 KB.
        System.setProperty("jdk.tls.maxHandshakeMessageSize", String.valueOf(1 << 18));
    }

    private TlsClient() {}

    /** Checks the chain against the real URL's host, which the tunnel hides from Java. */
    public static ServerCheck verifying(Verifier verifier, String host) {
        return chain -> verifier.judge("", chain, Set.of(Usage.SERVER)).stream()
                .findFirst()
                .map(Defect::message)
                .or(() -> verifier.isFor(chain.get(0), host)
                        ? Optional.empty()
                        : Optional.of("The certificate has " + chain.get(0).describeNames() + ", not " + host + "."));
    }

    /** A new context each time, so that no resumed session skips the checks of a first handshake. */
    public static SSLContext context(Optional<Pair> pair, ServerCheck check) throws IOException {
        try {
            List<KeyManager> keys = new ArrayList<>();
            if (pair.isPresent() && pair.get().usable()) {
                List<X509Certificate> chain = new ArrayList<>();
                for (Certificate certificate : pair.get().chain()) {
                    chain.add(certificate.toJava());
                }
                keys.add(new OnePair(chain, pair.get().key().key().orElseThrow().toJava()));
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.toArray(KeyManager[]::new), new TrustManager[] {new Checked(check)}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    private static final class OnePair extends X509ExtendedKeyManager {
        private final List<X509Certificate> chain;
        private final PrivateKey key;

        OnePair(List<X509Certificate> chain, PrivateKey key) {
            this.chain = chain;
            this.key = key;
        }

        @Override
        public @Nullable String chooseClientAlias(
                String[] types, Principal @Nullable [] issuers, @Nullable Socket socket) {
            return Arrays.asList(types).contains(key.getAlgorithm()) ? "pair" : null;
        }

        @Override
        public @Nullable String chooseEngineClientAlias(
                String[] types, Principal @Nullable [] issuers, SSLEngine engine) {
            return chooseClientAlias(types, issuers, null);
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return chain.toArray(X509Certificate[]::new);
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return key;
        }

        @Override
        public String[] getClientAliases(String type, Principal[] issuers) {
            return new String[] {"pair"};
        }

        @Override
        public String[] getServerAliases(String type, Principal[] issuers) {
            return new String[0];
        }

        @Override
        public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
            return null;
        }
    }

    private static final class Checked extends X509ExtendedTrustManager {
        private final ServerCheck check;

        Checked(ServerCheck check) {
            this.check = check;
        }

        @Override
        public void checkServerTrusted(X509Certificate[] shown, String type) throws CertificateException {
            List<Certificate> chain = new ArrayList<>();
            try {
                for (X509Certificate certificate : shown) {
                    chain.add(Certificate.of(certificate.getEncoded()));
                }
            } catch (IOException e) {
                throw new CertificateException(e);
            }
            Optional<String> refusal = check.refuse(chain);
            if (refusal.isPresent()) {
                throw new CertificateException(refusal.get());
            }
        }

        @Override
        public void checkServerTrusted(X509Certificate[] shown, String type, Socket socket)
                throws CertificateException {
            checkServerTrusted(shown, type);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] shown, String type, SSLEngine engine)
                throws CertificateException {
            checkServerTrusted(shown, type);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] shown, String type) throws CertificateException {
            throw new CertificateException("not a server");
        }

        @Override
        public void checkClientTrusted(X509Certificate[] shown, String type, Socket socket)
                throws CertificateException {
            checkClientTrusted(shown, type);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] shown, String type, SSLEngine engine)
                throws CertificateException {
            checkClientTrusted(shown, type);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
