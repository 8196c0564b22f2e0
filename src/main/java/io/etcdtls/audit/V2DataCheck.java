package io.etcdtls.audit;

/** Does the cluster hold keys that a run's snapshot will not? */
final class V2DataCheck implements Check {
    @Override
    public void run(Outlook outlook, Report cluster) {
        outlook.survey()
                .v2Data()
                .ifPresent(seen -> cluster.warning(
                        FindingId.SNAPSHOT_V2,
                        "v2 store",
                        seen
                                + " etcd's snapshot holds only v3 keys, so the one that a run takes cannot bring them back. The run itself leaves them alone.",
                        "Save them first: ETCDCTL_API=2 etcdctl backup --data-dir DIR --backup-dir COPY"));
    }
}
