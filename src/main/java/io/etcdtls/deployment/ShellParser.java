package io.etcdtls.deployment;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.HostFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one command of a script into words, with its quotes taken off and its variables put in. */
final class ShellParser {
    private static final String VARIABLE =
            "([A-Za-z_]\\w*|[0-9@*])|\\{(\\w+|[@*])(?:(:?[-=?+])((?:\\$\\{\\w++}|[^}]){0,500}+))?}";
    private static final Pattern PLAIN_VARIABLE = Pattern.compile("\\$(\\w++|\\{\\w++})");

    // Scripts find their own folder this way, to name their files from there.
    private static final String OWN_FOLDER =
            "\\(?dirname (-- )?\"?\\$(0|\\{0}|\\{BASH_SOURCE(\\[0])?})\"?[)`]|\\{0%/\\*}";

    private final CommandTracer tracer;
    private final ShellVariables variables;
    private int substitutionsOpen;

    ShellParser(CommandTracer tracer, ShellVariables variables) {
        this.tracer = tracer;
        this.variables = variables;
    }

    ShellCommand command(ShellCursor cursor) {
        return command(cursor, false);
    }

    private ShellCommand command(ShellCursor cursor, boolean nested) {
        String input = "";
        String joiner = "";
        List<SourceText> words = new ArrayList<>();
        while (cursor.more()) {
            if (cursor.skip("[ \\t]++|\\\\\\n|#[^\\n]*+")) {
                continue;
            }
            MatchResult array = nested ? null : cursor.read("(\\w++)(\\+?)=\\(");
            if (array != null) {
                List<SourceText> items = new ArrayList<>(
                        array.group(2).isEmpty()
                                ? List.of()
                                : variables.arrays.getOrDefault(array.group(1), List.of()));
                enclosed(cursor).forEach(items::addAll);
                Expansion.requireBounded(SourceText.join(items));
                variables.arrays.put(array.group(1), items);
            } else if (!nested && cursor.skip("<\\(")) {
                String where = cursor.where();
                words.add(new SourceText(tracer.pipe(printed(enclosed(cursor))), where));
            } else if (cursor.skip("0?<(?![<>&(])[ \\t]*+(?![<(])")) {
                input = SourceText.join(word(cursor));
            } else if (cursor.sees("&&|\\|")) {
                joiner = requireNonNull(cursor.read("&&|\\|\\|?")).group();
                break;
            } else if (cursor.skip("[0-9&]?[<>]++&?[ \\t]*+")) {
                word(cursor);
            } else if (cursor.skip("[;\\n&()]")) {
                break;
            } else {
                words.addAll(word(cursor));
            }
        }
        return new ShellCommand(words, input, joiner);
    }

    /** The commands up to the closing parenthesis. */
    private List<List<SourceText>> enclosed(ShellCursor cursor) {
        List<List<SourceText>> commands = new ArrayList<>();
        do {
            commands.add(command(cursor, true).words());
        } while (cursor.more() && cursor.previous() != ')');
        return commands;
    }

    /** The variables that these commands print, as for {@code --env-file <(env)}. */
    private Map<String, SourceText> printed(List<List<SourceText>> commands) {
        Map<String, SourceText> printed = new HashMap<>();
        for (List<SourceText> command : commands) {
            if (command.size() == 1 && command.get(0).text().matches("env|printenv")) {
                printed.putAll(variables.environment());
            } else if (command.size() == 2 && command.get(0).text().equals("echo")) {
                variables.assignIn(printed, command.get(1));
            }
        }
        return printed;
    }

    private List<SourceText> word(ShellCursor cursor) {
        String where = cursor.where();
        Matcher array = cursor.matcher("(\"?)\\$\\{(\\w++)\\[@]}\\1(?=[ \\t\\n;)]|\\z)");
        if (array.lookingAt() && variables.arrays.containsKey(array.group(2))) {
            cursor.moveTo(array.end());
            return variables.arrays.getOrDefault(array.group(2), List.of());
        }
        if (cursor.skip("\"?\\$(@|\\{@})\"?(?=[ \\t\\n;]|\\z)")) {
            return variables.arguments();
        }
        List<SourceText> fields = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean assignment = cursor.sees("[A-Za-z_]\\w*+\\+?=");
        boolean quotedOnce = false;
        char quote = 0;
        // To a shell a carriage return is no space, so it stays in the last word of its line.
        while (cursor.more() && (quote != 0 || " \t\n;&|()<>".indexOf(cursor.peek()) < 0)) {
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
                String value = c == '`' ? backquoted(cursor) : expansion(cursor, where);
                String[] parts = quote != 0 || assignment ? new String[] {value} : value.split("[ \\t\\n]+", -1);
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

    /** What follows a dollar sign. */
    private String expansion(ShellCursor cursor, String where) {
        MatchResult trimmed = cursor.read("\\{(\\w++)(##\\*/|%%\\.\\*)}");
        if (trimmed != null) {
            String whole = variables.value(trimmed.group(1));
            return trimmed.group(2).startsWith("#") ? HostFile.name(whole) : whole.split("\\.", 2)[0];
        }
        MatchResult variable = cursor.read(VARIABLE);
        if (variable != null) {
            return variable(variable, where);
        }
        if (cursor.skip(OWN_FOLDER)) {
            return ownFolder();
        }
        if (!cursor.sees("[({]")) {
            return "$";
        }
        boolean command = cursor.peek() == '(';
        Optional<String> inner = cursor.bracketed();
        if (inner.isEmpty()) {
            cursor.finish();
        }
        return inner.isPresent() && command ? output(inner.get()) : SourceText.UNKNOWN;
    }

    private String variable(MatchResult reference, String where) {
        String value = variables.value(reference.group(reference.group(1) != null ? 1 : 2));
        String operator = reference.group(3);
        if (operator == null || operator.endsWith("+") == value.isEmpty()) {
            return value;
        }
        String otherwise = reference.group(4).replaceAll("[\"']", "");
        String result = PLAIN_VARIABLE.matcher(otherwise).replaceAll("").matches("[^$`]*")
                ? Expansion.substitute(PLAIN_VARIABLE, otherwise, name -> variables.value(name.replaceAll("[{}]", "")))
                : SourceText.UNKNOWN;
        if (operator.endsWith("=")) {
            variables.values.put(reference.group(2), new SourceText(result, where));
        }
        return result;
    }

    private String backquoted(ShellCursor cursor) {
        return cursor.skip(OWN_FOLDER)
                ? ownFolder()
                : output(requireNonNull(cursor.read("([^`]*+)`?")).group(1));
    }

    private String ownFolder() {
        String script = variables.value("0");
        return script.contains("/") ? HostFile.parent(script) : ".";
    }

    /** What "$(...)" stands for. */
    private String output(String text) {
        if (substitutionsOpen > 2) {
            return SourceText.UNKNOWN;
        }
        substitutionsOpen++;
        ShellCursor cursor = new ShellCursor(text.strip(), line -> "");
        List<ShellCommand> pipeline = new ArrayList<>();
        do {
            pipeline.add(command(cursor, true));
        } while (cursor.more() && pipeline.get(pipeline.size() - 1).joiner().equals("|"));
        substitutionsOpen--;
        return cursor.more() ? SourceText.UNKNOWN : tracer.argumentsFiles().printed(pipeline);
    }
}
