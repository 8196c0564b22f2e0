package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.host.Connector;
import io.etcdtls.host.Parallel;
import io.etcdtls.journal.RunFormat;
import io.etcdtls.survey.OfflineSurvey;
import java.util.Set;

/** Loads SSH, gRPC and the checks on another core, while the command line is read and the first host answers. Nothing depends on it. */
public final class WarmUp {
    private WarmUp() {}

    /** @param readsRuns whether the command reads the journal or the hosts' records */
    public static void start(boolean readsRuns) {
        Parallel.background(() -> {
            Connector.warmUp();
            GrpcApi.warmUp(false);
            Audit.of(OfflineSurvey.sample(), Set.of());
            if (readsRuns) {
                RunFormat.warmUp();
            }
        });
    }
}
