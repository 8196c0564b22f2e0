package io.etcdtls.planfile;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.deployment.YamlEdit;
import io.etcdtls.survey.MemberLocation;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes a plan file say what a plan says. It changes only the keys that differ, so comments and order stay. */
public final class PlanEditor {
    private static final List<String> MEMBERS = List.of("members");

    private PlanEditor() {}

    /** Returns whether the file changed. */
    public static boolean save(Plan wanted) {
        Optional<String> text = edited(wanted);
        text.ifPresent(changed -> LocalFiles.write(wanted.file(), changed, false));
        return text.isPresent();
    }

    /** Writes nothing, so that a command can refuse before it has changed anything else. */
    public static void requireEditable(Plan wanted) {
        edited(wanted).ifPresent(changed -> LocalFiles.requireWritable(wanted.file()));
    }

    /** Empty if the file says so already. */
    private static Optional<String> edited(Plan wanted) {
        try {
            Blob content = LocalFiles.read(wanted.file());
            String before = LocalFiles.text(content);
            Plan saved = PlanReader.parse(wanted.file(), before);
            Map<List<String>, String> present = keys(saved);
            Map<List<String>, String> keys = keys(wanted);
            String text = withMembers(before, saved.members(), wanted.members());
            for (List<String> path : present.keySet()) {
                if (!keys.containsKey(path)) {
                    text = YamlEdit.removeField(text, path);
                }
            }
            text = withKeys(text, present, keys);
            // A key that was left out may have had a default that depends on the others.
            text = withKeys(text, keys(PlanReader.parse(wanted.file(), text)), keys);
            if (!keys(PlanReader.parse(wanted.file(), text)).equals(keys)) {
                throw new IOException("its layout would change the meaning of other keys");
            }
            return text.equals(before)
                    ? Optional.empty()
                    : Optional.of((content.text().startsWith("\uFEFF") ? "\uFEFF" : "") + text);
        } catch (IOException | Yaml.Malformed e) {
            throw Failure.invalid(
                    wanted.file().toString(),
                    "The plan cannot be edited: " + Failure.reason(e) + ".",
                    "Write it with one key on each line and no aliases, and run the command again.");
        }
    }

    private static String withKeys(String original, Map<List<String>, String> present, Map<List<String>, String> wanted)
            throws Yaml.Malformed {
        String text = original;
        for (Map.Entry<List<String>, String> key : wanted.entrySet()) {
            if (!key.getValue().equals(present.get(key.getKey()))) {
                text = YamlEdit.set(text, key.getKey(), key.getValue());
            }
        }
        return text;
    }

    /** Each value as YAML, by its path. The writer leaves defaults out, so two plans that mean the same are equal here. */
    private static Map<List<String>, String> keys(Plan plan) throws Yaml.Malformed {
        Map<List<String>, String> keys = new LinkedHashMap<>();
        Yaml.parse(PlanWriter.write(plan, Map.of())).fields().forEach((key, value) -> {
            if (value.kind() == Yaml.Kind.SCALAR) {
                keys.put(List.of(key), text(value));
            }
            value.fields().forEach((inner, scalar) -> keys.put(List.of(key, inner), text(scalar)));
        });
        return keys;
    }

    private static String text(Yaml scalar) {
        return scalar.quoted() ? Yaml.quote(scalar.text()) : scalar.text();
    }

    /** A member that is listed on that host already keeps its entry, with whatever the operator has added to it. */
    private static String withMembers(String original, List<MemberLocation> listed, List<MemberLocation> wanted)
            throws Yaml.Malformed {
        String text = original;
        for (MemberLocation member : wanted) {
            if (listed.stream().noneMatch(old -> same(old, member))) {
                text = YamlEdit.append(text, MEMBERS, entry(member));
            }
        }
        for (int index = listed.size() - 1; index >= 0; index--) {
            MemberLocation old = listed.get(index);
            if (wanted.stream().noneMatch(member -> same(old, member))) {
                text = YamlEdit.remove(text, MEMBERS, index);
            }
        }
        return text;
    }

    private static boolean same(MemberLocation one, MemberLocation other) {
        return one.name().equals(other.name()) && one.host().equals(other.host());
    }

    private static String entry(MemberLocation member) {
        return Stream.concat(
                        Stream.of(Map.entry("name", member.name()), Map.entry("host", member.host())),
                        member.startedBy().planKeys().stream())
                .filter(key -> !key.getValue().isEmpty())
                .map(key -> key.getKey() + ": " + Yaml.quote(key.getValue()))
                .collect(Collectors.joining(", ", "{", "}"));
    }
}
