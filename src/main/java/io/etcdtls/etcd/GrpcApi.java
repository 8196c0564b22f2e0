package io.etcdtls.etcd;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.AlarmRequest;
import io.etcd.jetcd.api.AuthGrpc;
import io.etcd.jetcd.api.AuthRoleListRequest;
import io.etcd.jetcd.api.AuthenticateRequest;
import io.etcd.jetcd.api.ClusterGrpc;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.MemberListRequest;
import io.etcd.jetcd.api.MemberListResponse;
import io.etcd.jetcd.api.MemberUpdateRequest;
import io.etcd.jetcd.api.MoveLeaderRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.etcd.jetcd.api.SnapshotRequest;
import io.etcd.jetcd.api.SnapshotResponse;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Tunnel;
import io.etcdtls.pki.TlsClient;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Pattern;

/**
 * The v3 API, through jetcd's stubs. Its Client is not used: that retries, waits without a deadline, and opens a new
 * connection for each status call, and a gate can have none of those.
 */
public final class GrpcApi implements Api {
    private final TunnelChannel connection;
    private final Duration deadline;
    private final Optional<Account> account;
    private volatile Channel channel;

    public GrpcApi(Endpoint endpoint, Optional<Account> account, Duration deadline) throws IOException {
        this(
                new TunnelChannel(
                        endpoint.url().secure()
                                ? Optional.of(TlsClient.context(endpoint.pair(), endpoint.check()))
                                : Optional.empty(),
                        Parallel.within(deadline, () -> endpoint.host().dial(endpoint.url()))),
                account,
                deadline);
    }

    private GrpcApi(TunnelChannel connection, Optional<Account> account, Duration deadline) throws IOException {
        this.connection = connection;
        this.deadline = deadline;
        this.account = account;
        this.channel = connection.channel();
        try {
            logIn();
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Calls into a tunnel that leads nowhere, so that the code is loaded before a member has to wait for it. */
    public static void warmUp(boolean tls) {
        try (GrpcApi api = new GrpcApi(
                new TunnelChannel(
                        tls
                                ? Optional.of(TlsClient.context(Optional.empty(), chain -> Optional.of("no server")))
                                : Optional.empty(),
                        Tunnel.nowhere()),
                Optional.empty(),
                Duration.ofSeconds(5))) {
            api.health();
        } catch (IOException expected) {
            // Nothing answers.
        }
    }

    private void logIn() throws IOException {
        if (account.isEmpty()) {
            return;
        }
        try {
            channel = connection.channel();
            Metadata headers = new Metadata();
            headers.put(
                    Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER),
                    call(
                                    AuthGrpc.getAuthenticateMethod(),
                                    AuthenticateRequest.newBuilder()
                                            .setName(account.get().user())
                                            .setPassword(account.get().password())
                                            .build())
                            .getToken());
            channel = ClientInterceptors.intercept(
                    connection.channel(), MetadataUtils.newAttachHeadersInterceptor(headers));
        } catch (IOException e) {
            // A learner takes no login, and needs none for its status.
            if (!says(e, "authentication is not enabled|not supported for learner")) {
                throw e;
            }
        }
    }

    @Override
    public Health health() throws IOException {
        Future<RangeResponse> read = read();
        Future<MemberListResponse> list =
                start(ClusterGrpc.getMemberListMethod(), MemberListRequest.getDefaultInstance());
        StatusResponse status = call(MaintenanceGrpc.getStatusMethod(), StatusRequest.getDefaultInstance());
        String problem = status.getLeader() == 0 ? "it has no leader" : "";
        Optional<Membership> membership = Optional.empty();
        if (!status.getIsLearner()) {
            membership = Optional.of(membership(await(list)));
            try {
                if (problem.isEmpty()) {
                    await(read);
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

    private Future<RangeResponse> read() {
        return start(
                KVGrpc.getRangeMethod(),
                RangeRequest.newBuilder()
                        .setKey(ByteString.copyFromUtf8("health"))
                        .setCountOnly(true)
                        .build());
    }

    private static Membership membership(MemberListResponse list) throws IOException {
        List<Member> members = new ArrayList<>();
        for (io.etcd.jetcd.api.Member member : list.getMembersList()) {
            members.add(new Member(
                    Long.toHexString(member.getID()),
                    member.getName(),
                    Json.urls(member.getPeerURLsList()),
                    Json.urls(member.getClientURLsList()),
                    member.getIsLearner()));
        }
        return new Membership(Long.toHexString(list.getHeader().getClusterId()), members);
    }

    @Override
    public List<String> alarms() throws IOException {
        return call(MaintenanceGrpc.getAlarmMethod(), AlarmRequest.getDefaultInstance()).getAlarmsList().stream()
                .map(alarm -> (alarm.getAlarmValue() == 1 ? "NOSPACE" : "CORRUPT") + " on "
                        + Long.toHexString(alarm.getMemberID()))
                .toList();
    }

    @Override
    public List<String> keysBelow(String folder) {
        RangeRequest names = RangeRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8(folder + "/"))
                .setRangeEnd(ByteString.copyFromUtf8(folder + "0"))
                .setKeysOnly(true)
                .setLimit(1000)
                .build();
        try {
            return call(KVGrpc.getRangeMethod(), names).getKvsList().stream()
                    .map(pair -> pair.getKey().toStringUtf8())
                    .toList();
        } catch (IOException e) {
            // A failed call would end the connection, under the other questions that share it.
            return List.of();
        }
    }

    /** Listing roles takes the root role, as a member update does, and changes nothing. */
    @Override
    public Rights rights() throws IOException {
        Future<?> anonymous = ClientCalls.futureUnaryCall(
                connection.channel().newCall(AuthGrpc.getAuthenticateMethod(), options()),
                AuthenticateRequest.getDefaultInstance());
        String refusal = "";
        try {
            call(AuthGrpc.getRoleListMethod(), AuthRoleListRequest.getDefaultInstance());
        } catch (IOException e) {
            if (!isRefusal(e)) {
                throw e;
            }
            refusal = Failure.reason(e);
        }
        try {
            await(anonymous);
            return new Rights(true, refusal.isEmpty(), refusal);
        } catch (IOException e) {
            return new Rights(!says(e, "authentication is not enabled"), refusal.isEmpty(), refusal);
        }
    }

    @Override
    public void updatePeerUrls(String memberId, List<Url> urls) throws IOException {
        call(
                ClusterGrpc.getMemberUpdateMethod(),
                MemberUpdateRequest.newBuilder()
                        .setID(Long.parseUnsignedLong(memberId, 16))
                        .addAllPeerURLs(urls.stream()
                                .map(url -> Url.parse(url.toString()).toString())
                                .toList())
                        .build());
    }

    @Override
    public void moveLeader(String toMemberId) throws IOException {
        call(
                MaintenanceGrpc.getMoveLeaderMethod(),
                MoveLeaderRequest.newBuilder()
                        .setTargetID(Long.parseUnsignedLong(toMemberId, 16))
                        .build());
    }

    /** Streams the database, followed by its SHA-256. */
    public void snapshot(OutputStream out, Duration limit) throws IOException {
        try {
            Iterator<SnapshotResponse> parts = MaintenanceGrpc.newBlockingStub(channel)
                    .withDeadlineAfter(limit)
                    .snapshot(SnapshotRequest.getDefaultInstance());
            while (parts.hasNext()) {
                parts.next().getBlob().writeTo(out);
            }
        } catch (StatusRuntimeException e) {
            throw failure(e);
        }
    }

    public static boolean isRefusal(IOException failure) {
        return says(
                failure,
                "permission denied|user name is empty|user name not found|user not found|authentication failed");
    }

    private static boolean says(IOException failure, String pattern) {
        return Pattern.compile(pattern)
                .matcher(String.valueOf(failure.getMessage()))
                .find();
    }

    private CallOptions options() {
        return CallOptions.DEFAULT.withDeadlineAfter(deadline);
    }

    private <Q, A> Future<A> start(MethodDescriptor<Q, A> method, Q request) {
        return ClientCalls.futureUnaryCall(channel.newCall(method, options()), request);
    }

    private <Q, A> A call(MethodDescriptor<Q, A> method, Q request) throws IOException {
        return await(start(method, request));
    }

    private <A> A await(Future<A> answer) throws IOException {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (ExecutionException e) {
            throw failure(e);
        }
    }

    private IOException failure(Exception thrown) {
        Status status = Status.fromThrowable(thrown);
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return new InterruptedIOException("no answer within " + Durations.format(deadline));
        }
        return new IOException(
                status.getCause() == null
                        ? String.valueOf(status.getDescription())
                        : Probes.explain(status.getCause()));
    }

    @Override
    public void close() {
        connection.close();
    }
}
