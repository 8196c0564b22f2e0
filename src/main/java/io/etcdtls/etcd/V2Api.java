package io.etcdtls.etcd;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Json;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The v2 HTTP API, which is all that etcd 2.3 has. */
public final class V2Api implements Api {
    private final Endpoint endpoint;
    private final Duration deadline;
    private final Map<String, String> headers = new HashMap<>(Map.of("Content-Type", "application/json"));

    public V2Api(Endpoint endpoint, Optional<Account> account, Duration deadline) {
        this.endpoint = endpoint;
        this.deadline = deadline;
        account.ifPresent(login -> headers.put(
                "Authorization",
                "Basic " + Blob.of(login.user() + ":" + login.password()).base64()));
    }

    @Override
    public Health health() throws IOException {
        JsonNode self = Json.parse(get("/v2/stats/self").checkedBody());
        // A key that is absent is still read through raft.
        Endpoint.Response read = get("/v2/keys/etcdtls-health?quorum=true");
        if (read.status() == 401) {
            read = get("/health");
        }
        boolean serving =
                read.status() == 404 || (read.status() == 200 && !read.body().contains("\"false\""));
        Endpoint.Response list = get("/v2/members");
        List<Member> members = new ArrayList<>();
        for (JsonNode member : Json.parse(list.checkedBody()).path("members")) {
            members.add(MemberJson.member(member.path("id").asText(), member));
        }
        return new Health(
                serving ? "" : "a quorum read failed with HTTP " + read.status(),
                self.path("id").asText(),
                self.path("leaderInfo").path("leader").asText(),
                0,
                0,
                0,
                Optional.of(new Membership(list.headers().getOrDefault("x-etcd-cluster-id", ""), members)));
    }

    /** Alarms came with the v3 store. */
    @Override
    public List<String> alarms() {
        return List.of();
    }

    @Override
    public Rights rights() throws IOException {
        boolean rbac =
                Json.parse(get("/v2/auth/enable").checkedBody()).path("enabled").asBoolean();
        boolean sufficient = !rbac || get("/v2/auth/roles").status() == 200;
        return new Rights(rbac, sufficient, sufficient ? "" : "insufficient credentials");
    }

    @Override
    public void updatePeerUrls(String memberId, List<Url> urls) throws IOException {
        String body = Json.write(Map.of("peerURLs", MemberJson.checked(urls)));
        endpoint.request("PUT", "/v2/members/" + new BigInteger(memberId, 16).toString(16), headers, body, deadline)
                .checkedBody();
    }

    @Override
    public void moveLeader(String toMemberId) throws IOException {
        throw new IOException("the v2 API cannot hand leadership over");
    }

    @Override
    public void snapshot(SnapshotSink sink, Duration limit) throws IOException {
        throw new IOException("the v2 API has no snapshot");
    }

    private Endpoint.Response get(String path) throws IOException {
        return endpoint.request("GET", path, headers, "", deadline);
    }

    @Override
    public void close() {
        // Every request has a connection of its own.
    }
}
