package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What a host's kubelet does with static pods.
 *
 * @param live whether the host could be asked, which a copy cannot
 * @param paths the folders, or single manifests, that it watches; on a live host, none unless it runs
 * @param folder its own, where each pod has one
 * @param logs the folder of the pods' logs
 * @param busyPorts the TCP ports that something on the host listens on
 */
record Kubelet(boolean live, List<String> paths, String folder, String logs, String node, Set<Integer> busyPorts) {
    static final String USUAL_CONFIG = "/var/lib/kubelet/config.yaml";

    static Script script() {
        return Script.resource(Kubelet.class, "kubelet.sh");
    }

    static Kubelet read(HostFiles files) {
        Optional<String> process = HostSpecifiers.value(files, "kubelet");
        List<String> words = process.map(line -> List.of(Output.decode(line).split("\0", -1)))
                .orElse(List.of("/", "--config", USUAL_CONFIG));
        // The first word is its working folder.
        String base = words.get(0).strip();
        Map<String, String> flags = StartCommand.flags(words);
        Function<String, Optional<String>> flag =
                name -> Optional.ofNullable(flags.get(name)).filter(value -> !value.isEmpty());
        List<String> configs = new ArrayList<>();
        flag.apply("config").ifPresent(path -> configs.add(HostFile.normalized(base, path)));
        flag.apply("config-dir")
                .map(path -> HostFile.normalized(base, path))
                .ifPresent(folder -> files.get(folder).children().stream()
                        .filter(name -> name.endsWith(".conf"))
                        .forEach(name -> configs.add(folder + "/" + name)));
        Optional<String> watched = flag.apply("pod-manifest-path")
                .map(path -> HostFile.normalized(base, path))
                .or(() -> configured(files, configs, "staticPodPath"));
        return new Kubelet(
                process.isPresent(),
                watched.stream().toList(),
                flag.apply("root-dir")
                        .map(path -> HostFile.normalized(base, path))
                        .orElse("/var/lib/kubelet"),
                configured(files, configs, "podLogsDir").orElse("/var/log/pods"),
                flag.apply("hostname-override")
                        .or(() -> HostSpecifiers.value(files, "H"))
                        .orElse("")
                        .toLowerCase(Locale.ROOT),
                Arrays.stream(HostSpecifiers.value(files, "ports").orElse("").split(","))
                        .filter(port -> port.matches("\\p{XDigit}{4}"))
                        .map(port -> Integer.parseInt(port, 16))
                        .collect(Collectors.toUnmodifiableSet()));
    }

    Kubelet watching(String path) {
        return new Kubelet(live, List.of(path), folder, logs, node, busyPorts);
    }

    /** Whether moving this manifest would have any effect, as far as can be told. */
    boolean watches(String manifest) {
        return !live || paths.contains(manifest) || paths.contains(HostFile.parent(manifest));
    }

    /** A later file wins, and a relative path starts at the file's own folder. */
    private static Optional<String> configured(HostFiles files, List<String> configs, String key) {
        Optional<String> found = Optional.empty();
        for (String config : configs) {
            try {
                String value =
                        Yaml.parse(files.get(config).content().text()).at(key).text();
                found = value.isEmpty() ? found : Optional.of(HostFile.normalized(HostFile.parent(config), value));
            } catch (Yaml.Malformed e) {
                // It was broken after the kubelet read it, so it no longer tells what the kubelet does.
            }
        }
        return found;
    }
}
