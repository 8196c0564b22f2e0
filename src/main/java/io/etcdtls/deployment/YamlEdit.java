package io.etcdtls.deployment;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sets one value in YAML text and leaves every other byte, so comments and order stay. */
public final class YamlEdit {
    private YamlEdit() {}

    /** The path is a key, or a section and a key. The value is YAML already. */
    public static String set(String text, List<String> path, String value) throws Yaml.Malformed {
        String newline = text.contains("\r\n") ? "\r\n" : "\n";
        Yaml root = Yaml.parse(text);
        Yaml first = root.fields().get(path.get(0));
        String last = path.get(path.size() - 1);
        if (first == null) {
            String section = isFlow(text, root) ? "{}" : "";
            return path.size() == 1
                    ? add(text, root, last, value, newline)
                    : set(add(text, root, path.get(0), section, newline), path, value);
        }
        if (path.size() == 1) {
            return replace(text, first, value);
        }
        if (first.kind() != Yaml.Kind.MAPPING) {
            String emptied = text.substring(0, offset(text, first.start())) + text.substring(offset(text, first.end()));
            return insertLine(emptied, offset(text, first.start()), "  " + last + ": " + value, newline);
        }
        Yaml present = first.fields().get(last);
        return present == null ? add(text, first, last, value, newline) : replace(text, present, value);
    }

    private static String replace(String text, Yaml node, String value) {
        int start = offset(text, node.start());
        // A folded scalar ends after its last line break, which has to stay.
        int end = start
                + text.substring(start, offset(text, node.end()))
                        .stripTrailing()
                        .length();
        return text.substring(0, start) + (start == end ? " " : "") + value + text.substring(end);
    }

    private static String add(String text, Yaml mapping, String key, String value, String newline) {
        int start = offset(text, mapping.start());
        if (isFlow(text, mapping)) {
            return text.substring(0, start + 1) + Yaml.quote(key) + ": " + value
                    + (mapping.fields().isEmpty() ? "" : ", ") + text.substring(start + 1);
        }
        int indent = text.substring(text.lastIndexOf('\n', start) + 1, start)
                .replace("\uFEFF", "")
                .length();
        int end = text.substring(0, offset(text, mapping.end())).stripTrailing().length();
        // The last value may be a flow list or mapping whose closing bracket stands on a later line.
        Matcher closing = Pattern.compile("[\\s,\\]}]*[\\]}]").matcher(text).region(end, text.length());
        return insertLine(
                text,
                closing.lookingAt() ? closing.end() : end,
                (" ".repeat(indent) + key + ": " + value).stripTrailing(),
                newline);
    }

    private static String insertLine(String text, int after, String line, String newline) {
        int end = text.indexOf('\n', after);
        return end < 0
                ? text + newline + line + newline
                : text.substring(0, end + 1) + line + newline + text.substring(end + 1);
    }

    private static boolean isFlow(String text, Yaml mapping) {
        return text.startsWith("{", offset(text, mapping.start()));
    }

    private static int offset(String text, int codePoints) {
        return text.offsetByCodePoints(0, codePoints);
    }
}
