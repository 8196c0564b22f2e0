package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.HostFile;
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
 * Reads a wrapper script far enough to see what it hands to etcd. Nothing is run: most conditions are taken as true, and
 * what a command would print is unknown. On a live host the result is checked against the real process.
 */
final class ShellScript {
    private static final Set<String> KEYWORDS = Set.of("if", "then", "else", "elif", "fi", "do", "done", "{", "}", "!");
    private static final Pattern ASSIGNMENT = Pattern.compile("([A-Za-z_]\\w*)=(.*)", Pattern.DOTALL);
    private static final Pattern VARIABLE =
            Pattern.compile("([A-Za-z_]\\w*|[0-9@*])|\\{(\\w+|[@*])(?:(:?[-=?+])((?:\\$\\{\\w++}|[^}]){0,500}+))?}");
    private static final Pattern PLAIN_VARIABLE = Pattern.compile("\\$(\\w++|\\{\\w++})");

    private final CommandTracer tracer;
    private final List<SourceText> parameters;
    private final Map<String, SourceText> variables;
    private final Set<String> exported;
    private final Map<String, List<SourceText>> arrays = new HashMap<>();
    private final ShellConditions conditions = new ShellConditions();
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
            List<SourceText> command = command(cursor, place, 0);
            Optional<StartCommand> etcd = conditions.admits(command) ? execute(command, depth) : Optional.empty();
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
            case "for" ->
                rest.stream()
                        .findFirst()
                        .ifPresent(name -> variables.put(
                                name.text(),
                                name.with((rest.size() == 1
                                                ? parameters.stream().skip(1)
                                                : rest.stream().skip(2))
                                        .map(SourceText::text)
                                        .collect(joining("\n")))));
            case "cd", "pushd" ->
                tracer.changeTo(
                        rest.isEmpty()
                                ? SourceText.UNKNOWN
                                : rest.get(rest.size() - 1).text());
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
                Map<String, SourceText> environment = environment();
                words.subList(0, words.size() - command.size()).forEach(word -> assign(word, environment, false));
                return tracer.follow(new StartCommand(command, environment), depth + 1);
            }
        }
        return Optional.empty();
    }

    private Map<String, SourceText> environment() {
        Map<String, SourceText> environment = new HashMap<>(variables);
        environment.keySet().retainAll(exported);
        return environment;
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
    private List<SourceText> command(Cursor cursor, Function<Integer, String> place, int nesting) {
        List<SourceText> words = new ArrayList<>();
        while (cursor.more()) {
            if (cursor.skip("[ \\t\\r]++|\\\\\\n|#[^\\n]*+")) {
                continue;
            }
            Matcher array = cursor.matcher("(\\w++)(\\+?)=\\(");
            if (nesting == 0 && cursor.skip("<\\(")) {
                String where = place.apply(cursor.line);
                words.add(new SourceText(tracer.pipe(printed(enclosed(cursor, place))), where));
            } else if (nesting == 0 && array.lookingAt()) {
                cursor.position = array.end();
                List<SourceText> items = new ArrayList<>(
                        array.group(2).isEmpty() ? List.of() : arrays.getOrDefault(array.group(1), List.of()));
                enclosed(cursor, place).forEach(items::addAll);
                Expansion.requireBounded(items.stream().map(SourceText::text).collect(joining(" ")));
                arrays.put(array.group(1), items);
            } else if (cursor.skip("[0-9&]?[<>]++&?[ \\t]*+")) {
                word(cursor, "");
            } else if (cursor.skip("[;\\n&|()]")) {
                break;
            } else {
                words.addAll(word(cursor, place.apply(cursor.line)));
            }
        }
        return words;
    }

    /** The commands up to the closing parenthesis. */
    private List<List<SourceText>> enclosed(Cursor cursor, Function<Integer, String> place) {
        List<List<SourceText>> commands = new ArrayList<>();
        do {
            commands.add(command(cursor, place, 1));
        } while (cursor.more() && cursor.text.charAt(cursor.position - 1) != ')');
        return commands;
    }

    /** The variables that these commands print, as for {@code --env-file <(env)}. */
    private Map<String, SourceText> printed(List<List<SourceText>> commands) {
        Map<String, SourceText> printed = new HashMap<>();
        for (List<SourceText> command : commands) {
            if (command.size() == 1 && command.get(0).text().matches("env|printenv")) {
                printed.putAll(environment());
            } else if (command.size() == 2 && command.get(0).text().equals("echo")) {
                assign(command.get(1), printed, false);
            }
        }
        return printed;
    }

    private List<SourceText> word(Cursor cursor, String where) {
        Matcher array = cursor.matcher("(\"?)\\$\\{(\\w++)\\[@]}\\1(?=[\\s;)]|$)");
        if (array.lookingAt() && arrays.containsKey(array.group(2))) {
            cursor.position = array.end();
            return arrays.getOrDefault(array.group(2), List.of());
        }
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
            String otherwise = variable.group(4).replaceAll("[\"']", "");
            return PLAIN_VARIABLE.matcher(otherwise).replaceAll("").matches("[^$`]*")
                    ? Expansion.substitute(
                            PLAIN_VARIABLE, otherwise, name -> name == null ? "" : value(name.replaceAll("[{}]", "")))
                    : SourceText.UNKNOWN;
        }
        // Scripts find their own folder this way, to name their files from there.
        if (cursor.skip("\\(?dirname (-- )?\"?\\$(0|\\{0}|\\{BASH_SOURCE(\\[0])?})\"?[)`]|\\{0%/\\*}")) {
            return value("0").contains("/") ? HostFile.parent(value("0")) : ".";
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
