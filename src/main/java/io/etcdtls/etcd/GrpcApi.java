package io.etcdtls.etcd;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.AlarmRequest;
import io.etcd.jetcd.api.AuthGrpc;
import io.etcd.jetcd.api.AuthUserListRequest;
import io.etcd.jetcd.api.AuthenticateRequest;
import io.etcd.jetcd.api.ClusterGrpc;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.KeyValue;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.MemberListRequest;
import io.etcd.jetcd.api.MemberListResponse;
import io.etcd.jetcd.api.MemberUpdateRequest;
import io.etcd.jetcd.api.MoveLeaderRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.etcd.jetcd.api.SnapshotRequest;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Tunnel;
import io.etcdtls.pki.TlsClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;

/**
 * The v3 API, through jetcd's stubs. Its Client is not used: that retries, waits without a deadline, and opens a new
 * connection for each status call, and a gate can have none of those.
 */
public final class GrpcApi implements Api {
    private static final int KEYS_PER_PAGE = 2000;

    private final GrpcCalls calls;

    public GrpcApi(Endpoint endpoint, Optional<Account> account, Duration deadline) throws IOException {
        Optional<SSLContext> tls = endpoint.url().secure()
                ? Optional.of(TlsClient.context(endpoint.pair(), endpoint.check()))
                : Optional.empty();
        Tunnel tunnel = Parallel.within(deadline, () -> endpoint.host().dial(endpoint.url()));
        this.calls = new GrpcCalls(new TunnelChannel(tls, tunnel), account, deadline);
    }

    /** Calls into a tunnel that leads nowhere, so that the code is loaded before a member has to wait for it. */
    public static void warmUp(boolean tls) {
        Url url = new Url(tls ? "https" : "http", "localhost", 0);
        Endpoint nowhere =
                new Endpoint(unused -> Tunnel.nowhere(), url, Optional.empty(), chain -> Optional.of("no server"));
        try (GrpcApi api = new GrpcApi(nowhere, Optional.empty(), Duration.ofSeconds(5))) {
            api.health();
        } catch (IOException expected) {
            // The call is meant to fail, since nothing answers on this tunnel.
        }
    }

    @Override
    public Health health() throws IOException {
        GrpcCalls.Pending<RangeResponse> read = calls.start(
                KVGrpc.getRangeMethod(), range("health").setCountOnly(true).build());
        GrpcCalls.Pending<MemberListResponse> list =
                calls.start(ClusterGrpc.getMemberListMethod(), MemberListRequest.getDefaultInstance());
        StatusResponse status = calls.call(MaintenanceGrpc.getStatusMethod(), StatusRequest.getDefaultInstance());
        String problem = status.getLeader() == 0 ? "it has no leader" : "";
        Optional<Membership> membership = Optional.empty();
        if (!status.getIsLearner()) {
            membership = Optional.of(membership(list.await()));
            try {
                if (problem.isEmpty()) {
                    read.await();
                }
            } catch (IOException e) {
                // etcd checks rights only after the read has gone through raft.
                problem = isRefusal(e) ? "" : "a linearizable read failed: " + e.getMessage();
            }
        }
        return new Health(
                problem,
                Long.toHexString(status.getHeader().getMemberId()),
                status.getLeader() == 0 ? "" : Long.toHexString(status.getLeader()),
                status.getRaftTerm(),
                status.getRaftIndex(),
                status.getDbSize(),
                membership);
    }

    private static RangeRequest.Builder range(String key) {
        return RangeRequest.newBuilder().setKey(ByteString.copyFromUtf8(key));
    }

    private static Membership membership(MemberListResponse list) throws IOException {
        List<Member> members = new ArrayList<>();
        for (io.etcd.jetcd.api.Member member : list.getMembersList()) {
            members.add(new Member(
                    Long.toHexString(member.getID()),
                    member.getName(),
                    MemberJson.urls(member.getPeerURLsList()),
                    MemberJson.urls(member.getClientURLsList()),
                    member.getIsLearner()));
        }
        return new Membership(Long.toHexString(list.getHeader().getClusterId()), members);
    }

    @Override
    public List<String> alarms() throws IOException {
        return calls.call(MaintenanceGrpc.getAlarmMethod(), AlarmRequest.getDefaultInstance()).getAlarmsList().stream()
                .map(alarm -> (alarm.getAlarmValue() == 1 ? "NOSPACE" : "CORRUPT") + " on "
                        + Long.toHexString(alarm.getMemberID()))
                .toList();
    }

    @Override
    public List<String> keysBelow(String folder) throws IOException {
        RangeRequest.Builder page = range(folder + "/")
                .setRangeEnd(ByteString.copyFromUtf8(folder + "0"))
                .setKeysOnly(true)
                .setLimit(KEYS_PER_PAGE);
        List<String> keys = new ArrayList<>();
        RangeResponse answer;
        do {
            answer = calls.call(KVGrpc.getRangeMethod(), page.build());
            for (KeyValue pair : answer.getKvsList()) {
                keys.add(pair.getKey().toStringUtf8());
                // The next page starts at the first possible key after this one.
                page.setKey(pair.getKey().concat(ByteString.copyFrom(new byte[1])));
            }
        } while (answer.getMore());
        return keys;
    }

    @Override
    public Optional<Stored> stored(String key) throws IOException {
        return calls.call(KVGrpc.getRangeMethod(), range(key).build()).getKvsList().stream()
                .map(pair -> new Stored(pair.getValue().toStringUtf8(), pair.getLease() != 0))
                .findFirst();
    }

    /** Listing users takes the root role, as a member update does, and changes nothing. */
    @Override
    public Rights rights() throws IOException {
        GrpcCalls.Pending<?> anonymous =
                calls.startAnonymously(AuthGrpc.getAuthenticateMethod(), AuthenticateRequest.getDefaultInstance());
        String refusal = "";
        Optional<List<String>> users = Optional.empty();
        try {
            users = Optional.of(
                    List.copyOf(calls.call(AuthGrpc.getUserListMethod(), AuthUserListRequest.getDefaultInstance())
                            .getUsersList()));
        } catch (IOException e) {
            if (!isRefusal(e)) {
                throw e;
            }
            refusal = Failure.reason(e);
        }
        try {
            anonymous.await();
            return new Rights(true, refusal.isEmpty(), refusal, users);
        } catch (IOException e) {
            return new Rights(!GrpcCalls.says(e, "authentication is not enabled"), refusal.isEmpty(), refusal, users);
        }
    }

    @Override
    public void updatePeerUrls(String memberId, List<Url> urls) throws IOException {
        calls.call(
                ClusterGrpc.getMemberUpdateMethod(),
                MemberUpdateRequest.newBuilder()
                        .setID(Long.parseUnsignedLong(memberId, 16))
                        .addAllPeerURLs(MemberJson.checked(urls))
                        .build());
    }

    @Override
    public void moveLeader(String toMemberId) throws IOException {
        calls.call(
                MaintenanceGrpc.getMoveLeaderMethod(),
                MoveLeaderRequest.newBuilder()
                        .setTargetID(Long.parseUnsignedLong(toMemberId, 16))
                        .build());
    }

    @Override
    public void snapshot(SnapshotSink sink, Duration limit) throws IOException {
        AtomicBoolean begun = new AtomicBoolean();
        for (int attempt = 1; ; attempt++) {
            try {
                calls.stream(MaintenanceGrpc.getSnapshotMethod(), SnapshotRequest.getDefaultInstance(), limit, part -> {
                    begun.set(true);
                    sink.write(part.getBlob().asReadOnlyByteBuffer(), part.getRemainingBytes());
                });
                return;
            } catch (IOException e) {
                // etcd looks at the token only when the stream opens.
                if (begun.get() || !calls.loggedInAgain(e, attempt)) {
                    throw e;
                }
            }
        }
    }

    public static boolean isRefusal(IOException failure) {
        return Health.refusesLogin(String.valueOf(failure.getMessage()));
    }

    @Override
    public void close() {
        calls.close();
    }
}
