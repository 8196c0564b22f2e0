package io.etcdtls.deployment;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.etcdtls.cluster.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * A YAML node that remembers its place, for messages and for edits that keep the rest of the file.
 *
 * @param line the line of its key, or its own when it has none
 * @param start where the value begins in the text, in code points
 * @param repeated keys that this mapping has more than once; the last one counts
 */
public record Yaml(
        Kind kind,
        String text,
        Map<String, Yaml> fields,
        List<Yaml> items,
        int line,
        int start,
        int end,
        List<String> repeated) {
    public static final int MAX_DEPTH = 64;
    private static final Yaml NOTHING = new Yaml(Kind.NULL, "", Map.of(), List.of(), 0, 0, 0, List.of());
    private static final YAMLFactory FACTORY = new YAMLFactory();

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
        try (YAMLParser parser = FACTORY.createParser(text)) {
            List<Yaml> documents = new ArrayList<>();
            while (parser.nextToken() != null) {
                documents.add(read(parser, parser.currentTokenLocation().getLineNr(), 0, new HashMap<>()));
            }
            return documents.stream()
                    .filter(document -> document.kind != Kind.NULL)
                    .toList();
        } catch (IOException | RuntimeException e) {
            // The parser's own message quotes the file, which may hold a secret.
            if (e.getCause() instanceof MarkedYAMLException marked && marked.getProblemMark() != null) {
                throw new Malformed(marked.getProblemMark().getLine() + 1, String.valueOf(marked.getProblem()));
            }
            int line = e instanceof JsonProcessingException known && known.getLocation() != null
                    ? known.getLocation().getLineNr()
                    : 1;
            throw new Malformed(line, Failure.reason(e).lines().findFirst().orElse("unreadable"));
        }
    }

    private static Yaml read(YAMLParser parser, int line, int depth, Map<String, Yaml> anchors)
            throws IOException, Malformed {
        if (depth > MAX_DEPTH) {
            throw new Malformed(line, "it nests deeper than the limit of " + MAX_DEPTH + " levels");
        }
        JsonToken token = parser.currentToken();
        int start = (int) parser.currentTokenLocation().getCharOffset();
        int end = (int) parser.currentLocation().getCharOffset();
        String anchor = parser.getObjectId();
        Map<String, Yaml> fields = new LinkedHashMap<>();
        List<Yaml> items = new ArrayList<>();
        List<String> repeated = new ArrayList<>();
        Yaml node;
        if (parser.isCurrentAlias()) {
            Yaml target = anchors.get(parser.getText());
            if (target == null) {
                throw new Malformed(line, "the alias *" + parser.getText() + " has no anchor");
            }
            return new Yaml(target.kind, target.text, target.fields, target.items, line, start, end, List.of());
        } else if (token == JsonToken.START_OBJECT) {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String key = parser.currentName();
                int keyLine = parser.currentTokenLocation().getLineNr();
                parser.nextToken();
                Yaml value = read(parser, keyLine, depth + 1, anchors);
                end = value.end;
                if (key.equals("<<")) {
                    value.fields.forEach(fields::putIfAbsent);
                } else if (fields.put(key, value) != null) {
                    repeated.add(key);
                }
            }
            node = new Yaml(
                    Kind.MAPPING,
                    "",
                    Collections.unmodifiableMap(fields),
                    List.of(),
                    line,
                    start,
                    end,
                    List.copyOf(repeated));
        } else if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(parser, parser.currentTokenLocation().getLineNr(), depth + 1, anchors));
                end = items.get(items.size() - 1).end;
            }
            node = new Yaml(Kind.LIST, "", Map.of(), List.copyOf(items), line, start, end, List.of());
        } else {
            boolean empty = token == JsonToken.VALUE_NULL || start == end;
            node = new Yaml(
                    empty ? Kind.NULL : Kind.SCALAR,
                    empty ? "" : parser.getText(),
                    Map.of(),
                    List.of(),
                    line,
                    start,
                    end,
                    List.of());
        }
        if (anchor != null) {
            anchors.put(anchor, node);
        }
        return node;
    }

    /** An empty node when any key on the way is missing. */
    public Yaml at(String... keys) {
        Yaml node = this;
        for (String key : keys) {
            node = node.fields.getOrDefault(key, NOTHING);
        }
        return node;
    }

    /** Double quotes with escapes, which is also valid in flow style and in JSON. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.chars()
                .forEach(c -> quoted.append(
                        c == '"' || c == '\\'
                                ? "\\" + (char) c
                                : Character.isISOControl(c) || c == 0x2028 || c == 0x2029 || c >= 0xFFFE
                                        ? String.format("\\u%04x", c)
                                        : String.valueOf((char) c)));
        return quoted.append('"').toString();
    }
}
