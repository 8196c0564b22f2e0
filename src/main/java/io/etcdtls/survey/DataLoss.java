package io.etcdtls.survey;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A folder of etcd's data or write-ahead log that a restart would throw away. The member would come back empty: alone
 * it has lost every key, and in a cluster it could never join again under its id.
 */
public record DataLoss(String folder, String reason) {
    public static final String REMEDY =
            "Move the folder to a place that lasts, such as a hostPath, a named volume or /var/lib. Take a snapshot first, and copy the data out before etcd stops.";

    public static Optional<DataLoss> of(Node node) {
        return of(node.deployment(), node.runtime(), node.facts().storage().open());
    }

    /**
     * Judges the folders that the files name, and those that the process uses.
     *
     * @param open where the process has its stores open, with every symbolic link followed
     */
    public static Optional<DataLoss> of(Deployment deployment, MemberRuntime runtime, List<String> open) {
        if (deployment.command().isEmpty()) {
            return Optional.empty();
        }
        String working = Stream.concat(
                        Stream.of(deployment.workingFolder()),
                        runtime.process().map(EtcdProcess::workingFolder).stream())
                .filter(folder -> !folder.isEmpty())
                .findFirst()
                .orElse("/");
        List<String> used = runtime.process()
                .map(process -> folders(
                        runtime.settings(), process.workingFolder().isEmpty() ? working : process.workingFolder()))
                .orElse(List.of());
        // Where the files leave the value open, the process tells it.
        List<String> named = folders(deployment.settings(), working).stream()
                .filter(folder -> used.isEmpty() || !folder.contains(SourceText.UNKNOWN))
                .toList();
        return Stream.of(used, named, open)
                .flatMap(List::stream)
                .flatMap(folder -> deployment.discards(folder).map(reason -> new DataLoss(folder, reason)).stream())
                .findFirst();
    }

    /** The data folder and any separate one for the log, as absolute paths with no "..". */
    static List<String> folders(Settings settings, String workingFolder) {
        return Stream.of(settings.dataFolder(), settings.value("wal-dir"))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> HostFile.resolve("/", "./" + HostFile.resolve(workingFolder, folder)))
                .toList();
    }

    public String describe() {
        return "A restart would lose etcd's data in " + folder + ": " + reason + ".";
    }
}
