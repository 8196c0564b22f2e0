package io.etcdtls.etcd;

import io.etcd.jetcd.api.AuthGrpc;
import io.etcd.jetcd.api.AuthenticateRequest;
import io.etcdtls.cluster.Durations;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Pattern;

/** Makes calls on one connection: logged in, each with a deadline, and with gRPC's failures as IOExceptions. */
final class GrpcCalls implements AutoCloseable {
    /** A call that is under way. Awaiting it gives the answer. */
    interface Pending<A> {
        A await() throws IOException;
    }

    interface Receiver<A> {
        void receive(A part) throws IOException;
    }

    // etcd gives these before it acts on a request, so sending it again cannot apply it twice.
    private static final String TOKEN_EXPIRED = "invalid auth token|revision of auth store is old|user name is empty";
    // On a slow link a short-lived token can expire before its first use.
    private static final int MAX_LOGINS = 3;

    private final TunnelChannel connection;
    private final Duration deadline;
    private final Optional<Account> account;
    private volatile Channel channel;

    GrpcCalls(TunnelChannel connection, Optional<Account> account, Duration deadline) throws IOException {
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

    private void logIn() throws IOException {
        if (account.isEmpty()) {
            return;
        }
        AuthenticateRequest request = AuthenticateRequest.newBuilder()
                .setName(account.get().user())
                .setPassword(account.get().password())
                .build();
        try {
            String token = startAnonymously(AuthGrpc.getAuthenticateMethod(), request)
                    .await()
                    .getToken();
            Metadata headers = new Metadata();
            headers.put(Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER), token);
            channel = ClientInterceptors.intercept(
                    connection.channel(), MetadataUtils.newAttachHeadersInterceptor(headers));
        } catch (IOException e) {
            // A learner takes no login, and needs none for its status.
            if (!says(e, "authentication is not enabled|not supported for learner")) {
                throw e;
            }
        }
    }

    /** Logs in again if the failure says that the token has expired. Returns whether to repeat the call. */
    boolean loggedInAgain(IOException failure, int attempt) throws IOException {
        if (account.isEmpty() || attempt > MAX_LOGINS || !says(failure, TOKEN_EXPIRED)) {
            return false;
        }
        logIn();
        return true;
    }

    <Q, A> Pending<A> startAnonymously(MethodDescriptor<Q, A> method, Q request) {
        return send(connection.channel(), method, request);
    }

    static boolean says(IOException failure, String pattern) {
        return Pattern.compile(pattern)
                .matcher(String.valueOf(failure.getMessage()))
                .find();
    }

    private CallOptions options() {
        return CallOptions.DEFAULT.withDeadlineAfter(deadline);
    }

    private <Q, A> Pending<A> send(Channel through, MethodDescriptor<Q, A> method, Q request) {
        Future<A> answer = ClientCalls.futureUnaryCall(through.newCall(method, options()), request);
        return () -> await(answer, deadline);
    }

    <Q, A> Pending<A> start(MethodDescriptor<Q, A> method, Q request) {
        Channel used = channel;
        Pending<A> first = send(used, method, request);
        return () -> {
            Pending<A> pending = first;
            for (int attempt = 1; ; attempt++) {
                try {
                    return pending.await();
                } catch (IOException e) {
                    // Calls that went out together expire together, and one login serves them all.
                    boolean renewed = attempt == 1 && !channel.equals(used) && says(e, TOKEN_EXPIRED);
                    if (!renewed && !loggedInAgain(e, attempt)) {
                        throw e;
                    }
                    pending = send(channel, method, request);
                }
            }
        };
    }

    <Q, A> A call(MethodDescriptor<Q, A> method, Q request) throws IOException {
        return start(method, request).await();
    }

    /** Each part is taken on the connection's thread, which spares a hand-over for each and holds the sender back. */
    <Q, A> void stream(MethodDescriptor<Q, A> method, Q request, Duration limit, Receiver<A> receiver)
            throws IOException {
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        ClientCalls.asyncServerStreamingCall(
                channel.newCall(
                        method, CallOptions.DEFAULT.withDeadlineAfter(limit).withExecutor(Runnable::run)),
                request,
                new StreamObserver<A>() {
                    @Override
                    public void onNext(A part) {
                        try {
                            receiver.receive(part);
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    }

                    @Override
                    public void onError(Throwable failure) {
                        ended.completeExceptionally(failure);
                    }

                    @Override
                    public void onCompleted() {
                        ended.complete(true);
                    }
                });
        await(ended, limit);
    }

    private <A> A await(Future<A> answer, Duration limit) throws IOException {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (ExecutionException e) {
            throw failure(e, limit);
        }
    }

    private static IOException failure(Exception thrown, Duration limit) {
        Status status = Status.fromThrowable(thrown);
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return new InterruptedIOException("no answer within " + Durations.format(limit));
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
