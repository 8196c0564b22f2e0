package io.etcdtls.lab;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;

/** HTTP requests to lab members, by one scheme. */
final class Http {
    static final int CLIENT_PORT = 2379;
    static final int PEER_PORT = 2380;

    private static final Duration GET_TIMEOUT = Duration.ofSeconds(3);

    private final SSLSocketFactory tls;

    private Http(SSLSocketFactory tls) {
        this.tls = tls;
    }

    static Http plain() {
        return new Http(null);
    }

    static Http secure(SSLContext context) {
        return new Http(context.getSocketFactory());
    }

    boolean isSecure() {
        return tls != null;
    }

    /** The body of a 200 response on a new connection. */
    Optional<String> get(int n, int port, String path) {
        try {
            HttpURLConnection connection = open(n, port, path, GET_TIMEOUT);
            connection.setRequestProperty("Connection", "close");
            try {
                return connection.getResponseCode() == 200 ? Optional.of(body(connection)) : Optional.empty();
            } finally {
                connection.disconnect();
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The body of the response, whatever its status. */
    String post(int n, String path, String json, Duration timeout) throws IOException {
        HttpURLConnection connection = open(n, CLIENT_PORT, path, timeout);
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", "application/json");
        try (OutputStream request = connection.getOutputStream()) {
            request.write(json.getBytes(StandardCharsets.UTF_8));
        }
        return body(connection);
    }

    private HttpURLConnection open(int n, int port, String path, Duration timeout) throws IOException {
        URI uri = URI.create((isSecure() ? "https://" : "http://") + Host.address(n) + ":" + port + path);
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        if (connection instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(tls);
        }
        connection.setConnectTimeout((int) timeout.toMillis());
        connection.setReadTimeout((int) timeout.toMillis());
        return connection;
    }

    private static String body(HttpURLConnection connection) throws IOException {
        try (InputStream body =
                connection.getResponseCode() < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            return body == null ? "" : new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
