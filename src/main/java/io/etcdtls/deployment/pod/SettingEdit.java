package io.etcdtls.deployment.pod;

import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.deployment.YamlEdit;
import io.etcdtls.host.Script;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Changes a setting where the manifest has it: among the arguments, in a shell line, or in the environment. */
record SettingEdit(ManifestText manifest, String key, String value, boolean isSwitch) {
    private static final List<String> LISTS = List.of("command", "args");
    private static final String SHELL_WORD = "(?:\"[^\"]*\"|'[^']*'|\\$\\([^)]*\\)|[^\\s;&|\\\\\"'])+";

    /** An empty value removes the setting. One that is new becomes a flag if asked, and otherwise a variable. */
    void apply(boolean asFlag) throws Yaml.Malformed {
        boolean found = false;
        for (String list : LISTS) {
            // From the end, since a removal moves what follows it.
            for (int i = manifest.pod().container().at(list).items().size() - 1; i >= 0; i--) {
                found |= flag(list, i) || shellLine(list, i);
            }
        }
        // A variable beside its flag is fatal, so a flag that is there gets no variable.
        if (found && !value.isEmpty()) {
            return;
        }
        if (variable() || value.isEmpty()) {
            return;
        }
        Pod pod = manifest.pod();
        String last = pod.container().at("args").items().isEmpty() ? "command" : "args";
        Yaml words = pod.container().at(last);
        if (asFlag) {
            Yaml neighbour = words.items().get(words.items().size() - 1);
            manifest.append(pod.path(last), manifest.word("--" + key + "=" + value, words, neighbour));
        } else {
            String name = Yaml.quote(Settings.variable(key));
            manifest.append(pod.path("env"), manifest.mapping("name", name, "value", ManifestText.literal(value)));
        }
    }

    private boolean flag(String list, int index) throws Yaml.Malformed {
        Pod pod = manifest.pod();
        Yaml words = pod.container().at(list);
        Yaml word = words.items().get(index);
        Matcher flag = Pattern.compile("(--?" + Pattern.quote(key) + ")(=.*)?", Pattern.DOTALL)
                .matcher(word.text());
        if (!flag.matches()) {
            return false;
        }
        boolean twoWords =
                flag.group(2) == null && !isSwitch && index + 1 < words.items().size();
        if (value.isEmpty()) {
            if (twoWords) {
                manifest.remove(pod.path(list), index + 1);
            }
            manifest.remove(pod.path(list), index);
        } else if (twoWords) {
            manifest.set(pod.path(list, String.valueOf(index + 1)), ManifestText.literal(value));
        } else {
            manifest.set(
                    pod.path(list, String.valueOf(index)), manifest.word(flag.group(1) + "=" + value, words, word));
        }
        return true;
    }

    /** Only the proof that follows every edit tells whether the flag that was found is etcd's. */
    private boolean shellLine(String list, int index) throws Yaml.Malformed {
        Pod pod = manifest.pod();
        Yaml line = pod.container().at(list).items().get(index);
        Pattern flag = Pattern.compile("(?<=\\s)--?" + Pattern.quote(key)
                + (isSwitch ? "(?:=" + SHELL_WORD + ")?(?![\\w-])" : "(?:=|\\s+)" + SHELL_WORD));
        if (!flag.matcher(line.text()).find()) {
            return false;
        }
        String word =
                value.matches("[\\w/:,.=@%-]*") ? value : Script.quote(value).replace("$", "$$");
        String replacement = Matcher.quoteReplacement(value.isEmpty() ? "" : "--" + key + "=" + word);
        String wanted = flag.matcher(line.text()).replaceAll(replacement);
        List<String> path = pod.path(list, String.valueOf(index));
        // The line keeps its layout, unless YAML's own quoting is in the way.
        String kept = flag.matcher(manifest.source(line).stripTrailing()).replaceAll(replacement);
        manifest.set(path, reads(kept, path, list, index).equals(wanted) ? kept : Yaml.quote(wanted));
        return true;
    }

    private String reads(String source, List<String> path, String list, int index) {
        try {
            Pod edited = Pod.parse(
                    YamlEdit.set(manifest.text(), path, source), manifest.pod().index());
            List<Yaml> words = edited.container().at(list).items();
            return index < words.size() ? words.get(index).text() : "";
        } catch (Yaml.Malformed e) {
            return "";
        }
    }

    /** etcd takes an empty variable for none. */
    private boolean variable() throws Yaml.Malformed {
        Pod pod = manifest.pod();
        List<Yaml> entries = pod.container().at("env").items();
        boolean found = false;
        for (int i = 0; i < entries.size(); i++) {
            if (entries.get(i).at("name").text().equals(Settings.variable(key))) {
                found = true;
                if (entries.get(i).fields().containsKey("valueFrom")) {
                    manifest.replaceField(
                            pod.path("env", String.valueOf(i), "valueFrom"), "value", ManifestText.literal(value));
                } else {
                    manifest.set(pod.path("env", String.valueOf(i), "value"), ManifestText.literal(value));
                }
            }
        }
        return found;
    }
}
