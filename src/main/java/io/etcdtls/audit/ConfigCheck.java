package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Setting;
import io.etcdtls.deployment.Settings;
import io.etcdtls.survey.Drift;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Would a restart bring back the same etcd? */
final class ConfigCheck implements Check.PerHost {

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        if (node.hidden()) {
            return;
        }
        node.deployment().problems().forEach(problem -> problem(node, problem, report));
        pending(node, report);
        Setting config = node.settings().all().get("config-file");
        if (config != null
                && config.layer() == Setting.Layer.VARIABLE
                && !node.has(Feature.READS_CONFIG_FILE_VARIABLE)) {
            report.error(
                    FindingId.CONFIG_IGNORED,
                    config.where(),
                    "Before 3.4 etcd ignores ETCD_CONFIG_FILE, so it does not run with what that file says.",
                    "Pass --config-file.");
        }
        if (node.settings().enabled("force-new-cluster")
                || node.deployment().settings().enabled("force-new-cluster")) {
            report.error(
                    FindingId.CONFIG_UNSAFE,
                    node.deployment().settings().where("force-new-cluster", node.where("force-new-cluster")),
                    "force-new-cluster is set, so the next restart would drop every other member.",
                    "Remove it before anything restarts this member.");
        }
    }

    private static void problem(Node node, ConfigProblem problem, Report report) {
        switch (problem.kind()) {
            case IGNORED ->
                report.warning(FindingId.CONFIG_IGNORED, problem.where(), problem.message(), problem.remedy());
            case MALFORMED ->
                report.error(FindingId.CONFIG_MALFORMED, problem.where(), problem.message(), problem.remedy());
            case PENDING ->
                report.mattering(Matters.TO_A_RESTART)
                        .error(FindingId.CONFIG_PENDING, problem.where(), problem.message(), problem.remedy());
            case CONFLICT -> {
                if (node.has(Feature.REFUSES_FLAG_WITH_VARIABLE) || node.has(Feature.WARNS_OF_FLAG_WITH_VARIABLE)) {
                    report.errorIf(
                            node.version().isPresent() && node.has(Feature.REFUSES_FLAG_WITH_VARIABLE),
                            FindingId.CONFIG_CONFLICT,
                            problem.where(),
                            problem.message() + " From 3.4 etcd will not start with both, even when they agree.",
                            problem.remedy());
                }
            }
        }
    }

    /** Values are not quoted unless they are URLs, paths or numbers, since others may be secret. */
    private static String values(Node node, List<String> keys) {
        String quoted = keys.stream()
                .filter(key -> key.matches(".*-(urls|file|dir|timeout|interval|count)"))
                .map(key -> "\"" + node.deployment().settings().value(key) + "\", where it runs with \""
                        + node.settings().value(key) + "\"")
                .collect(Collectors.joining("; "));
        return quoted.isEmpty() ? "" : " (" + quoted + ")";
    }

    /** The process is the truth. */
    private static void pending(Node node, Report report) {
        if (node.runtime().process().isEmpty() || node.deployment().command().isEmpty()) {
            return;
        }
        Settings files = node.deployment().settings();
        Optional<Drift> drift = Drift.of(node);
        // A restart would take a member whose files have lost its TLS out of the cluster, so none is advised.
        String remedy = "A restart would apply this. Undo the edit, or apply it with etcdtls restart "
                + (drift.isPresent() ? "once the member's TLS settings are back." : "first.");
        Report ofRestart = report.mattering(Matters.TO_A_RESTART);

        drift.ifPresent(lost -> lostTls(node, lost, report.mattering(Matters.UNTIL_RESTORED)));
        List<String> keys = node.settings().differences(files).stream()
                .filter(key -> drift.isEmpty() || !Drift.concerns(key))
                .toList();
        if (!keys.isEmpty()) {
            // With another path pending, a renewal would write to one place and the member read from another.
            boolean movesFiles = keys.stream().anyMatch(key -> key.matches(".*(cert|key|ca)-file"));
            (movesFiles ? report : ofRestart)
                    .error(
                            FindingId.CONFIG_PENDING,
                            files.where(keys.get(0), node.where(keys.get(0))),
                            "The files give " + String.join(", ", keys) + " another value than the running process has"
                                    + values(node, keys) + ".",
                            remedy);
        }
        for (String path : node.settings().tlsPaths()) {
            String source = node.deployment().hostPath(path);
            HostFile copy = node.fileSeenAt(path);
            HostFile original = node.files().get(source);
            if (node.deployment().copiedAtStart(path)
                    && copy.isFile()
                    && original.isFile()
                    && !copy.content().equals(original.content())) {
                ofRestart.error(
                        FindingId.CONFIG_PENDING,
                        source,
                        "This file has changed since LoadCredential= copied it, or a container mounted it, to " + path
                                + ".",
                        remedy);
            }
        }
        // With a copy of what the process loaded, the settings above have told the whole story.
        if (configFileChanged(node)
                && !node.files()
                        .get(node.runtime().process().orElseThrow().configCopy())
                        .isFile()) {
            boolean lostTls = node.registered().stream().anyMatch(Url::secure)
                    && files.listeners(Side.PEER).stream().noneMatch(Url::secure);
            (lostTls ? report : ofRestart)
                    .error(
                            FindingId.CONFIG_PENDING,
                            files.value("config-file"),
                            "This config file was changed after etcd started.",
                            lostTls
                                    ? "Do not restart the member: the file has lost its TLS settings, so that would cut it off. Put them back first."
                                    : remedy);
        }
    }

    private static void lostTls(Node node, Drift lost, Report report) {
        Settings files = node.deployment().settings();
        Optional<String> key =
                lost.running().keySet().stream().filter(files::has).findFirst();
        String where = key.isPresent()
                ? files.where(key.get(), "")
                : node.deployment().definition().orElse(node.location().host());
        report.error(
                FindingId.CONFIG_PENDING,
                where,
                lost.describe(),
                "Do not restart it. etcdtls migrate puts the settings back, with no restart. Then correct whatever wrote the files.");
    }

    /** /proc does not show what a config file held, so only its time can tell. */
    static boolean configFileChanged(Node node) {
        String config = node.deployment().settings().value("config-file");
        Optional<EtcdProcess> process = node.runtime().process();
        return !config.isEmpty() && process.isPresent() && process.get().predates(node.fileSeenAt(config));
    }
}
