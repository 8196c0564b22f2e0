package io.etcdtls.deployment.container;

import io.etcdtls.deployment.ContainerRun;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The -v and --mount options of one container. */
record Mounts(String engine, List<ContainerRun.Option> options, HostFiles files) {
    private static final Map<String, String> VOLUMES =
            Map.of("docker", "/var/lib/docker/volumes/", "podman", "/var/lib/containers/storage/volumes/");

    /** A volume with no name, like a tmpfs, is new at each start, so it counts as part of the image. */
    Map<String, String> lasting() {
        Map<String, String> mounts = new LinkedHashMap<>();
        for (ContainerRun.Option option : options) {
            String text = option.value().text();
            String[] parts = option.name().equals("--mount")
                    ? new String[] {field(text, "source|src"), field(text, "target|destination|dest|dst")}
                    : option.name().equals("--volume") ? text.split(":", -1) : new String[0];
            if (parts.length > 1 && !parts[0].isEmpty() && parts[1].startsWith("/")) {
                mounts.put(parts[1], onHost(parts[0]));
            }
        }
        return mounts;
    }

    /** The places where what is written goes with the container, even inside a mount that lasts. */
    static Stream<String> throwaway(List<ContainerRun.Option> options) {
        return options.stream()
                .map(option -> {
                    String text = option.value().text();
                    String[] parts = text.split(":", -1);
                    return switch (option.name()) {
                        case "--tmpfs" -> parts[0];
                        // Podman's option O lays an overlay over the source, and drops it with the container.
                        case "--volume" ->
                            parts.length == 1 || parts[1].matches("[^/]*")
                                    ? parts[0]
                                    : text.matches(".*:.*:(?!.*upperdir=)(.*,)?O(,.*)?") ? parts[1] : "";
                        case "--mount" ->
                            field(text, "source|src").isEmpty()
                                            || field(text, "type").matches("tmpfs|ramfs|image")
                                    ? field(text, "target|destination|dest|dst")
                                    : "";
                        default -> "";
                    };
                })
                .filter(target -> target.startsWith("/"));
    }

    boolean labelled() {
        return options.stream()
                        .anyMatch(option -> option.text().matches("--volume=.*:(.*,)?[zZ](,.*)?|--mount=.*relabel=.*"))
                || files.get("/etc/selinux/config")
                        .content()
                        .text()
                        .lines()
                        .anyMatch(line -> line.strip().equals("SELINUX=enforcing"));
    }

    private String onHost(String source) {
        if (source.startsWith("/")) {
            return source;
        }
        if (!source.matches("\\w[\\w.-]*")) {
            return SourceText.UNKNOWN;
        }
        return HostSpecifiers.answer(files, engine, "volume", "inspect", "--format", "{{.Mountpoint}}", "--", source)
                .orElse(VOLUMES.getOrDefault(engine, SourceText.UNKNOWN) + source + "/_data");
    }

    private static String field(String mount, String names) {
        return Arrays.stream(mount.split(","))
                .map(field -> field.split("=", 2))
                .filter(parts -> parts.length == 2 && parts[0].matches(names))
                .map(parts -> parts[1])
                .findFirst()
                .orElse("");
    }
}
