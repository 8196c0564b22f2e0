package io.etcdtls.deployment;

import io.etcdtls.cluster.Version;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What gives etcd files and users other than the host's.
 *
 * @param label such as "static pod" or "docker container"
 * @param mounts container path to host path. Trailing slashes are dropped, and of two that then agree the later counts
 * @param run the command that makes it, where there is one
 */
public record Container(String label, String image, Map<String, String> mounts, Optional<ContainerRun> run) {
    // No process has this number, so nothing can be read or written below it.
    public static final String IMAGE = "/proc/0/root";

    public Container {
        Map<String, String> trimmed = new HashMap<>();
        mounts.forEach((inside, host) -> trimmed.put(inside.replaceAll("/+$", ""), host.replaceAll("/+$", "")));
        mounts = Map.copyOf(trimmed);
    }

    public Container(String label, String image, Map<String, String> mounts) {
        this(label, image, mounts, Optional.empty());
    }

    /** Why a deployment that edits only the host's side must refuse. */
    public NotInControl refusal() {
        return new NotInControl("etcd runs in a " + label);
    }

    /** Where the host keeps what the container sees at this path. No file is at the answer if nothing is mounted there. */
    public String hostPath(String path) {
        return mounts.keySet().stream()
                .filter(inside -> (path + "/").startsWith(inside + "/"))
                .max(Comparator.comparingInt(String::length))
                .map(inside -> mounts.get(inside) + path.substring(inside.length()))
                .orElse(IMAGE + (path.startsWith("/") ? "" : "/") + path);
    }

    /** Whether the path lies on a mount, and not in the image. */
    public boolean mounted(String path) {
        return !hostPath(path).startsWith(IMAGE);
    }

    /** Whether something mounted at the target holds this path, with no deeper mount in between. */
    public boolean shows(String target, String path) {
        String folder = target.replaceFirst("/*$", "/");
        return (path + "/").startsWith(folder)
                && mounts.keySet().stream()
                        .noneMatch(
                                inside -> inside.length() >= folder.length() && (path + "/").startsWith(inside + "/"));
    }

    /** A mount of one file holds on to it, so the container never sees a file that replaces it. Nor can a file be replaced whose place on the host is not known. */
    boolean pins(String path) {
        return mounts.containsKey(path) || !mounted(path) || hostPath(path).contains(SourceText.UNKNOWN);
    }

    Optional<Version> version() {
        return Version.find(image.replaceFirst("@.*", "").replaceFirst(".*:", ""));
    }
}
