package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import io.etcdtls.etcd.Api;
import io.etcdtls.etcd.Endpoint;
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
    /** The member's ports as they are now. */
    interface Ports {
        Endpoint http() throws IOException;

        /** With a password to send, it first makes sure of who listens there. */
        Endpoint forLogin(boolean grpc) throws IOException;
    }

    private static final Version V2 = new Version(2, 3, 0);

    private final Access access;
    private final Ports ports;
    private volatile Optional<Version> version = Optional.empty();
    private volatile @Nullable Api api;

    MemberApi(Access access, Ports ports) {
        this.access = access;
        this.ports = ports;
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
        return new GrpcApi(ports.forLogin(true), access.account(), access.commandTimeout());
    }

    private Api onceItsVersionIsKnown() throws IOException {
        if (version().isEmpty()) {
            version = Probes.version(ports.http(), access.commandTimeout());
        }
        return version().orElse(Node.ASSUMED).has(Feature.GRPC)
                ? grpc()
                : new V2Api(ports.forLogin(false), access.account(), access.commandTimeout());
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
            version = Probes.version(ports.http(), access.commandTimeout());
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
