package io.etcdtls.deployment;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Changes one value in YAML text and leaves every other byte, so comments and order stay. Values are YAML already. */
public final class YamlEdit {
    private YamlEdit() {}

    /** Sets the value at a path of keys and list indexes, and adds the keys that are missing. */
    public static String set(String text, List<String> path, String value) throws Yaml.Malformed {
        Yaml node = Yaml.parse(text);
        for (int depth = 0; depth < path.size(); depth++) {
            String key = path.get(depth);
            Optional<Yaml> child = child(node, key);
            if (child.isEmpty() && depth == path.size() - 1) {
                return add(text, node, depth == 0, key, value);
            } else if (child.isEmpty()) {
                return set(add(text, node, depth == 0, key, isFlow(text, node) ? "{}" : ""), path, value);
            }
            node = child.get();
        }
        return replace(text, node, value);
    }

    /** Adds an item to the list at a path, or starts that list. The item has to fit on a line, in flow style. */
    public static String append(String text, List<String> path, String item) throws Yaml.Malformed {
        Optional<Yaml> list = find(text, path).filter(node -> !node.items().isEmpty());
        if (list.isEmpty()) {
            return set(text, path, "[" + item + "]");
        }
        requireOwn(text, list.get());
        Yaml last = list.get().items().get(list.get().items().size() - 1);
        int end = end(text, last);
        if (isFlow(text, list.get())) {
            return text.substring(0, end) + ", " + item + text.substring(end);
        }
        int dash = text.lastIndexOf('-', last.start() - 1);
        return insertLine(text, end, " ".repeat(column(text, dash)) + "- " + item);
    }

    /** Removes the item at an index of a list that has others. */
    public static String remove(String text, List<String> path, int index) throws Yaml.Malformed {
        Yaml list = find(text, path).orElseThrow(() -> new Yaml.Malformed(1, "a list is missing"));
        requireOwn(text, list);
        Yaml item = list.items().get(index);
        int start = item.start();
        if (isFlow(text, list)) {
            return index + 1 < list.items().size()
                    ? text.substring(0, start)
                            + text.substring(list.items().get(index + 1).start())
                    : text.substring(
                                    0,
                                    index == 0 ? start : end(text, list.items().get(index - 1)))
                            + text.substring(end(text, item));
        }
        int next = text.indexOf('\n', end(text, item));
        return text.substring(0, text.lastIndexOf('\n', text.lastIndexOf('-', start - 1)) + 1)
                + (next < 0 ? "" : text.substring(next + 1));
    }

    /** Removes the field at a path, if there is one. Where it shares its line, or has a comment, only its value goes. */
    public static String removeField(String text, List<String> path) throws Yaml.Malformed {
        Optional<Yaml> field = find(text, path);
        if (field.isEmpty()) {
            return text;
        }
        int start = field.get().start();
        int from = text.lastIndexOf('\n', start - 1) + 1;
        Matcher rest = Pattern.compile("[ \\t]*(\\R|\\z)").matcher(text).region(end(text, field.get()), text.length());
        return text.substring(from, start).matches(" *[\\w-]+: *") && rest.lookingAt()
                ? text.substring(0, from) + text.substring(rest.end())
                : replace(text, field.get(), "\"\"");
    }

    /** Puts another key and value in the place of the field at a path. */
    public static String replaceField(String text, List<String> path, String key, String value) throws Yaml.Malformed {
        Yaml old = find(text, path).orElseThrow(() -> new Yaml.Malformed(1, "a key is missing"));
        MatchResult name = Pattern.compile("([\"']?)" + Pattern.quote(path.get(path.size() - 1)) + "\\1\\s*:")
                .matcher(text)
                .region(0, old.start())
                .results()
                .filter(found ->
                        (text.substring(0, found.start()) + ".").lines().count() == old.line())
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new Yaml.Malformed(old.line(), "the key to change is not written plainly"));
        return text.substring(0, name.start()) + name.group(1) + key + name.group(1) + ": " + value
                + text.substring(end(text, old));
    }

    private static Optional<Yaml> find(String text, List<String> path) throws Yaml.Malformed {
        Optional<Yaml> node = Optional.of(Yaml.parse(text));
        for (String key : path) {
            node = node.flatMap(parent -> child(parent, key));
        }
        return node;
    }

    private static Optional<Yaml> child(Yaml node, String key) {
        return node.kind() == Yaml.Kind.LIST && key.matches("\\d{1,6}")
                ? node.items().stream().skip(Integer.parseInt(key)).findFirst()
                : Optional.ofNullable(node.fields().get(key));
    }

    /** What an alias stands for is written elsewhere, and others use it too. */
    private static void requireOwn(String text, Yaml node) throws Yaml.Malformed {
        if (text.startsWith("*", node.start())) {
            throw new Yaml.Malformed(node.line(), "the value to change is an alias");
        }
    }

    private static String replace(String text, Yaml node, String value) {
        int start = node.start();
        int end = end(text, node);
        // The dashes of a list may stand as far left as its key, and no other value may.
        String gap = start == end ? " " : node.kind() == Yaml.Kind.LIST && text.startsWith("-", start) ? "  " : "";
        return text.substring(0, start) + gap + value + text.substring(end);
    }

    private static String add(String text, Yaml mapping, boolean root, String key, String value) throws Yaml.Malformed {
        requireOwn(text, mapping);
        int start = mapping.start();
        if (isFlow(text, mapping)) {
            return text.substring(0, start + 1) + Yaml.quote(key) + ": " + value
                    + (mapping.fields().isEmpty() ? "" : ", ") + text.substring(start + 1);
        }
        String line = (key + ": " + value).stripTrailing();
        if (mapping.kind() != Yaml.Kind.MAPPING && !root) {
            String holder =
                    text.substring(text.lastIndexOf('\n', start - 1) + 1, start).replace("\uFEFF", "");
            int indent = holder.length() - holder.replaceFirst("^[ -]*", "").length();
            return insertLine(
                    text.substring(0, start) + text.substring(mapping.end()), start, " ".repeat(indent + 2) + line);
        }
        return insertLine(text, end(text, mapping), " ".repeat(column(text, start)) + line);
    }

    /** A node's own end may lie before a closing bracket, or after the last line break of a folded scalar. */
    private static int end(String text, Yaml node) {
        int start = node.start();
        Optional<Yaml> last = Stream.concat(node.items().stream(), node.fields().values().stream())
                .filter(inner -> inner.start() >= node.start() && inner.end() <= node.end())
                .max(Comparator.comparingInt(Yaml::start));
        if (last.isEmpty()) {
            return start + node.source(text).stripTrailing().length();
        }
        int end = end(text, last.get());
        Matcher closing =
                Pattern.compile("(?:[\\s,]|#.*+)*+[\\]}]").matcher(text).region(end, text.length());
        return isFlow(text, node) && closing.lookingAt() ? closing.end() : end;
    }

    private static int column(String text, int place) {
        return text.substring(text.lastIndexOf('\n', place) + 1, place)
                .replace("\uFEFF", "")
                .length();
    }

    private static String insertLine(String text, int after, String line) {
        String newline = text.contains("\r\n") ? "\r\n" : "\n";
        int end = text.indexOf('\n', after);
        return end < 0
                ? text + newline + line + newline
                : text.substring(0, end + 1) + line + newline + text.substring(end + 1);
    }

    private static boolean isFlow(String text, Yaml node) {
        int start = node.start();
        return node.kind() != Yaml.Kind.NULL && (text.startsWith("{", start) || text.startsWith("[", start));
    }
}
