package io.etcdtls.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Json;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.host.Dialer;
import io.etcdtls.host.Tunnel;
import io.etcdtls.pki.Certificate;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Questions to one of etcd's ports, each on a new connection. */
public final class Probes {
    /** What Go logs for the connection that we make as a marker, and for no real client. */
    public static final String MARKER_IN_LOG = "SSLv2 handshake";

    static final String HTTP2_OPENING = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0";

    private static final Pattern DOWN =
            Pattern.compile("connection refused|etcdserver: (no leader|request timed out|server stopped)");

    private Probes() {}

    /** Goes as far as an HTTP answer, because etcd checks the source address after the handshake. */
    public static Link link(String from, String to, Endpoint peer, Duration deadline) {
        try {
            peer.get("/version", deadline).checkedBody();
            return new Link(from, to, Link.State.WORKS, peer.url().scheme());
        } catch (IOException e) {
            return new Link(
                    from,
                    to,
                    e instanceof Tunnel.Unavailable ? Link.State.UNKNOWN : Link.State.FAILS,
                    peer.url() + ": " + explain(e));
        }
    }

    /** Java's TLS messages, in an operator's words. */
    public static String explain(Throwable failure) {
        String reason = Failure.reason(failure);
        if (reason.contains("Unsupported or unrecognized SSL message") || reason.contains("not an SSL/TLS record")) {
            return "the listener speaks plain HTTP";
        }
        Matcher alert = Pattern.compile("fatal alert: (\\w+)").matcher(reason);
        return alert.find()
                ? "the listener refused the handshake (" + alert.group(1).replace('_', ' ') + ")"
                : reason.replaceFirst("\\.$", "");
    }

    /**
     * Whether a failed call shows that the member serves nobody: nothing listens, it is silent as when it waits for
     * quorum, or it says so. Any other failure may be meant for us alone.
     */
    public static boolean showsDown(IOException failure) {
        return !(failure instanceof Tunnel.Unavailable)
                && (failure instanceof InterruptedIOException
                        || DOWN.matcher(Failure.reason(failure)).find());
    }

    /** The metrics need no login, so they can still be read where the API refuses us. */
    public static boolean admitsNoLeader(Endpoint endpoint, Duration deadline) {
        try {
            return endpoint.get("/metrics", deadline)
                    .checkedBody()
                    .lines()
                    .anyMatch("etcd_server_has_leader 0"::equals);
        } catch (IOException e) {
            return false;
        }
    }

    /** The peer port answers this even without quorum. */
    public static Membership membership(Endpoint peer, Duration deadline) throws IOException {
        Endpoint.Response response = peer.get("/members", deadline);
        List<Member> members = new ArrayList<>();
        for (JsonNode member : Json.parse(response.checkedBody())) {
            members.add(MemberJson.member(member.path("id").bigIntegerValue().toString(16), member));
        }
        return new Membership(response.headers().getOrDefault("x-etcd-cluster-id", ""), members);
    }

    /** How many keys and folders the v2 store has at its top level. */
    public static int v2Entries(Endpoint client, Duration deadline) throws IOException {
        return Json.parse(client.get("/v2/keys/", deadline).checkedBody())
                .path("node")
                .path("nodes")
                .size();
    }

    public static Optional<Version> version(Endpoint endpoint, Duration deadline) throws IOException {
        return Version.find(endpoint.get("/version", deadline).checkedBody());
    }

    /** Whether the JSON gateway gets an answer from etcd. A refusal for want of a user is an answer too. */
    public static boolean gateway(Endpoint client, Version version, Duration deadline) {
        String prefix = version.has(Feature.GATEWAY_V3_ALPHA)
                ? "/v3alpha"
                : version.has(Feature.GATEWAY_V3_BETA) ? "/v3beta" : "/v3";
        try {
            Endpoint.Response response =
                    client.request("POST", prefix + "/maintenance/status", Map.of(), "{}", deadline);
            return response.status() == 200
                    || response.body().contains("etcdserver:")
                    || response.body().contains("CommonName of client");
        } catch (IOException e) {
            return false;
        }
    }

    /** Whether a plaintext port answers the opening of HTTP/2, which gRPC runs on, with its settings. */
    public static boolean speaksHttp2(Endpoint plain, Duration deadline) {
        try {
            byte[] opening = HTTP2_OPENING.getBytes(UTF_8);
            return plain.exchange(opening, false, deadline, in -> Arrays.copyOf(in.readNBytes(4), 4)[3] == 4);
        } catch (IOException e) {
            return false;
        }
    }

    /** The chain that a listener shows. The handshake ends there, so nothing needs to be trusted. */
    public static List<Certificate> served(Dialer host, Url url, Duration deadline) throws IOException {
        List<Certificate> shown = new CopyOnWriteArrayList<>();
        try {
            new Endpoint(host, url, Optional.empty(), chain -> {
                        shown.addAll(chain);
                        return Optional.of("only looking");
                    })
                    .get("/version", deadline);
        } catch (IOException e) {
            if (shown.isEmpty()) {
                throw e;
            }
        }
        return List.copyOf(shown);
    }

    /** Makes a TLS listener log a rejection that cannot be mistaken for a client's. */
    public static void marker(Dialer host, Url url, Duration deadline) throws IOException {
        byte[] hello = new byte[32];
        hello[0] = (byte) 0x80;
        new Endpoint(host, url, Optional.empty(), chain -> Optional.of("no handshake"))
                .exchange(hello, false, deadline, InputStream::read);
    }
}
