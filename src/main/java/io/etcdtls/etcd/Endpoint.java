package io.etcdtls.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdtls.cluster.Url;
import io.etcdtls.host.Dialer;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Tunnel;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.TlsClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One of etcd's URLs, as dialled from one host or container, with the pair to show and the check to make of the server.
 *
 * @param hostHeader the name to ask for, which need not be the one that is dialled
 */
public record Endpoint(Dialer host, Url url, Optional<Pair> pair, TlsClient.ServerCheck check, String hostHeader) {
    public Endpoint(Dialer host, Url url, Optional<Pair> pair, TlsClient.ServerCheck check) {
        this(host, url, pair, check, url.authority());
    }

    public Endpoint checking(TlsClient.ServerCheck other) {
        return new Endpoint(host, url, pair, other, hostHeader);
    }

    public Endpoint showing(Optional<Pair> other) {
        return new Endpoint(host, url, other, check, hostHeader);
    }

    public record Response(int status, Map<String, String> headers, String body) {
        public String checkedBody() throws IOException {
            if (status / 100 != 2) {
                throw new IOException("HTTP " + status + " "
                        + body.strip().lines().findFirst().orElse(""));
            }
            return body;
        }
    }

    interface Conversation<T> {
        T on(Tunnel tunnel) throws IOException;
    }

    interface Reader<T> {
        T read(InputStream in) throws IOException;
    }

    public Response get(String path, Duration deadline) throws IOException {
        return request("GET", path, Map.of(), "", deadline);
    }

    /** One request on a new connection. It is never HTTP/2, which a peer port agrees to and then drops. */
    public Response request(String method, String path, Map<String, String> headers, String body, Duration deadline)
            throws IOException {
        StringBuilder head = new StringBuilder(
                method + " " + path + " HTTP/1.1\r\nConnection: close\r\nHost: " + hostHeader + "\r\n");
        headers.forEach(
                (name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
        String request = head + "Content-Length: " + body.getBytes(UTF_8).length + "\r\n\r\n" + body;
        return exchange(request.getBytes(UTF_8), url.secure(), deadline, HttpReader::read);
    }

    <T> T exchange(byte[] request, boolean tls, Duration deadline, Reader<T> reader) throws IOException {
        return over(deadline, tunnel -> {
            Socket socket = tls
                    ? TlsClient.context(pair, check)
                            .getSocketFactory()
                            .createSocket(tunnel, url.host(), url.port(), true)
                    : tunnel;
            socket.getOutputStream().write(request);
            socket.getOutputStream().flush();
            return reader.read(socket.getInputStream());
        });
    }

    /** Holds a conversation on a new connection, and closes that however it ends. */
    <T> T over(Duration deadline, Conversation<T> conversation) throws IOException {
        CompletableFuture<Tunnel> opened = new CompletableFuture<>();
        try {
            return Parallel.within(deadline, () -> {
                Tunnel tunnel = host.dial(url);
                if (!opened.complete(tunnel)) {
                    tunnel.close();
                }
                return conversation.on(tunnel);
            });
        } finally {
            if (!opened.cancel(false)) {
                opened.join().close();
            }
        }
    }
}
