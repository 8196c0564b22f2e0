package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.systemd.UnitCommands;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How Compose is called for a project.
 *
 * @param files those that -f names; with none, Compose finds its own in the folder
 * @param name the project's, or empty to let Compose choose
 * @param unit the service that makes this call, if one does
 * @param attached whether that unit lives only as long as the containers, because it has no -d
 * @param services those that the call is limited to
 */
record Invocation(
        String folder,
        List<String> files,
        List<String> environmentFiles,
        String name,
        Optional<UnitCommands> unit,
        boolean attached,
        List<String> services) {
    /** In Compose's order of preference. */
    static final List<String> MAIN_FILES =
            List.of("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml");

    static final List<String> OVERRIDE_FILES = List.of(
            "compose.override.yml",
            "compose.override.yaml",
            "docker-compose.override.yml",
            "docker-compose.override.yaml");

    private static final Pattern TAKES_VALUE = Pattern.compile(
            "-[fpt]|--(file|project-name|project-directory|env-file|profile|ansi|progress|parallel|log-level|pull|timeout|wait-timeout|scale|exit-code-from|attach|no-attach)");

    static Invocation in(String folder) {
        return new Invocation(folder, List.of(), List.of(), "", Optional.empty(), false, List.of());
    }

    /** The "up" that a unit runs: directly, on a shell line or in a script. */
    static Optional<Invocation> of(UnitCommands unit, HostFiles host) {
        String folder = unit.folder();
        for (List<String> command : unit.starts().stream()
                .flatMap(start -> commands(start, host).stream())
                .toList()) {
            List<String> rest = command.stream()
                    .dropWhile(word -> !word.matches("compose|(.*/)?docker-compose"))
                    .skip(1)
                    .toList();
            if (command.size() == 2 && command.get(0).equals("cd")) {
                folder = Syntax.path(folder, command.get(1));
            } else if (rest.contains("up")
                    && command.stream().anyMatch(word -> word.matches("(.*/)?docker(-compose)?"))) {
                return Optional.of(parse(folder, rest, unit));
            }
        }
        return Optional.empty();
    }

    private static List<List<String>> commands(List<String> start, HostFiles host) {
        String program = start.stream().findFirst().orElse("");
        String script = "";
        if (program.matches("(.*/)?(ba|da)?sh") && start.size() > 1) {
            String operand = start.get(start.size() - 1);
            script = operand.contains(" ")
                    ? operand
                    : host.get(operand).content().text();
        } else if (program.startsWith("/") && !program.matches("/(usr/)?s?bin/.*|.*/docker(-compose)?")) {
            script = host.get(program).content().text();
        }
        return script.isEmpty()
                ? List.of(start)
                : Arrays.stream(script.replace("\\\n", " ")
                                .replaceAll("(?m)^\\s*#.*", "")
                                .split("[\n;&|]"))
                        .map(Syntax::words)
                        .toList();
    }

    private static Invocation parse(String workingFolder, List<String> words, UnitCommands unit) {
        List<String> files = new ArrayList<>();
        List<String> environmentFiles = new ArrayList<>();
        List<String> operands = new ArrayList<>();
        Optional<String> folder = Optional.empty();
        String name = "";
        boolean attached = true;
        for (Iterator<String> next = words.iterator(); next.hasNext(); ) {
            String[] option = next.next().split("=", 2);
            String value = option.length == 2
                    ? option[1]
                    : TAKES_VALUE.matcher(option[0]).matches() && next.hasNext() ? next.next() : "";
            switch (option[0]) {
                case "-f", "--file" -> files.add(Syntax.path(workingFolder, value));
                case "--env-file" -> environmentFiles.add(Syntax.path(workingFolder, value));
                case "--project-directory" -> folder = Optional.of(Syntax.path(workingFolder, value));
                case "-p", "--project-name" -> name = value;
                case "-d", "--detach", "--wait" -> attached = false;
                default -> operands.add(option[0]);
            }
        }
        return new Invocation(
                folder.or(() -> files.stream().findFirst().map(HostFile::parent))
                        .orElse(Syntax.path("/", workingFolder)),
                files,
                environmentFiles,
                name,
                Optional.of(unit),
                attached,
                operands.stream()
                        .dropWhile(word -> !word.equals("up"))
                        .skip(1)
                        .filter(word -> word.matches("\\w[\\w.-]*"))
                        .toList());
    }

    Invocation named(String project) {
        return new Invocation(folder, files, environmentFiles, project, unit, attached, services);
    }

    List<String> inFolder(List<String> names) {
        return names.stream().map(file -> Syntax.path(folder, file)).toList();
    }

    /** What stands between "compose" and its verb, when it is run in the folder. */
    List<String> options() {
        List<String> options = new ArrayList<>(name.isEmpty() ? List.of() : List.of("-p", name));
        files.forEach(file -> options.addAll(List.of("-f", file)));
        environmentFiles.forEach(file -> options.addAll(List.of("--env-file", file)));
        options.addAll(files.isEmpty() ? List.of() : List.of("--project-directory", folder));
        return options;
    }
}
