package io.etcdtls.report;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** What a command has changed so far, so that a refusal can say so truthfully. */
public final class Changes {
    private final Set<Path> written = new LinkedHashSet<>();
    private boolean cluster;

    public void wrote(Path path) {
        written.add(path);
    }

    void clusterChanged() {
        cluster = true;
    }

    public String describe() {
        if (cluster) {
            return "The cluster was changed before this, and the change stands. etcdtls status, or after a rescue etcdtls audit, shows what is where.";
        }
        return written.isEmpty()
                ? "Nothing was changed."
                : "The cluster was not changed. Written on this machine: "
                        + written.stream().map(Path::toString).collect(Collectors.joining(", "));
    }
}
