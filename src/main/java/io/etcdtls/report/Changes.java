package io.etcdtls.report;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What a command has changed so far, so that a refusal can say so truthfully. */
public final class Changes {
    private final Set<Path> written = new LinkedHashSet<>();
    private Optional<String> stateFolder = Optional.empty();
    private boolean cluster;
    private boolean application;

    public void wrote(Path path) {
        written.add(path);
    }

    void wroteOnHosts(String folder) {
        stateFolder = Optional.of(folder);
    }

    void clusterChanged() {
        cluster = true;
    }

    void applicationChanged() {
        application = true;
    }

    boolean application() {
        return application;
    }

    boolean cluster() {
        return cluster;
    }

    boolean any() {
        return cluster || application || stateFolder.isPresent() || !written.isEmpty();
    }

    public String describe() {
        if (cluster) {
            return "The cluster was changed before this. etcdtls status, or after a rescue etcdtls audit, shows what is where.";
        }
        if (!any()) {
            return "Nothing was changed.";
        }
        return "The cluster was not changed."
                + (application ? " An application's files were, and etcdtls status shows where they stand." : "")
                + stateFolder
                        .map(folder -> " The hosts may hold the run's record and staged files, keys included, under "
                                + folder + ".")
                        .orElse("")
                + (written.isEmpty()
                        ? ""
                        : written.stream()
                                .map(Path::toString)
                                .collect(Collectors.joining(", ", " Written on this machine: ", "")));
    }
}
