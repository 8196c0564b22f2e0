package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Changes settings in the layer that wins. An edit counts only once it is proved: the files are read again with the
 * edit in place, and must give the wanted settings and no other change.
 *
 * @param folder the member's own folder on the host
 */
public record Editor(Deployment deployment, String folder) {
    /** The files to write, and an editor for the host as it will be then. */
    public record Edit(Map<String, Blob> written, Editor after) {}

    public Edit set(Map<String, String> wanted) throws NotInControl {
        // Every step comes through here, also one that only replaces certificates where they lie.
        deployment.requireNoOwner();
        Map<String, String> changes = new TreeMap<>(wanted);
        changes.entrySet()
                .removeIf(change -> deployment.settings().value(change.getKey()).equals(change.getValue()));
        if (changes.isEmpty()) {
            return new Edit(Map.of(), this);
        }
        deployment.requireControl();
        changes.putAll(deployment.neededBeside(deployment.settings().with(changes)));
        List<String> paths = Settings.NONE.with(changes).tlsPaths();
        for (String path : paths) {
            requireVisible(path);
        }
        List<Map<String, Blob>> ways = ways(changes, unmounted(deployment, paths));
        List<String> stubborn = List.of();
        for (Map<String, Blob> written : ways) {
            FileSnapshot edited = deployment.files().with(written);
            Deployment result = deployment.reread(edited::get, deployment.command());
            stubborn = Stream.concat(
                            result.settings().differences(deployment.settings().with(changes)).stream(),
                            changes.keySet().stream()
                                    .filter(key -> !result.settings().value(key).equals(changes.get(key))))
                    .distinct()
                    .toList();
            if (stubborn.isEmpty() && unmounted(result, paths).isEmpty() && faults(result) <= faults(deployment)) {
                return new Edit(written, new Editor(result, folder));
            }
        }
        String key =
                stubborn.stream().findFirst().orElse(changes.keySet().iterator().next());
        throw new NotInControl(key + " is set at "
                + deployment.settings().where(key, deployment.label())
                + " in a way that our edit would not override");
    }

    private List<Map<String, Blob>> ways(Map<String, String> changes, List<String> mounts) throws NotInControl {
        Settings result = deployment.settings().with(changes);
        // A config file silences every flag and variable, whatever starts etcd.
        if (!result.has("config-file")) {
            return deployment.edits(new SettingsChange(changes, result, mounts, folder));
        }
        Map<String, Blob> config = configFile(deployment.hostPath(result.value("config-file")), changes);
        if (!deployment.inContainer()) {
            return List.of(config);
        }
        // A container may still need a mount, or a probe moved.
        return deployment.edits(new SettingsChange(Map.of(), result, mounts, folder)).stream()
                .map(way -> {
                    Map<String, Blob> both = new LinkedHashMap<>(config);
                    both.putAll(way);
                    return both;
                })
                .toList();
    }

    /** New settings name files by their paths on the host, so a container has to see them there too. */
    private static List<String> unmounted(Deployment deployment, List<String> paths) {
        return paths.stream()
                .filter(path ->
                        deployment.inContainer() && !deployment.hostPath(path).equals(path))
                .map(HostFile::parent)
                .distinct()
                .toList();
    }

    private void requireVisible(String path) throws NotInControl {
        Optional<SourceText> cause = deployment.hides(path);
        if (cause.isPresent()) {
            throw new NotInControl(
                    cause.get().text() + " at " + cause.get().where() + " hides " + path + " from etcd",
                    "Change that line, or choose a place that etcd can see with tls-folder under hosts in the plan.");
        }
    }

    private static long faults(Deployment deployment) {
        return deployment.problems().stream()
                .filter(problem -> problem.kind() != ConfigProblem.Kind.IGNORED)
                .count();
    }

    private Map<String, Blob> configFile(String path, Map<String, String> changes) throws NotInControl {
        String text = deployment.configuration().editable(path);
        try {
            for (Map.Entry<String, String> change : changes.entrySet()) {
                String value = change.getValue();
                text = YamlEdit.set(text, ConfigFile.keys(change.getKey()), asYaml(change.getKey(), value));
            }
        } catch (Yaml.Malformed e) {
            throw new NotInControl(path + " is laid out in a way that cannot be edited in place");
        }
        return Map.of(path, Blob.of(text));
    }

    /** etcd will not start with a text where it expects a list, even an empty one. */
    private static String asYaml(String key, String value) {
        if (key.matches("cipher-suites|.*-cert-allowed-.*")) {
            return Stream.of(value.split(","))
                    .filter(item -> !item.isEmpty())
                    .map(Yaml::quote)
                    .collect(joining(", ", "[", "]"));
        }
        return value.matches("true|false") ? value : Yaml.quote(value);
    }
}
