package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The programs that start another, such as env, sudo, xargs and those of init scripts. Each is read for the command that it runs. */
final class Launchers {
    /** Each launcher, with those of its options that take a value. */
    private static final Map<String, String> VALUED = Map.of(
            "start-stop-daemon|supervise-daemon", "-[xacugdepnNkrw12]|--(exec|startas|chuid|user|group|chdir|env)",
            "daemon", "-[unDepFoOE]|--(user|check|pidfile|name|chdir|env|output)",
            "start_daemon|startproc", "-[npugltT]",
            "daemonize", "-[ceEopul]",
            "su|runuser", "-[cusgG]|--(command|user|shell|group)",
            "sudo", "-[ug]|--(user|group)",
            "xargs", "-[adnLsP]|--(arg-file|delimiter)");

    private static final Set<String> PASS_ON = Set.of(
            "exec", "nohup", "nice", "ionice", "chrt", "taskset", "numactl", "setsid", "stdbuf", "setpriv", "gosu",
            "su-exec", "chpst", "tini");
    // The options of those are not known, so their command begins at the first word that looks like one.
    private static final String PROGRAM = "/.*|\\./.*\\.sh|(ba)?sh|env|docker|podman|nerdctl|([\\w./-]*/)?etcd\\d?|"
            + String.join("|", VALUED.keySet());

    private final CommandTracer tracer;
    private final SourceText program;
    private final Map<String, SourceText> variables;
    private final List<Map.Entry<String, SourceText>> options = new ArrayList<>();
    private final List<SourceText> operands = new ArrayList<>();

    private Launchers(StartCommand call, CommandTracer tracer) {
        this.tracer = tracer;
        this.program = call.arguments().get(0);
        this.variables = new HashMap<>(call.variables());
    }

    /** Empty for any other program. A launcher that starts nothing, as with --stop, gives a command with no words. */
    static Optional<StartCommand> unwrap(StartCommand call, CommandTracer tracer) {
        String name = HostFile.name(call.arguments().get(0).text());
        List<SourceText> rest = call.arguments().subList(1, call.arguments().size());
        if (name.equals("env")) {
            return Optional.of(env(rest, call.variables()));
        }
        if (name.equals("sdnotify-proxy") || PASS_ON.contains(name)) {
            Stream<SourceText> command = PASS_ON.contains(name)
                    ? rest.stream().dropWhile(word -> !word.text().matches(PROGRAM))
                    : rest.stream().skip(1);
            return Optional.of(new StartCommand(command.toList(), call.variables()));
        }
        return VALUED.entrySet().stream()
                .filter(entry -> name.matches(entry.getKey()))
                .findFirst()
                .map(entry -> {
                    Launchers launcher = new Launchers(call, tracer);
                    launcher.parse(call.arguments(), entry.getValue(), name.matches(".*-daemon|su|runuser"));
                    return new StartCommand(launcher.command(name), launcher.variables);
                });
    }

    private static StartCommand env(List<SourceText> arguments, Map<String, SourceText> inherited) {
        Map<String, SourceText> variables = new HashMap<>(inherited);
        List<SourceText> own = arguments.stream()
                .takeWhile(word -> word.text().startsWith("-") || word.text().contains("="))
                .toList();
        for (SourceText word : own) {
            if (word.text().matches("-i?|--ignore-environment")) {
                variables.clear();
            }
            variables.putAll(StartCommand.assignments(List.of(word)));
        }
        return new StartCommand(arguments.subList(own.size(), arguments.size()), variables);
    }

    /** @param mixed whether options may follow an operand. Only the words after "--" are then the command's. */
    private void parse(List<SourceText> arguments, String valued, boolean mixed) {
        Iterator<SourceText> words = arguments.stream().skip(1).iterator();
        while (words.hasNext()) {
            SourceText word = words.next();
            String[] parts = word.text().split("=", 2);
            if (word.text().equals("--")) {
                break;
            } else if (word.text().matches("(?s)[-+].*")) {
                boolean follows = word.text().matches(valued) && words.hasNext();
                options.add(Map.entry(parts[0], follows ? words.next() : word.with(parts[parts.length - 1])));
            } else if (mixed) {
                options.add(Map.entry("", word));
            } else {
                operands.add(word);
                break;
            }
        }
        words.forEachRemaining(operands::add);
    }

    private List<SourceText> command(String name) {
        switch (name) {
            case "start-stop-daemon", "supervise-daemon" -> {
                Optional<SourceText> daemon = option("-a|--startas")
                        .or(() -> option("-x|--exec"))
                        .or(() -> values("")
                                .filter(word -> word.text().contains("/bin/")
                                        || word.text().endsWith("/etcd"))
                                .reduce((earlier, later) -> later));
                if (daemon.isEmpty()
                        || option("--start|-[a-z]*S[a-z]*").isEmpty()
                        || option("-t|--test").isPresent()) {
                    return List.of();
                }
                tracer.changeTo("/");
                apply("-c|--chuid|-u|--user", "-d|--chdir", "-e|--env");
                operands.add(0, daemon.get());
            }
            case "daemon" -> {
                apply("-u|--user", "-D|--chdir", "-e|--env");
                // Red Hat's function joins its words, and hands them to a shell.
                return operands.stream().anyMatch(word -> word.text().contains(" "))
                        ? shell(operands.get(0).with(SourceText.join(operands)))
                        : operands;
            }
            case "daemonize" -> apply("-u", "-c", "-E");
            case "su", "runuser" -> {
                if (option("-|-l|--login").isPresent()) {
                    variables.clear();
                    tracer.changeTo(SourceText.UNKNOWN);
                }
                option("-u|--user|").ifPresent(user -> tracer.runAs(user.text()));
                return option("-c|--command").map(this::shell).orElse(operands);
            }
            case "xargs" -> {
                String text = option("-a|--arg-file")
                        .map(file -> tracer.argumentsFiles().read(file.text()))
                        .orElseGet(tracer::input);
                if (operands.isEmpty() || option("-[0Ii].*|--null").isPresent()) {
                    return List.of();
                }
                (option("-d.*|--delimiter").isPresent() ? text.lines() : ArgumentsFiles.split(text).stream())
                        .forEach(word -> operands.add(program.with(word)));
            }
            default -> {
                option("-u|--user").ifPresent(user -> tracer.runAs(user.text()));
                if (name.equals("sudo") && option("-E|--preserve-env").isEmpty()) {
                    variables.clear();
                }
                // sudo takes assignments before the command, as env does.
                operands.add(0, program.with("env"));
            }
        }
        return operands;
    }

    /** Takes the user, the folder and the variables from the options with these names. */
    private void apply(String user, String folder, String variable) {
        option(user).ifPresent(name -> tracer.runAs(name.text()));
        option(folder).ifPresent(path -> tracer.changeTo(path.text()));
        values(variable).forEach(word -> {
            String[] parts = word.text().split("=", 2);
            variables.put(parts[0], word.with(parts[parts.length - 1]));
        });
    }

    private List<SourceText> shell(SourceText script) {
        return List.of(program.with("sh"), program.with("-c"), script);
    }

    private Optional<SourceText> option(String names) {
        return values(names).findFirst();
    }

    private Stream<SourceText> values(String names) {
        return options.stream().filter(option -> option.getKey().matches(names)).map(Map.Entry::getValue);
    }
}
