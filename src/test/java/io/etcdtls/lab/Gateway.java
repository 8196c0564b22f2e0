package io.etcdtls.lab;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/** One application's connection to one member's JSON gateway. */
final class Gateway {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final int member;
    private final String prefix;
    private final Supplier<Optional<SSLContext>> tls;
    private Http http = Http.plain();
    private String lastOutcome = "";

    Gateway(int member, String version, Supplier<Optional<SSLContext>> tls) {
        this.member = member;
        this.tls = tls;
        this.prefix = switch (version) {
            case "3.2" -> "/v3alpha/kv/";
            case "3.3" -> "/v3beta/kv/";
            default -> "/v3/kv/";
        };
    }

    static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    /** The reply if etcd acknowledged the call. Otherwise its outcome is unknown. */
    Optional<JsonNode> call(String verb, Map<String, ?> request, Duration timeout) {
        try {
            String body = http.post(member, prefix + verb, JSON.writeValueAsString(request), timeout);
            lastOutcome = body;
            return Optional.of(JSON.readTree(body)).filter(reply -> reply.has("header"));
        } catch (SocketTimeoutException e) {
            // A slow member still speaks this scheme.
            lastOutcome = e.toString();
        } catch (IOException e) {
            lastOutcome = e.toString();
            http = http.isSecure() ? Http.plain() : tls.get().map(Http::secure).orElse(http);
        }
        return Optional.empty();
    }

    /** Java keeps an idle connection open, which etcdtls would take for a client. A last request uses it and closes it. */
    void hangUp() {
        http.get(member, Http.CLIENT_PORT, "/version");
    }

    String lastOutcome() {
        return "m" + member + ": " + lastOutcome;
    }
}
