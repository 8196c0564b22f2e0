package io.etcdtls.cli;

import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.host.Connector;
import io.etcdtls.host.Parallel;

/** Loads SSH and gRPC on another core while the command line and the plan are read. Nothing depends on it. */
final class WarmUp {
    private WarmUp() {}

    static void start() {
        Parallel.background(() -> {
            Connector.warmUp();
            GrpcApi.warmUp(false);
        });
    }
}
