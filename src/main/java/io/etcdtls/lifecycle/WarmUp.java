package io.etcdtls.lifecycle;

import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.host.Connector;
import io.etcdtls.host.Parallel;
import io.etcdtls.journal.RunFormat;

/** Loads SSH and gRPC on another core while the command line and the plan are read. Nothing depends on it. */
public final class WarmUp {
    private WarmUp() {}

    /** A command that reads the journal or the hosts' records also needs their JSON. */
    public static void start(boolean readsRuns) {
        Parallel.background(() -> {
            Connector.warmUp();
            GrpcApi.warmUp(false);

            if (readsRuns) {
                RunFormat.warmUp();
            }
        });
    }
}
