package io.etcdtls.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Tunnel;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.TlsClient;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;

/**
 * What one handshake with a listener showed. Whatever it did not get as far as is absent.
 *
 * @param refusesAnonymous whether a caller with no certificate was refused
 * @param problem why something is absent
 */
public record Handshake(
        Url url, Optional<Agreed> agreed, Optional<Boolean> refusesAnonymous, Optional<String> problem) {
    /** The server name that these handshakes ask for. etcd logs it with a rejection, which marks that line as ours. */
    public static final String NAME_IN_LOG = "etcdtls-audit.invalid";

    /** The version is in etcd's spelling, such as TLS1.3. */
    public record Agreed(String version, String suite, Certificate leaf) {}

    /**
     * Calls with the endpoint's pair or, if it has none, as a stranger. Any leaf is accepted, since no secret is sent.
     *
     * @param http2 for a port that serves only gRPC, and may hang up on anything else
     */
    public static Handshake with(Endpoint port, boolean http2, Duration deadline) {
        AtomicReference<Agreed> agreed = new AtomicReference<>();
        boolean anonymous = port.pair().isEmpty();
        try {
            port.over(deadline, tunnel -> call(port, tunnel.readToItsEnd(), http2, agreed));
            return new Handshake(
                    port.url(),
                    Optional.ofNullable(agreed.get()),
                    anonymous ? Optional.of(false) : Optional.empty(),
                    Optional.empty());
        } catch (IOException e) {
            // Only the listener's own alert, after it has shown its leaf, is a refusal. A lost connection proves
            // nothing.
            boolean refused = anonymous
                    && agreed.get() != null
                    && Failure.reason(e)
                            .matches("(?s).*fatal alert: (bad_certificate|certificate_required|handshake_failure).*");
            return new Handshake(
                    port.url(),
                    Optional.ofNullable(agreed.get()),
                    refused ? Optional.of(true) : Optional.empty(),
                    refused ? Optional.empty() : Optional.of(Probes.explain(e)));
        }
    }

    /** Goes as far as the answer's first byte, because under TLS 1.3 a refusal comes after the handshake. */
    private static int call(Endpoint port, Tunnel tunnel, boolean http2, AtomicReference<Agreed> agreed)
            throws IOException {
        CompletableFuture<SSLSocket> opened = new CompletableFuture<>();
        // A refused handshake leaves no session, so its terms are noted when the leaf arrives.
        TlsClient.ServerCheck noting = chain -> {
            SSLSession session = opened.join().getHandshakeSession();
            agreed.set(new Agreed(session.getProtocol().replace("v", ""), session.getCipherSuite(), chain.get(0)));
            return Optional.empty();
        };
        SSLSocket socket = (SSLSocket) TlsClient.context(port.pair(), noting)
                .getSocketFactory()
                .createSocket(tunnel, port.url().host(), port.url().port(), true);
        opened.complete(socket);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setServerNames(List.of(new SNIHostName(NAME_IN_LOG)));
        parameters.setApplicationProtocols(http2 ? new String[] {"h2"} : new String[0]);
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        String request = http2
                ? Probes.HTTP2_OPENING
                : "GET /version HTTP/1.1\r\nConnection: close\r\nHost: " + port.hostHeader() + "\r\n\r\n";
        socket.getOutputStream().write(request.getBytes(UTF_8));
        socket.getOutputStream().flush();
        int first = socket.getInputStream().read();
        if (first < 0) {
            throw new EOFException("the listener hung up without an answer");
        }
        return first;
    }
}
