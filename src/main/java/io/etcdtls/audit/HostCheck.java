package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.etcd.Api;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.Optional;

/** Could each host be examined, and has it what a run needs? */
final class HostCheck implements Check {
    private static final long MIN_FREE_BYTES = 16L << 20;
    // etcd preallocates two write-ahead log segments of 64 MB when it starts.
    private static final long COMFORTABLE_FREE_BYTES = 128L << 20;

    @Override
    public void run(Outlook outlook, Report cluster) {
        outlook.survey().nodes().forEach(node -> host(outlook, node, cluster.about(node.name())));
        Optional<Api.Rights> lacking = outlook.survey().rights().filter(rights -> !rights.sufficient());
        if (lacking.isPresent()) {
            cluster.errorIf(
                    outlook.wanted().isPresent(),
                    FindingId.ETCD_RIGHTS,
                    "RBAC",
                    "Changing membership and taking a snapshot need the root role, and etcd answered: "
                            + lacking.get().detail() + ".",
                    "Pass --user and --password-file for a user with the root role.");
        }
    }

    private static void host(Outlook outlook, Node node, Report report) {
        node.problem()
                .ifPresent(problem ->
                        report.error(FindingId.HOST_UNREACHABLE, problem.where(), problem.problem(), problem.remedy()));
        List<String> missing = node.facts().missingTools();
        if (!missing.isEmpty()) {
            report.errorIf(
                    outlook.wanted().isPresent(),
                    FindingId.HOST_TOOLS,
                    node.location().host(),
                    "This host has no "
                            + String.join(" and no ", missing)
                            + " that etcdtls can use."
                            + (missing.contains("chroot")
                                    ? " So whether etcd's user can read its files was not checked."
                                    : ""),
                    "Install util-linux, and GNU coreutils or uutils. BusyBox's tools of those names lack options that are needed.");
        }
        node.facts().freeBytes().ifPresent(free -> {
            if (free < COMFORTABLE_FREE_BYTES + node.health().databaseBytes()) {
                report.errorIf(
                        free < MIN_FREE_BYTES,
                        FindingId.DISK_SPACE,
                        node.settings().dataFolder(),
                        "Only " + (free >> 20)
                                + " MB are free here. A restarted member needs room for new log files, and may be sent a whole snapshot.",
                        "Free some space first.");
            }
        });
        if (node.version().isPresent() && !node.has(Feature.SUPPORTED)) {
            report.errorIf(
                    outlook.wanted().isPresent(),
                    FindingId.VERSION_UNSUPPORTED,
                    node.location().host(),
                    "This is etcd " + node.version().get() + ", and only 2.3 to 3.7 are known.",
                    "Use a release of etcdtls that knows it.");
        }
    }
}
