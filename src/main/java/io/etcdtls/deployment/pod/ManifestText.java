package io.etcdtls.deployment.pod;

import io.etcdtls.deployment.Yaml;
import io.etcdtls.deployment.YamlEdit;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** A manifest's text while it is being edited. What is added is written as JSON if the file is, and otherwise as YAML. */
final class ManifestText {
    private static final Pattern PLAIN_FLAG = Pattern.compile("--?[\\w-]+=[\\w/:,.=@\\[\\]%-]*[\\w/\\]]");

    private final int container;
    private String text;

    ManifestText(String text, int container) {
        this.text = text;
        this.container = container;
    }

    String text() {
        return text;
    }

    /** The kubelet reads a file that begins with a brace as strict JSON. */
    boolean json() {
        return text.replace("\uFEFF", "").stripLeading().startsWith("{");
    }

    Pod pod() throws Yaml.Malformed {
        return Pod.parse(text, container);
    }

    void set(List<String> path, String value) throws Yaml.Malformed {
        text = YamlEdit.set(text, path, value);
    }

    void append(List<String> path, String item) throws Yaml.Malformed {
        text = YamlEdit.append(text, path, item);
    }

    void remove(List<String> path, int index) throws Yaml.Malformed {
        text = YamlEdit.remove(text, path, index);
    }

    void replaceField(List<String> path, String key, String value) throws Yaml.Malformed {
        text = YamlEdit.replaceField(text, path, key, value);
    }

    /** The node as the file spells it. */
    String source(Yaml node) {
        return node.source(text);
    }

    /** A word for this list, in quotes if its neighbour has them or if it needs them. */
    String word(String word, Yaml list, Yaml neighbour) {
        return PLAIN_FLAG.matcher(word).matches()
                        && source(list).startsWith("-")
                        && !source(neighbour).matches("(?s)[\"'].*")
                ? word
                : literal(word);
    }

    /** A value in which the kubelet expands nothing. */
    static String literal(String value) {
        return Yaml.quote(value.replace("$", "$$"));
    }

    /** A mapping on one line, from keys and values in turn. The values are YAML already. */
    String mapping(String... fields) {
        StringJoiner joined = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < fields.length; i += 2) {
            joined.add((json() ? Yaml.quote(fields[i]) : fields[i]) + ": " + fields[i + 1]);
        }
        return joined.toString();
    }
}
