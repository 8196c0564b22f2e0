package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A host's files, together with the values that only the running host has for specifiers such as %H. Each is read like
 * a file named "%H", so that a deployment records it with all else that it depends on.
 */
public final class HostSpecifiers implements HostFiles {
    private final HostFiles files;
    private final Function<String, HostFile> values;

    HostSpecifiers(HostFiles files, Function<String, HostFile> values) {
        this.files = files;
        this.values = values;
    }

    public static Script script() {
        Script script = new Script().then(Script.resource(HostSpecifiers.class, "specifiers.sh"));
        Deployments.KINDS.forEach(kind -> script.then(kind.hostValues()));
        return script;
    }

    /** Takes the values from a round trip that ran {@link #script}. */
    public static HostFiles over(HostFiles files, Output output) {
        Map<String, HostFile> values = new HashMap<>();
        output.rows("specifier").stream().filter(row -> row.size() == 2).forEach(row -> {
            String key = "%" + row.get(0);
            // The kernel writes the boot ID with dashes, and systemd without.
            values.put(
                    key,
                    HostFile.file(key, Blob.of(key.equals("%b") ? row.get(1).replace("-", "") : row.get(1))));
        });
        return new HostSpecifiers(files, key -> values.getOrDefault(key, HostFile.absent(key)));
    }

    /** Empty for a copy of a host. */
    public static Optional<String> value(HostFiles files, String letter) {
        return Optional.of(files.get("%" + letter))
                .filter(HostFile::isFile)
                .map(file -> file.content().text());
    }

    @Override
    public HostFile get(String path) {
        return path.startsWith("%") ? values.apply(path) : files.get(path);
    }

    @Override
    public void prefetch(Collection<String> paths) {
        files.prefetch(paths);
    }
}
