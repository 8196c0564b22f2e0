package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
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
        List<String> configs = new ArrayList<>();
        flag(words, "config").ifPresent(path -> configs.add(resolve(base, path)));
        flag(words, "config-dir")
                .map(path -> resolve(base, path))
                .ifPresent(folder -> files.get(folder).children().stream()
                        .filter(name -> name.endsWith(".conf"))
                        .forEach(name -> configs.add(folder + "/" + name)));
        Optional<String> watched = flag(words, "pod-manifest-path")
                .map(path -> resolve(base, path))
                .or(() -> configured(files, configs, "staticPodPath"));
        return new Kubelet(
                process.isPresent(),
                watched.stream().toList(),
                flag(words, "root-dir").map(path -> resolve(base, path)).orElse("/var/lib/kubelet"),
                configured(files, configs, "podLogsDir").orElse("/var/log/pods"),
                flag(words, "hostname-override")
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

    private static Optional<String> flag(List<String> words, String name) {
        String value = "";
        for (int i = 0; i < words.size(); i++) {
            if (words.get(i).startsWith("--" + name + "=")) {
                value = words.get(i).substring(name.length() + 3);
            } else if (words.get(i).equals("--" + name) && i + 1 < words.size()) {
                value = words.get(i + 1);
            }
        }
        return Optional.of(value).filter(text -> !text.isEmpty());
    }

    /** A later file wins, and a relative path starts at the file's own folder. */
    private static Optional<String> configured(HostFiles files, List<String> configs, String key) {
        Optional<String> found = Optional.empty();
        for (String config : configs) {
            try {
                String value =
                        Yaml.parse(files.get(config).content().text()).at(key).text();
                found = value.isEmpty() ? found : Optional.of(resolve(HostFile.parent(config), value));
            } catch (Yaml.Malformed e) {
                // It was broken after the kubelet read it, so it no longer tells what the kubelet does.
            }
        }
        return found;
    }

    private static String resolve(String folder, String path) {
        Deque<String> names = new ArrayDeque<>();
        for (String name : (path.startsWith("/") ? path : folder + "/" + path).split("/", -1)) {
            if (name.equals("..")) {
                names.pollLast();
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        return "/" + String.join("/", names);
    }
}
