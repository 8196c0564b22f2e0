package io.etcdtls.audit;

import java.util.function.Consumer;

/** Does the cluster hold keys that a run's snapshot will not? */
final class V2DataCheck implements Check {
    @Override
    public void run(Outlook outlook, Consumer<Finding> sink) {
        outlook.survey()
                .v2Data()
                .ifPresent(seen -> new Report("", sink)
                        .warning(
                                FindingId.SNAPSHOT_V2,
                                "v2 store",
                                seen
                                        + " etcd's snapshot holds only v3 keys, so the one that a run takes cannot bring them back. The run itself leaves them alone.",
                                "Save them first: ETCDCTL_API=2 etcdctl backup --data-dir DIR --backup-dir COPY"));
    }
}
