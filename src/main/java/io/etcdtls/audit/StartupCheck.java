package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.WrittenSetting;
import io.etcdtls.survey.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Would etcd start with what its files say? The rules are those of its own start-up, release by release. */
final class StartupCheck implements Check.PerNode {
    private static final List<Version> LINES = Stream.of("3.5", "3.3", "3.7")
            .map(line -> Version.find(line).orElseThrow())
            .toList();

    @Override
    public void run(Outlook outlook, Node node, Report report) {
        if (node.deployment().command().isEmpty()) {
            return;
        }
        List<Version> releases = node.version().map(List::of).orElse(LINES);
        if (!releases.get(0).has(Feature.SUPPORTED)) {
            return;
        }
        List<List<Finding>> verdicts =
                releases.stream().map(release -> judge(outlook, node, release)).toList();
        for (Finding finding : verdicts.get(0)) {
            Predicate<Finding> samePlace =
                    other -> other.error() && other.where().equals(finding.where());
            boolean certain =
                    verdicts.stream().allMatch(others -> others.stream().anyMatch(samePlace));
            if (!finding.error() || certain) {
                report.sink().accept(finding);
            } else {
                report.warning(
                        finding.id(),
                        finding.where(),
                        finding.message() + " Other releases take it, and this member's is not known.",
                        finding.remedy());
            }
        }
    }

    private static List<Finding> judge(Outlook outlook, Node node, Version release) {
        List<Finding> findings = new ArrayList<>();
        Report report = new Report(node.name(), findings::add);
        Startup startup = new Startup(
                node.deployment().settings().readBy(release),
                release.latest(),
                node.proxy(),
                node.where("name"),
                report);
        List<WrittenSetting> written = node.deployment().written();
        written.forEach(setting -> SettingNames.ignored(setting, release, report));
        if (!runsWithItsFiles(node)) {
            written.forEach(setting -> SettingNames.refused(setting, release, report));
            written.forEach(setting -> SettingForms.judge(setting.readBy(release.latest()), release.latest(), report));
            SettingRules.judge(startup);
            ListenerRules.judge(startup);
            LogRules.judge(startup);
            CipherSuites.judgeNames(startup);
        }
        BootstrapRules.judge(startup, startsEmpty(outlook, node));
        return findings;
    }

    /** Then etcd itself has accepted them, and a vendor's build may well take what upstream's does not. */
    private static boolean runsWithItsFiles(Node node) {
        Settings files = node.deployment().settings();
        return node.runtime().process().isPresent()
                && node.health().serving()
                && node.settings().all().keySet().equals(files.all().keySet())
                && node.settings().differences(files).isEmpty()
                && !ConfigCheck.configFileChanged(node);
    }

    /** A copy of a host seldom includes the data folder, so there only one that is present and empty counts. */
    static boolean startsEmpty(Outlook outlook, Node node) {
        HostFile data = node.files()
                .get(node.deployment().hostPath(node.deployment().settings().dataFolder()));
        return !node.runs()
                && !outlook.joining(node)
                && (data.kind() == HostFile.Kind.FOLDER
                        ? !data.children().contains("member")
                        : outlook.survey().live() && !data.exists());
    }
}
