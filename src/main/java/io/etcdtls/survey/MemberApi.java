package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import io.etcdtls.etcd.Api;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.etcd.Probes;
import io.etcdtls.etcd.V2Api;
import io.etcdtls.host.Parallel;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The one connection to a member's API. It is opened when it is needed, by the protocol that the member's release speaks. */
final class MemberApi {

    private static final Version V2 = new Version(2, 3, 0);

    private final Access access;
    private final LiveMember member;
    private volatile Optional<Version> version = Optional.empty();
    private volatile @Nullable Api api;

    MemberApi(Access access, LiveMember member) {
        this.access = access;
        this.member = member;
    }

    Optional<Version> version() {
        return access.v2() ? Optional.of(V2) : version;
    }

    void learn(Optional<Version> found) {
        version = version.or(() -> found);
    }

    boolean connected() {
        return api != null;
    }

    synchronized Api connect() throws IOException {
        if (api == null) {
            api = version().isEmpty() && access.account().isEmpty() ? whileAskingItsVersion() : onceItsVersionIsKnown();
        }
        return api;
    }

    private GrpcApi grpc() throws IOException {
        return new GrpcApi(member.loginEndpoint(), access.account(), access.commandTimeout());
    }

    private Api onceItsVersionIsKnown() throws IOException {
        if (version().isEmpty()) {
            version = Probes.version(member.httpEndpoint(), access.commandTimeout());
        }
        return version().orElse(Node.ASSUMED).has(Feature.GRPC)
                ? grpc()
                : new V2Api(member.guarded(member.httpEndpoint()), access.account(), access.commandTimeout());
    }

    /** Nearly every member speaks gRPC, so that connection is opened meanwhile, which spares two round trips. */
    private Api whileAskingItsVersion() throws IOException {
        CompletableFuture<Optional<GrpcApi>> early = Parallel.start(() -> {
            try {
                return Optional.of(grpc());
            } catch (IOException e) {
                // The connection is opened again when it is needed, and the failure is reported then.
                return Optional.empty();
            }
        });
        boolean used = false;
        try {
            version = Probes.version(member.httpEndpoint(), access.commandTimeout());
            used = version().orElse(Node.ASSUMED).has(Feature.GRPC)
                    && Parallel.await(early).isPresent();
            return used ? Parallel.await(early).orElseThrow() : onceItsVersionIsKnown();
        } finally {
            if (!used) {
                Parallel.background(() -> Parallel.await(early).ifPresent(GrpcApi::close));
            }
        }
    }

    synchronized void disconnect() {
        if (api != null) {
            api.close();
            api = null;
        }
    }
}
