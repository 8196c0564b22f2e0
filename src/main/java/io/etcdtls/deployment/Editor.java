package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import io.etcdtls.host.Entry;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Changes settings in the layer that wins. An edit counts only once it is proved: the files are read again with the
 * edit in place, and must give the wanted settings and no other change.
 */
public record Editor(HostFiles files, Launch launch, String folder) {
    /** We cannot prove that an edit would reach etcd. */
    public static final class NotInControl extends Exception {
        private static final long serialVersionUID = 1L;

        NotInControl(String reason) {
            super(reason);
        }
    }

    /** The files to write, and an editor for the host as it will be then. */
    public record Edit(Map<String, Blob> written, Editor after) {}

    public Edit set(Map<String, String> wanted) throws NotInControl {
        Map<String, String> changes = new TreeMap<>(wanted);
        changes.entrySet()
                .removeIf(change -> launch.settings().value(change.getKey()).equals(change.getValue()));
        if (changes.isEmpty()) {
            return new Edit(Map.of(), this);
        }
        requireRestartable();
        List<String> stubborn = List.of();
        for (boolean stripFlags : List.of(false, true)) {
            Map<String, Blob> written = write(changes, stripFlags);
            HostFiles edited = files.with(written);
            Launch result = Launches.read(edited, launch.starter(), launch.invocation());
            stubborn = Stream.concat(
                            result.settings().differences(launch.settings().with(changes)).stream(),
                            changes.keySet().stream()
                                    .filter(key -> !result.settings().value(key).equals(changes.get(key))))
                    .distinct()
                    .toList();
            if (stubborn.isEmpty() && faults(result) <= faults(launch)) {
                return new Edit(written, new Editor(edited, result, folder));
            }
        }
        String key =
                stubborn.stream().findFirst().orElse(changes.keySet().iterator().next());
        throw new NotInControl(key + " is set at "
                + launch.settings().where(key, launch.starter().label())
                + " in a way that our edit would not override");
    }

    public void requireRestartable() throws NotInControl {
        if (!launch.container().isEmpty()) {
            throw new NotInControl("etcd runs in a " + launch.container());
        }
        if (launch.invocation().isEmpty()) {
            throw new NotInControl(
                    launch.starter().kind() == Starter.Kind.UNKNOWN
                            ? "no systemd unit starts this etcd"
                            : "ExecStart of " + launch.starter().label() + " cannot be followed to etcd");
        }
    }

    private static long faults(Launch launch) {
        return launch.notes().stream()
                .filter(note -> note.kind() != Note.Kind.IGNORED)
                .count();
    }

    private Map<String, Blob> write(Map<String, String> changes, boolean stripFlags) throws NotInControl {
        if (launch.settings().has("config-file")) {
            return configFile(launch.settings().value("config-file"), changes);
        }
        if (launch.starter().kind() == Starter.Kind.UNIT) {
            return OwnFiles.write(files, launch.starter(), folder, changes, stripFlags);
        }
        String path = launch.starter().file();
        if (path.isEmpty()) {
            throw new NotInControl(
                    "the plan gives a restart-command but no environment-file, and etcd reads no config file");
        }
        String text = text(path);
        String export =
                Pattern.compile("(?m)^\\s*export\\s+ETCD_").matcher(text).find() ? "export " : "";
        for (Map.Entry<String, String> change : changes.entrySet()) {
            String line = export + EnvironmentFile.line(Settings.variable(change.getKey()), change.getValue());
            Matcher present = Pattern.compile(
                            "(?m)^[ \\t]*(export[ \\t]+)?" + Settings.variable(change.getKey()) + "=.*$")
                    .matcher(text);
            text = present.find()
                    ? present.replaceAll(Matcher.quoteReplacement(line))
                    : text + (text.endsWith("\n") ? "" : "\n") + line + "\n";
        }
        return Map.of(path, Blob.of(text));
    }

    private Map<String, Blob> configFile(String path, Map<String, String> changes) throws NotInControl {
        String text = text(path);
        try {
            for (Map.Entry<String, String> change : changes.entrySet()) {
                String value = change.getValue();
                text = YamlEdit.set(
                        text,
                        SettingsReader.configPath(change.getKey()),
                        value.matches("true|false") ? value : Yaml.quote(value));
            }
        } catch (Yaml.Malformed e) {
            throw new NotInControl(path + " is laid out in a way that cannot be edited in place");
        }
        return Map.of(path, Blob.of(text));
    }

    private String text(String path) throws NotInControl {
        Entry file = files.get(path);
        if (!file.isFile() || !Blob.of(file.content().text()).equals(file.content())) {
            throw new NotInControl(path + " is not a UTF-8 file at an absolute path");
        }
        if (file.realPath().matches("/(var/)?run/.*")) {
            throw new NotInControl(path + " lies under /run, so something else writes it at each boot");
        }
        return file.content().text();
    }
}
