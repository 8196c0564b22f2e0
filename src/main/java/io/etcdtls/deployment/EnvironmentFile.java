package io.etcdtls.deployment;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Files of NAME=VALUE lines, as systemd reads them. */
public final class EnvironmentFile {
    public record Assignment(String name, SourceText value) {}

    public static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

    private final String text;
    private int position;
    private int line = 1;

    private EnvironmentFile(String text) {
        this.text = text;
    }

    /** systemd strips quotes, and keeps a trailing comment as part of the value. */
    public static List<Assignment> systemd(String path, String text, Consumer<ConfigProblem> problems) {
        EnvironmentFile file = new EnvironmentFile(text);
        List<Assignment> assignments = new ArrayList<>();
        while (file.position < text.length()) {
            String where = path + ":" + file.line;
            String name = file.until("=\n\r").strip();
            if (name.startsWith("#") || name.startsWith(";")) {
                file.until("\n\r");
            } else if (file.position < text.length() && text.charAt(file.position) == '=') {
                file.position++;
                SourceText value = new SourceText(file.value(where, problems), where);
                if (NAME.matcher(name).matches()) {
                    assignments.add(new Assignment(name, value));
                } else if (name.contains("ETCD_")) {
                    problems.accept(ConfigProblem.ignored(
                            where,
                            "systemd drops this line, because \"" + name + "\" is not a variable name.",
                            "Remove what stands before ETCD_, such as \"export\" or a byte order mark."));
                }
            }
            file.next();
        }
        return assignments;
    }

    /**
     * Docker and Podman take everything after the equals sign as it stands, quotes included.
     *
     * @param outside the variables of the engine's client, where a name alone gets its value
     */
    public static List<Assignment> docker(String path, String text, Map<String, SourceText> outside) {
        List<String> lines = text.replaceFirst("^\uFEFF", "").lines().toList();
        List<Assignment> assignments = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            String[] parts = lines.get(i).stripLeading().split("=", 2);
            SourceText value =
                    parts.length == 2 ? new SourceText(parts[1], path + ":" + (i + 1)) : outside.get(parts[0]);
            if (value != null && NAME.matcher(parts[0]).matches()) {
                assignments.add(new Assignment(parts[0], value));
            }
        }
        return assignments;
    }

    /** A line that systemd and a shell both read back as this value. */
    public static String line(String name, String value) {
        return name + "="
                + (value.matches("[\\w@%+=:,./-]*") ? value : "\"" + value.replaceAll("[\"\\\\$`]", "\\\\$0") + "\"");
    }

    private String value(String where, Consumer<ConfigProblem> problems) {
        StringBuilder value = new StringBuilder();
        int significant = 0;
        boolean bare = false;
        while (position < text.length() && "\n\r".indexOf(text.charAt(position)) < 0) {
            char c = next();
            if (!bare && (c == '"' || c == '\'')) {
                if (!quoted(c, value)) {
                    problems.accept(ConfigProblem.malformed(
                            where,
                            "A quote opens here and is never closed, so the rest of the file becomes this value.",
                            "Close the quote."));
                }
                significant = value.length();
            } else if (c == '\\') {
                char escaped = next();
                value.append("\n\r\0".indexOf(escaped) < 0 ? String.valueOf(escaped) : "");
                significant = value.length();
                bare = true;
            } else if (c != ' ' && c != '\t') {
                significant = value.append(c).length();
                bare = true;
            } else if (bare) {
                value.append(c);
            }
        }
        return value.substring(0, significant);
    }

    private boolean quoted(char quote, StringBuilder value) {
        while (position < text.length()) {
            char c = next();
            if (c == quote) {
                return true;
            }
            if (c == '\\' && quote == '"') {
                char escaped = next();
                value.append(
                        escaped == '\n'
                                ? ""
                                : "\"\\`$".indexOf(escaped) >= 0 ? String.valueOf(escaped) : "\\" + escaped);
            } else {
                value.append(c);
            }
        }
        return false;
    }

    private String until(String stops) {
        int start = position;
        while (position < text.length() && stops.indexOf(text.charAt(position)) < 0) {
            position++;
        }
        return text.substring(start, position);
    }

    private char next() {
        char c = position < text.length() ? text.charAt(position++) : 0;
        line += c == '\n' ? 1 : 0;
        return c;
    }
}
