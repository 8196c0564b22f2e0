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
import java.util.stream.Stream;

/**
 * Reads a wrapper script far enough to see what it hands to etcd. Nothing is run: most conditions are taken as true, and
 * what a command would print is unknown, unless it only prints a file. On a live host the result is checked against the real process.
 */
final class ShellScript {
    private static final Set<String> KEYWORDS = Set.of("if", "then", "else", "elif", "fi", "do", "done", "{", "}", "!");
    private static final Pattern ASSIGNMENT = Pattern.compile("([A-Za-z_]\\w*)(\\+?)=(.*)", Pattern.DOTALL);
    private static final Pattern VARIABLE =
            Pattern.compile("([A-Za-z_]\\w*|[0-9@*])|\\{(\\w+|[@*])(?:(:?[-=?+])((?:\\$\\{\\w++}|[^}]){0,500}+))?}");
    private static final Pattern PLAIN_VARIABLE = Pattern.compile("\\$(\\w++|\\{\\w++})");

    private static final Pattern OPENRC = Pattern.compile("#!.*\\b(openrc-run|runscript)\\b");
    // The shell, or whatever starts it, sets these.
    private static final Set<String> SET_ELSEWHERE = Set.of("HOSTNAME", "HOME", "USER", "UID", "EUID", "PWD", "RANDOM");
    // Launchers knows what the distributions' own functions do.
    private static final Pattern INIT_LIBRARY =
            Pattern.compile(".*/(init\\.d/functions|init-functions|init-d-script|rc\\.status)");
    private static final int MAX_RUNS = 2000;

    private static final String OPENRC_BEFORE = """
            RC_SVCNAME=${0##*/}; SVCNAME=$RC_SVCNAME
            . "/etc/conf.d/${RC_SVCNAME%%.*}"; . "/etc/conf.d/$RC_SVCNAME"
            """;
    private static final String OPENRC_AFTER = """
            start_pre; start
            eval start-stop-daemon --start --exec $command ${directory:+--chdir} $directory ${command_user:+--user} $command_user \\
              $start_stop_daemon_args $supervise_daemon_args -- $command_args $command_args_background $command_args_foreground
            """;
    private static final String DEBIAN_AFTER = """
            program=${DAEMON##*/}; . "/etc/default/${NAME:-$program}"
            do_start_prepare; do_start_override; do_start_cmd_override
            start-stop-daemon --start --exec "$DAEMON" $START_ARGS -- $DAEMON_ARGS
            """;

    private record Body(String text, Function<Integer, String> place) {}

    private final CommandTracer tracer;
    private final Map<String, SourceText> variables;
    private final Set<String> exported;
    private final Map<String, List<SourceText>> arrays = new HashMap<>();
    private final Map<String, Body> functions = new HashMap<>();
    private final List<List<SourceText>> passedOver = new ArrayList<>();
    private List<SourceText> parameters;
    private int functionsOpen;
    private int substitutionsOpen;
    private int runs;
    private boolean exportAll;

    ShellScript(CommandTracer tracer, List<SourceText> parameters, Map<String, SourceText> environment) {
        this.tracer = tracer;
        this.parameters = parameters;
        this.variables = new HashMap<>(environment);
        this.exported = new HashSet<>(environment.keySet());
    }

    /**
     * Reads a whole script, with what OpenRC or Debian's init-d-script does around it.
     *
     * @param place gives the "file:line" of a line of this text
     */
    Optional<StartCommand> start(String text, Function<Integer, String> place, int depth) {
        boolean openRc = OPENRC.matcher(text).lookingAt();
        String after = openRc ? OPENRC_AFTER : text.contains("/init-d-script") ? DEBIAN_AFTER : "";
        // A test may have been misjudged, or a function called in a way that we do not follow.
        return run(openRc ? OPENRC_BEFORE : "", line -> place.apply(1), depth)
                .or(() -> run(text, place, depth))
                .or(() -> run(after, line -> place.apply(1), depth))
                .or(() -> List.copyOf(passedOver).stream()
                        .flatMap(command -> execute(command, depth).stream())
                        .findFirst());
    }

    private Optional<StartCommand> run(String text, Function<Integer, String> place, int depth) {
        if (depth > CommandTracer.MAX_DEPTH * 2 || ++runs > MAX_RUNS) {
            return Optional.empty();
        }
        Cursor cursor = new Cursor(text);
        ShellConditions conditions = new ShellConditions();
        List<ShellCommand> pipeline = new ArrayList<>();
        while (cursor.more()) {
            if (define(cursor, place)) {
                continue;
            }
            ShellCommand command = command(cursor, place, 0);
            if (conditions.admits(command)) {
                tracer.feed(
                        command.input().isEmpty()
                                ? List.copyOf(pipeline)
                                : List.of(new ShellCommand(List.of(), command.input(), "")));
                Optional<StartCommand> etcd = execute(command.words(), depth);
                if (etcd.isPresent()) {
                    return etcd;
                }
            } else {
                passedOver.add(command.words());
            }
            pipeline.add(command);
            if (!command.joiner().equals("|")) {
                pipeline.clear();
            }
        }
        return Optional.empty();
    }

    /** Sets a function aside until it is called, since the variables that it uses may be set after it. */
    private boolean define(Cursor cursor, Function<Integer, String> place) {
        Matcher head = cursor.matcher(
                "\\s*+(?:function\\s++([\\w:.-]++)\\s*+(?:\\(\\s*+\\))?|([\\w:.-]++)[ \\t]*+\\(\\s*+\\))\\s*+(?=\\{)");
        int end = head.lookingAt() ? cursor.closing(head.end()) : -1;
        if (end < 0) {
            return false;
        }
        String name = head.group(head.group(1) != null ? 1 : 2);
        cursor.take(head.end() + 1);
        int above = cursor.line - 1;
        functions.put(name, new Body(cursor.take(end), line -> place.apply(above + line)));
        cursor.next();
        passedOver.add(List.of(new SourceText(name, place.apply(cursor.line))));
        return true;
    }

    private Optional<StartCommand> call(Body function, List<SourceText> command, int depth) {
        List<SourceText> outer = parameters;
        parameters = Stream.concat(
                        Stream.of(command.get(0).with(value("0"))),
                        command.stream().skip(1))
                .toList();
        // While it runs, its name means the program that it may wrap.
        functions.remove(command.get(0).text());
        Optional<StartCommand> etcd = functionsOpen++ < CommandTracer.MAX_DEPTH
                ? run(function.text, function.place, depth)
                : Optional.empty();
        functionsOpen--;
        functions.put(command.get(0).text(), function);
        parameters = outer;
        return etcd;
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
            case "local", "readonly", "declare" -> {
                for (SourceText word : rest) {
                    // With -a, a quoted list is parsed once more, as an array.
                    if (rest.get(0).text().equals("-a") && word.text().matches("(?s)\\w+=\\(.*\\)")) {
                        command(new Cursor(word.text()), line -> word.where(), 0);
                    } else {
                        assign(word, variables, exportAll || rest.get(0).text().equals("-x"));
                    }
                }
            }
            case "read" -> rest.forEach(name -> variables.put(name.text(), name.with(SourceText.UNKNOWN)));
            case "mapfile", "readarray" -> {
                SourceText name = command.get(command.size() - 1);
                arrays.put(name.text(), tracer.input().lines().map(name::with).toList());
            }
            case "eval" -> {
                return run(
                        rest.stream().map(SourceText::text).collect(joining(" ")),
                        line -> command.get(0).where(),
                        depth + 1);
            }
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
                        .filter(file -> !INIT_LIBRARY.matcher(file.text()).matches())
                        .flatMap(file -> tracer.read(file.text(), depth)
                                .flatMap(script -> run(script, line -> file.text() + ":" + line, depth + 1)));
            }
            default -> {
                Body function = functions.get(command.get(0).text());
                if (function != null) {
                    words.subList(0, words.size() - command.size()).forEach(word -> assign(word, variables, true));
                    return call(function, command, depth);
                }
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
            String value = (assignment.group(2).isEmpty() ? "" : value(assignment.group(1))) + assignment.group(3);
            Expansion.requireBounded(value);
            into.put(assignment.group(1), word.with(value));
            if (export) {
                exported.add(assignment.group(1));
            }
        }
    }

    private ShellCommand command(Cursor cursor, Function<Integer, String> place, int nesting) {
        String input = "";
        String joiner = "";
        List<SourceText> words = new ArrayList<>();
        while (cursor.more()) {
            if (cursor.skip("[ \\t]++|\\\\\\n|#[^\\n]*+")) {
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
            } else if (cursor.skip("0?<(?![<>&(])[ \\t]*+(?![<(])")) {
                input = word(cursor, "").stream().map(SourceText::text).collect(joining(" "));
            } else if (cursor.sees("&&|\\|")) {
                joiner = cursor.take(cursor.position + (cursor.sees("&&|\\|\\|") ? 2 : 1));
                break;
            } else if (cursor.skip("[0-9&]?[<>]++&?[ \\t]*+")) {
                word(cursor, "");
            } else if (cursor.skip("[;\\n&()]")) {
                break;
            } else {
                words.addAll(word(cursor, place.apply(cursor.line)));
            }
        }
        return new ShellCommand(words, input, joiner);
    }

    /** The commands up to the closing parenthesis. */
    private List<List<SourceText>> enclosed(Cursor cursor, Function<Integer, String> place) {
        List<List<SourceText>> commands = new ArrayList<>();
        do {
            commands.add(command(cursor, place, 1).words());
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
        Matcher array = cursor.matcher("(\"?)\\$\\{(\\w++)\\[@]}\\1(?=[ \\t\\n;)]|\\z)");
        if (array.lookingAt() && arrays.containsKey(array.group(2))) {
            cursor.position = array.end();
            return arrays.getOrDefault(array.group(2), List.of());
        }
        if (cursor.skip("\"?\\$(@|\\{@})\"?(?=[ \\t\\n;]|\\z)")) {
            return parameters.stream().skip(1).toList();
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
                String value = expansion(cursor, c, where);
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

    private String expansion(Cursor cursor, char opener, String where) {
        Matcher trimmed = cursor.matcher("\\{(\\w++)(##\\*/|%%\\.\\*)}");
        if (opener == '$' && trimmed.lookingAt()) {
            cursor.take(trimmed.end());
            String whole = value(trimmed.group(1));
            return trimmed.group(2).startsWith("#") ? HostFile.name(whole) : whole.split("\\.", 2)[0];
        }
        Matcher variable = VARIABLE.matcher(cursor.text).region(cursor.position, cursor.text.length());
        if (opener == '$' && variable.lookingAt()) {
            cursor.position = variable.end();
            String value = value(variable.group(1) != null ? variable.group(1) : variable.group(2));
            String operator = variable.group(3);
            if (operator == null || operator.endsWith("+") == value.isEmpty()) {
                return value;
            }
            String otherwise = variable.group(4).replaceAll("[\"']", "");
            String result = PLAIN_VARIABLE.matcher(otherwise).replaceAll("").matches("[^$`]*")
                    ? Expansion.substitute(
                            PLAIN_VARIABLE, otherwise, name -> name == null ? "" : value(name.replaceAll("[{}]", "")))
                    : SourceText.UNKNOWN;
            if (operator.endsWith("=")) {
                variables.put(variable.group(2), new SourceText(result, where));
            }
            return result;
        }
        // Scripts find their own folder this way, to name their files from there.
        if (cursor.skip("\\(?dirname (-- )?\"?\\$(0|\\{0}|\\{BASH_SOURCE(\\[0])?})\"?[)`]|\\{0%/\\*}")) {
            return value("0").contains("/") ? HostFile.parent(value("0")) : ".";
        }
        if (opener == '`') {
            int from = cursor.position;
            cursor.skip("[^`]*+`?");
            return output(cursor.text.substring(from, Math.max(from, cursor.position - 1)));
        }
        if (!cursor.sees("[({]")) {
            return "$";
        }
        int end = cursor.closing(cursor.position);
        String inner = cursor.take(end < 0 ? cursor.text.length() : end + 1);
        return end >= 0 && inner.startsWith("(") ? output(inner.substring(1, inner.length() - 1)) : SourceText.UNKNOWN;
    }

    /** What "$(...)" stands for. */
    private String output(String text) {
        if (substitutionsOpen > 2) {
            return SourceText.UNKNOWN;
        }
        substitutionsOpen++;
        Cursor cursor = new Cursor(text.strip());
        List<ShellCommand> pipeline = new ArrayList<>();
        do {
            pipeline.add(command(cursor, line -> "", 1));
        } while (cursor.more() && pipeline.get(pipeline.size() - 1).joiner().equals("|"));
        substitutionsOpen--;
        return cursor.more() ? SourceText.UNKNOWN : tracer.argumentsFiles().printed(pipeline);
    }

    private String value(String name) {
        if (name.matches("[@*]")) {
            return parameters.stream().skip(1).map(SourceText::text).collect(joining(" "));
        }
        SourceText value = name.matches("\\d")
                ? parameters.stream().skip(Integer.parseInt(name)).findFirst().orElse(null)
                : variables.get(name);
        return value != null ? value.text() : SET_ELSEWHERE.contains(name) ? SourceText.UNKNOWN : "";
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

        /** Moves on to that position, and gives the text that it passed. */
        String take(int end) {
            int from = position;
            while (position < end) {
                next();
            }
            return text.substring(from, end);
        }

        /** Where the bracket at that position closes, or -1. */
        int closing(int from) {
            char opener = text.charAt(from);
            char closer = opener == '(' ? ')' : '}';
            int open = 0;
            for (int i = from; i < text.length(); i++) {
                open += text.charAt(i) == opener ? 1 : text.charAt(i) == closer ? -1 : 0;
                if (open == 0) {
                    return i;
                }
            }
            return -1;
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
