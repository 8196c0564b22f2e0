package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a wrapper script far enough to see what it hands to etcd. Nothing is run: conditions are taken as true, and
 * what a command would print is unknown. On a live host the result is checked against the real process.
 */
final class ShellScript {
    private static final Set<String> KEYWORDS = Set.of("if", "then", "else", "elif", "fi", "do", "done", "{", "}", "!");
    private static final Pattern ASSIGNMENT = Pattern.compile("([A-Za-z_]\\w*)=(.*)", Pattern.DOTALL);
    private static final Pattern VARIABLE =
            Pattern.compile("([A-Za-z_]\\w*|[0-9@*])|\\{(\\w+|[@*])(?:(:?[-=?+])([^}]*))?}");

    private final CommandTracer tracer;
    private final List<SourceText> parameters;
    private final Map<String, SourceText> variables;
    private final Set<String> exported;
    private boolean exportAll;

    ShellScript(CommandTracer tracer, List<SourceText> parameters, Map<String, SourceText> environment) {
        this.tracer = tracer;
        this.parameters = parameters;
        this.variables = new HashMap<>(environment);
        this.exported = new HashSet<>(environment.keySet());
    }

    /** @param place gives the "file:line" of a line of this text */
    Optional<StartCommand> run(String text, Function<Integer, String> place, int depth) {
        Cursor cursor = new Cursor(text);
        while (cursor.more()) {
            Optional<StartCommand> etcd = execute(command(cursor, place), depth);
            if (etcd.isPresent()) {
                return etcd;
            }
        }
        return Optional.empty();
    }

    private Optional<StartCommand> execute(List<SourceText> all, int depth) {
        List<SourceText> words =
                all.stream().dropWhile(word -> KEYWORDS.contains(word.text())).toList();
        List<SourceText> command = words.stream()
                .dropWhile(word -> ASSIGNMENT.matcher(word.text()).matches())
                .toList();
        List<SourceText> rest = command.stream().skip(1).toList();
        switch (command.isEmpty() ? "" : command.get(0).text()) {
            case "" -> words.forEach(word -> assign(word, variables, exportAll));
            case "export" ->
                rest.forEach(word -> {
                    exported.add(word.text());
                    assign(word, variables, true);
                });
            case "local", "readonly", "declare" -> rest.forEach(word -> assign(word, variables, exportAll));
            case "unset" -> rest.forEach(word -> variables.remove(word.text()));
            case "set" ->
                rest.stream()
                        .map(SourceText::text)
                        .filter(option -> option.matches("[-+][a-z]*a[a-z]*|allexport"))
                        .forEach(option -> exportAll = !option.startsWith("+"));
            case ".", "source" -> {
                return rest.stream()
                        .findFirst()
                        .flatMap(file -> tracer.read(file.text(), depth)
                                .flatMap(script -> run(script, line -> file.text() + ":" + line, depth + 1)));
            }
            default -> {
                Map<String, SourceText> environment = new HashMap<>(variables);
                environment.keySet().retainAll(exported);
                words.subList(0, words.size() - command.size()).forEach(word -> assign(word, environment, false));
                return tracer.follow(new StartCommand(command, environment), depth + 1);
            }
        }
        return Optional.empty();
    }

    private void assign(SourceText word, Map<String, SourceText> into, boolean export) {
        Matcher assignment = ASSIGNMENT.matcher(word.text());
        if (assignment.matches()) {
            into.put(assignment.group(1), word.with(assignment.group(2)));
            if (export) {
                exported.add(assignment.group(1));
            }
        }
    }

    /** The words of the next simple command, expanded, without redirections. */
    private List<SourceText> command(Cursor cursor, Function<Integer, String> place) {
        List<SourceText> words = new ArrayList<>();
        while (cursor.more()) {
            if (cursor.skip("[ \\t\\r]++|\\\\\\n|#[^\\n]*+")) {
                continue;
            }
            if (cursor.skip("[0-9&]?[<>]++&?[ \\t]*+")) {
                word(cursor, "");
            } else if (cursor.skip("[;\\n&|()]")) {
                break;
            } else {
                words.addAll(word(cursor, place.apply(cursor.line)));
            }
        }
        return words;
    }

    private List<SourceText> word(Cursor cursor, String where) {
        if (cursor.skip("\"?\\$(@|\\{@})\"?(?=\\s|;|$)")) {
            return parameters.stream().skip(1).toList();
        }
        List<SourceText> fields = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean assignment = cursor.sees("[A-Za-z_]\\w*+=");
        boolean quotedOnce = false;
        char quote = 0;
        while (cursor.more() && (quote != 0 || " \t\r\n;&|()<>".indexOf(cursor.peek()) < 0)) {
            char c = cursor.next();
            if (quote != 0 && c == quote) {
                quote = 0;
            } else if (quote == 0 && (c == '"' || c == '\'')) {
                quote = c;
                quotedOnce = true;
            } else if (quote != '\'' && c == '\\' && cursor.more()) {
                char escaped = cursor.next();
                word.append(
                        escaped == '\n'
                                ? ""
                                : quote == 0 || "\"\\$`".indexOf(escaped) >= 0
                                        ? String.valueOf(escaped)
                                        : "\\" + escaped);
            } else if (quote != '\'' && (c == '$' || c == '`')) {
                String value = expansion(cursor, c);
                String[] parts = quote != 0 || assignment ? new String[] {value} : value.split("\\s+", -1);
                for (int i = 0; i < parts.length; i++) {
                    if (i > 0 && !word.isEmpty()) {
                        fields.add(new SourceText(word.toString(), where));
                        word.setLength(0);
                    }
                    Expansion.requireBounded(word.append(parts[i]));
                }
            } else {
                word.append(c);
            }
        }
        if (quotedOnce || !word.isEmpty()) {
            fields.add(new SourceText(word.toString(), where));
        }
        return fields;
    }

    private String expansion(Cursor cursor, char opener) {
        Matcher variable = VARIABLE.matcher(cursor.text).region(cursor.position, cursor.text.length());
        if (opener == '$' && variable.lookingAt()) {
            cursor.position = variable.end();
            String value = value(variable.group(1) != null ? variable.group(1) : variable.group(2));
            String operator = variable.group(3);
            if (operator == null || operator.endsWith("+") == value.isEmpty()) {
                return value;
            }
            return variable.group(4).matches("[^$`]*") ? variable.group(4).replaceAll("[\"']", "") : SourceText.UNKNOWN;
        }
        if (opener == '`') {
            cursor.skip("[^`]*+`?");
            return SourceText.UNKNOWN;
        }
        if (!cursor.sees("[({]")) {
            return "$";
        }
        int open = 0;
        do {
            char c = cursor.next();
            open += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
        } while (open > 0 && cursor.more());
        return SourceText.UNKNOWN;
    }

    private String value(String name) {
        if (name.matches("[@*]")) {
            return parameters.stream().skip(1).map(SourceText::text).collect(joining(" "));
        }
        SourceText value = name.matches("\\d")
                ? parameters.stream().skip(Integer.parseInt(name)).findFirst().orElse(null)
                : variables.get(name);
        return value == null ? "" : value.text();
    }

    private static final class Cursor {
        private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();
        private final String text;
        private int position;
        private int line = 1;

        Cursor(String text) {
            this.text = text;
        }

        boolean more() {
            return position < text.length();
        }

        char peek() {
            return text.charAt(position);
        }

        char next() {
            line += peek() == '\n' ? 1 : 0;
            return text.charAt(position++);
        }

        boolean sees(String pattern) {
            return matcher(pattern).lookingAt();
        }

        boolean skip(String pattern) {
            Matcher match = matcher(pattern);
            boolean found = match.lookingAt();
            while (found && position < match.end()) {
                next();
            }
            return found;
        }

        private Matcher matcher(String pattern) {
            return PATTERNS.computeIfAbsent(pattern, Pattern::compile)
                    .matcher(text)
                    .region(position, text.length());
        }
    }
}
