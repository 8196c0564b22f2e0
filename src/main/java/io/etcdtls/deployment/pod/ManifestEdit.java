package io.etcdtls.deployment.pod;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.Yaml;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a change into a manifest: the settings, the mounts that they need, and what has to follow them. */
record ManifestEdit(StaticPod member, SettingsChange change) {
    // kubeadm finds the members through it when a node joins or is upgraded.
    private static final String ADVERTISED = "kubeadm.kubernetes.io/etcd.advertise-client-urls";

    /** New settings go first where the manifest has its others. Through a shell only variables may arrive. */
    List<Map<String, Blob>> ways() throws NotInControl {
        String original = member.configuration().editable(member.source());
        boolean hasFlags = Stream.of("command", "args")
                .flatMap(list -> member.pod().container().at(list).items().stream())
                .anyMatch(word -> word.text().matches("(?s)--?[a-z][a-z-]{3,}(=.*)?"));
        List<Map<String, Blob>> ways = new ArrayList<>();
        try {
            for (boolean asFlags : hasFlags ? List.of(true, false) : List.of(false)) {
                String edited = edited(new ManifestText(original, member.pod().index()), asFlags);
                ways.add(edited.equals(original) ? Map.of() : Map.of(member.manifest(), Blob.of(edited)));
            }
        } catch (Yaml.Malformed e) {
            throw new NotInControl(
                    member.manifest() + " cannot be edited in place, at line " + e.line() + ": " + e.getMessage());
        }
        return ways;
    }

    private String edited(ManifestText manifest, boolean asFlags) throws Yaml.Malformed, NotInControl {
        for (Map.Entry<String, String> setting : change.settings().entrySet()) {
            boolean isSwitch = Stream.of(setting.getValue(), member.settings().value(setting.getKey()))
                    .anyMatch(value -> value.matches("(?i)true|false"));
            new SettingEdit(manifest, setting.getKey(), setting.getValue(), isSwitch).apply(asFlags);
        }
        for (String folder : change.mounts()) {
            mount(manifest, folder);
        }
        new ProbeMove(member, change.result()).apply(manifest);
        String advertised = change.result().value(Side.CLIENT.advertise());
        if (!advertised.equals(member.settings().value(Side.CLIENT.advertise()))
                && manifest.pod().root().at("metadata", "annotations").fields().containsKey(ADVERTISED)) {
            manifest.set(List.of("metadata", "annotations", ADVERTISED), Yaml.quote(advertised));
        }
        validate(manifest);
        return manifest.text();
    }

    /** The whole folder, since a mount of one file would go on showing the file that a renewal replaces. */
    private void mount(ManifestText manifest, String folder) throws Yaml.Malformed, NotInControl {
        Pod pod = manifest.pod();
        for (Yaml mount : pod.container().at("volumeMounts").items()) {
            String place = mount.at("mountPath").text().replaceAll("/+$", "");
            // Below another mount, the runtime would have to make a folder in somebody else's volume.
            if ((folder + "/").startsWith(place + "/")
                    && !mount.at("name").text().startsWith("etcdtls")) {
                throw new NotInControl(
                        "the mount at " + member.manifest() + ":" + mount.line() + " puts something else at " + folder,
                        "Choose another place with tls-folder under hosts in the plan.");
            }
        }
        Set<String> names = pod.spec().at("volumes").items().stream()
                .map(volume -> volume.at("name").text())
                .collect(Collectors.toSet());
        String name = Yaml.quote(IntStream.iterate(1, count -> count + 1)
                .mapToObj(count -> count == 1 ? "etcdtls" : "etcdtls-" + count)
                .filter(free -> !names.contains(free))
                .findFirst()
                .orElseThrow());
        manifest.append(
                pod.path("volumeMounts"),
                manifest.mapping("name", name, "mountPath", Yaml.quote(folder), "readOnly", "true"));
        // DirectoryOrCreate could bring the folder back after a rollback has removed it.
        manifest.append(
                List.of("spec", "volumes"),
                manifest.mapping(
                        "name",
                        name,
                        "hostPath",
                        manifest.mapping("path", Yaml.quote(folder), "type", Yaml.quote("Directory"))));
    }

    /** The kubelet stops a pod whose manifest it cannot take, so what it would turn down is never written. */
    private static void validate(ManifestText manifest) throws Yaml.Malformed {
        Pod pod = manifest.pod();
        if (manifest.json()) {
            try (JsonParser parser =
                    new JsonFactory().createParser(manifest.text().replace("\uFEFF", ""))) {
                parser.nextToken();
                parser.skipChildren();
            } catch (IOException e) {
                throw new Yaml.Malformed(1, "the result would not be JSON");
            }
        }
        for (Yaml node : List.of(pod.root(), pod.spec(), pod.container())) {
            if (!node.repeated().isEmpty()) {
                throw new Yaml.Malformed(
                        node.line(), "the key " + node.repeated().get(0) + " is there twice");
            }
        }
        Set<String> volumes = distinct(pod.spec().at("volumes"), "name");
        distinct(pod.container().at("volumeMounts"), "mountPath");
        for (Yaml mount : pod.container().at("volumeMounts").items()) {
            if (!volumes.contains(mount.at("name").text())) {
                throw new Yaml.Malformed(mount.line(), "a mount names no volume");
            }
        }
    }

    private static Set<String> distinct(Yaml list, String key) throws Yaml.Malformed {
        Set<String> values = new HashSet<>();
        for (Yaml item : list.items()) {
            if (!values.add(item.at(key).text())) {
                throw new Yaml.Malformed(item.line(), "two entries have the same " + key);
            }
        }
        return values;
    }
}
