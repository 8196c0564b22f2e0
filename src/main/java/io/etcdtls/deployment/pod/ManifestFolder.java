package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.HostFiles;
import java.util.Comparator;
import java.util.List;

/** The files that the kubelet reads as pods: every one in the folder, whatever it ends in, unless it begins with a dot. */
final class ManifestFolder {
    private static final String HIDDEN = "/.etcdtls";

    private ManifestFolder() {}

    /** Where a manifest waits during a restart. On the same file system it goes back in at once, even on a full disk. */
    static String waiting(String manifest) {
        return HostFile.parent(manifest) + HIDDEN + "/" + HostFile.name(manifest);
    }

    static List<String> listed(String folder) {
        return List.of(folder, folder + HIDDEN);
    }

    /** Also those that an interrupted restart has left out. A file named as a manifest comes before its copies. */
    static List<String> manifests(HostFiles files, String folder) {
        files.prefetch(listed(folder));
        List<String> paths = listed(folder).stream()
                .flatMap(listed -> files.get(listed).children().stream())
                .filter(name -> !name.startsWith("."))
                .distinct()
                .sorted(Comparator.comparing((String name) -> !name.matches(".*\\.(ya?ml|json|manifest)"))
                        .thenComparing(String::length)
                        .thenComparing(Comparator.naturalOrder()))
                .map(name -> folder + "/" + name)
                .toList();
        files.prefetch(paths);
        return paths;
    }

    static HostFile read(HostFiles files, String manifest) {
        HostFile present = files.get(manifest);
        return present.exists() || !files.get(waiting(manifest)).isFile() ? present : files.get(waiting(manifest));
    }

    /** The other files in the folder that define the same pod. */
    static List<String> twins(HostFiles files, String manifest, Pod pod) {
        return manifests(files, HostFile.parent(manifest)).stream()
                .filter(other -> !other.equals(manifest) && defines(files.get(other), pod))
                .toList();
    }

    private static boolean defines(HostFile file, Pod pod) {
        try {
            Pod other = Pod.parse(file.content().text(), 0);
            return !pod.name().isEmpty()
                    && other.name().equals(pod.name())
                    && other.namespace().equals(pod.namespace());
        } catch (Yaml.Malformed e) {
            return false;
        }
    }
}
