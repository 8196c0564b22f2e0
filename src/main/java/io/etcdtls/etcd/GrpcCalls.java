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
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Pattern;

/** Makes calls on one connection: logged in, each with a deadline, and with gRPC's failures as IOExceptions. */
final class GrpcCalls implements AutoCloseable {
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

    Channel channel() {
        return channel;
    }

    <Q, A> Future<A> startAnonymously(MethodDescriptor<Q, A> method, Q request) {
        return ClientCalls.futureUnaryCall(connection.channel().newCall(method, options()), request);
    }

    static boolean says(IOException failure, String pattern) {
        return Pattern.compile(pattern)
                .matcher(String.valueOf(failure.getMessage()))
                .find();
    }

    private CallOptions options() {
        return CallOptions.DEFAULT.withDeadlineAfter(deadline);
    }

    <Q, A> Future<A> start(MethodDescriptor<Q, A> method, Q request) {
        return ClientCalls.futureUnaryCall(channel.newCall(method, options()), request);
    }

    <Q, A> A call(MethodDescriptor<Q, A> method, Q request) throws IOException {
        return await(start(method, request));
    }

    <A> A await(Future<A> answer) throws IOException {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (ExecutionException e) {
            throw failure(e);
        }
    }

    IOException failure(Exception thrown) {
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
