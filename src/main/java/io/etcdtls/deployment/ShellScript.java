package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a wrapper script far enough to see what it hands to etcd. Nothing is run: most conditions are taken as true, and
 * what a command would print is unknown, unless it only prints a file. On a live host the result is checked against the real process.
 */
final class ShellScript {
    private static final Set<String> KEYWORDS = Set.of("if", "then", "else", "elif", "fi", "do", "done", "{", "}", "!");

    private static final Pattern OPENRC = Pattern.compile("#!.*\\b(openrc-run|runscript)\\b");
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
    private final ShellVariables variables;
    private final ShellParser parser;
    private final Map<String, Body> functions = new HashMap<>();
    private final List<List<SourceText>> passedOver = new ArrayList<>();

    private int functionsOpen;

    private int runs;
    private boolean exportAll;

    ShellScript(CommandTracer tracer, List<SourceText> parameters, Map<String, SourceText> environment) {
        this.tracer = tracer;
        this.variables = new ShellVariables(parameters, environment);
        this.parser = new ShellParser(tracer, variables);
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
        ShellCursor cursor = new ShellCursor(text, place);
        ShellConditions conditions = new ShellConditions();
        List<ShellCommand> pipeline = new ArrayList<>();
        while (cursor.more()) {
            if (define(cursor)) {
                continue;
            }
            ShellCommand command = parser.command(cursor);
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
    private boolean define(ShellCursor cursor) {
        Matcher head = cursor.matcher(
                "\\s*+(?:function\\s++([\\w:.-]++)\\s*+(?:\\(\\s*+\\))?|([\\w:.-]++)[ \\t]*+\\(\\s*+\\))\\s*+(?=\\{)");
        if (!head.lookingAt() || cursor.closing(head.end()) < 0) {
            return false;
        }
        String name = head.group(head.group(1) != null ? 1 : 2);
        cursor.moveTo(head.end());
        Function<Integer, String> place = cursor.placesFromHere();
        functions.put(name, new Body(cursor.bracketed().orElseThrow(), place));
        passedOver.add(List.of(new SourceText(name, cursor.where())));
        return true;
    }

    private Optional<StartCommand> call(Body function, List<SourceText> command, int depth) {
        List<SourceText> outer = variables.parameters;
        variables.parameters = new ArrayList<>(command);
        variables.parameters.set(0, command.get(0).with(variables.value("0")));
        // While it runs, its name means the program that it may wrap.
        functions.remove(command.get(0).text());
        Optional<StartCommand> etcd = functionsOpen++ < CommandTracer.MAX_DEPTH
                ? run(function.text, function.place, depth)
                : Optional.empty();
        functionsOpen--;
        functions.put(command.get(0).text(), function);
        variables.parameters = outer;
        return etcd;
    }

    private Optional<StartCommand> execute(List<SourceText> all, int depth) {
        List<SourceText> words =
                all.stream().dropWhile(word -> KEYWORDS.contains(word.text())).toList();
        List<SourceText> assignments = words.stream()
                .takeWhile(
                        word -> ShellVariables.ASSIGNMENT.matcher(word.text()).matches())
                .toList();
        List<SourceText> command = words.subList(assignments.size(), words.size());
        List<SourceText> rest = command.stream().skip(1).toList();
        SourceText last = command.isEmpty() ? new SourceText("", "") : command.get(command.size() - 1);
        switch (command.isEmpty() ? "" : command.get(0).text()) {
            case "" -> words.forEach(word -> variables.assign(word, exportAll));
            case "export" ->
                rest.forEach(word -> {
                    variables.exported.add(word.text());
                    variables.assign(word, true);
                });
            case "local", "readonly", "declare" ->
                rest.forEach(word -> declare(rest.get(0).text(), word));
            case "read" -> rest.forEach(name -> variables.values.put(name.text(), name.with(SourceText.UNKNOWN)));
            case "mapfile", "readarray" ->
                variables.arrays.put(
                        last.text(), tracer.input().lines().map(last::with).toList());
            case "eval" -> {
                return run(SourceText.join(rest), line -> command.get(0).where(), depth + 1);
            }
            case "for" -> {
                if (!rest.isEmpty()) {
                    List<SourceText> items = rest.size() == 1 ? variables.arguments() : rest.subList(2, rest.size());
                    String lines = items.stream().map(SourceText::text).collect(joining("\n"));
                    variables.values.put(rest.get(0).text(), rest.get(0).with(lines));
                }
            }
            case "cd", "pushd" -> tracer.changeTo(rest.isEmpty() ? SourceText.UNKNOWN : last.text());
            case "unset" -> rest.forEach(word -> variables.values.remove(word.text()));
            case "set" ->
                rest.stream()
                        .map(SourceText::text)
                        .filter(option -> option.matches("[-+][a-z]*a[a-z]*|allexport"))
                        .forEach(option -> exportAll = !option.startsWith("+"));
            case ".", "source" -> {
                if (!rest.isEmpty() && !INIT_LIBRARY.matcher(rest.get(0).text()).matches()) {
                    String file = rest.get(0).text();
                    return tracer.read(file, depth)
                            .flatMap(script -> run(script, line -> file + ":" + line, depth + 1));
                }
            }
            default -> {
                Body function = functions.get(command.get(0).text());
                if (function != null) {
                    assignments.forEach(word -> variables.assign(word, true));
                    return call(function, command, depth);
                }
                Map<String, SourceText> environment = variables.environment();
                assignments.forEach(word -> variables.assignIn(environment, word));
                return tracer.follow(new StartCommand(command, environment), depth + 1);
            }
        }
        return Optional.empty();
    }

    private void declare(String option, SourceText word) {
        // With -a, a quoted list is parsed once more, as an array.
        if (option.equals("-a") && word.text().matches("(?s)\\w+=\\(.*\\)")) {
            parser.command(new ShellCursor(word.text(), line -> word.where()));
        } else {
            variables.assign(word, exportAll || option.equals("-x"));
        }
    }
}
