package io.etcdtls.deployment;

import java.util.List;
import java.util.Map;

/**
 * A YAML node that remembers its place, for messages and for edits that keep the rest of the file.
 *
 * @param line the line of its key, or its own when it has none
 * @param start where the value begins in the text
 * @param quoted whether a scalar is text whatever it looks like
 * @param repeated keys that this mapping has more than once; the last one counts
 */
public record Yaml(
        Kind kind,
        String text,
        boolean quoted,
        Map<String, Yaml> fields,
        List<Yaml> items,
        int line,
        int start,
        int end,
        List<String> repeated) {
    public static final int MAX_DEPTH = 64;
    public static final Yaml NOTHING = new Yaml(Kind.NULL, "", false, Map.of(), List.of(), 0, 0, 0, List.of());

    public enum Kind {
        NULL,
        SCALAR,
        MAPPING,
        LIST
    }

    public static final class Malformed extends Exception {
        private static final long serialVersionUID = 1L;
        private final int line;

        public Malformed(int line, String message) {
            super(message);
            this.line = Math.max(1, line);
        }

        public int line() {
            return line;
        }
    }

    public static Yaml parse(String text) throws Malformed {
        return documents(text).stream().findFirst().orElse(NOTHING);
    }

    /** The documents that hold something. */
    public static List<Yaml> documents(String text) throws Malformed {
        return new YamlReader(text)
                .documents().stream()
                        .filter(document -> document.kind != Kind.NULL)
                        .toList();
    }

    /** An empty node when any key on the way is missing. */
    public Yaml at(String... keys) {
        Yaml node = this;
        for (String key : keys) {
            node = node.fields.getOrDefault(key, NOTHING);
        }
        return node;
    }

    /** The value as this text, which it was read from, spells it: with any quotes, tag or alias. */
    public String source(String document) {
        return document.substring(start, Math.max(start, end));
    }

    /** Double quotes with escapes, which is also valid in flow style and in JSON. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean unprintable = Character.isISOControl(c) || c == 0x2028 || c == 0x2029 || c >= 0xFFFE;
            quoted.append(unprintable ? String.format("\\u%04x", (int) c) : (c == '"' || c == '\\' ? "\\" : "") + c);
        }
        return quoted.append('"').toString();
    }
}
