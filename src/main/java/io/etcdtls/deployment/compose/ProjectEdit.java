package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Setting;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses the files of a project that take a member's change. */
final class ProjectEdit {
    private final ComposeService member;
    private final Definition definition;
    private final Map<String, String> texts = new LinkedHashMap<>();

    private interface Step {
        void on(ServiceEdit edit) throws Yaml.Malformed;
    }

    ProjectEdit(ComposeService member) {
        this.member = member;
        this.definition = member.service();
    }

    Map<String, Blob> write(SettingsChange change) throws NotInControl {
        String layer = layer();
        Map<String, SourceText> variables = definition.environment();
        for (Map.Entry<String, String> setting : change.settings().entrySet()) {
            String variable = Settings.variable(setting.getKey());
            boolean flag = isFlag(setting.getKey());
            for (String key : flag ? List.of("command", "entrypoint") : List.<String>of()) {
                Optional<Definition.Entry> words = definition.last(key);
                if (words.isPresent() && Document.flow(words.get().node()).contains("-" + setting.getKey())) {
                    edit(words.get().file().path(), edit -> edit.flag(key, setting.getKey(), setting.getValue()));
                }
            }
            if (!flag || variables.containsKey(variable)) {
                edit(layer, edit -> edit.variable(variable, flag ? "" : setting.getValue()));
                texts.computeIfPresent(layer, (path, text) -> OverrideFile.noting(text, variable, definition));
            }
        }
        for (String folder : change.mounts()) {
            edit(layer, edit -> edit.mount(folder, folder.equals(change.folder())));
        }
        Map<String, Blob> written = new LinkedHashMap<>();
        texts.forEach((path, text) -> written.put(path, Blob.of(text)));
        return written;
    }

    /**
     * The file whose variables win. An override file can only replace a whole command, which would hide every later edit
     * of it, so a service with flags is changed where it stands.
     */
    private String layer() {
        List<Document> documents = definition.project().documents();
        Document last = documents.get(documents.size() - 1);
        boolean flags = member.settings().all().keySet().stream().anyMatch(key -> key.endsWith("-urls") && isFlag(key));
        Optional<String> override = definition
                .project()
                .newOverride()
                .or(() -> Optional.of(last.path())
                        .filter(path -> Invocation.OVERRIDE_FILES.contains(HostFile.name(path))));
        if (override.isPresent() && !flags && member.otherMembers().isEmpty()) {
            return override.get();
        }
        return definition.layers().get(definition.layers().size() - 1).file().path();
    }

    private boolean isFlag(String key) {
        Setting setting = member.settings().all().get(key);
        return setting != null && setting.layer() == Setting.Layer.FLAG;
    }

    private void edit(String path, Step step) throws NotInControl {
        requireOwnFile(path);
        String text = texts.get(path);
        if (text == null) {
            text = definition.project().newOverride().equals(Optional.of(path))
                    ? OverrideFile.empty(definition.project().documents().get(0))
                    : member.configuration().editable(path);
        }
        try {
            ServiceEdit edit = new ServiceEdit(text, member.name());
            step.on(edit);
            texts.put(path, edit.result());
        } catch (Yaml.Malformed | IllegalArgumentException e) {
            throw new NotInControl(
                    path + " is laid out in a way that cannot be edited in place (" + Failure.reason(e) + ")");
        }
    }

    /** Members are changed and undone one by one, each to exact bytes, which two cannot do with one file. */
    private void requireOwnFile(String path) throws NotInControl {
        for (Document file : definition.project().documents()) {
            List<String> sharing =
                    member.otherMembers().stream().filter(file::mentions).toList();
            if (file.path().equals(path) && !sharing.isEmpty()) {
                throw new NotInControl(
                        path + " also defines etcd as " + String.join(" and ", sharing)
                                + ", and each member needs a file of its own to be changed and undone alone",
                        "Give each a small file that Compose loads as well. That needs no restart: see \"Several members in one file\" in docs/compose.md.");
            }
        }
    }
}
