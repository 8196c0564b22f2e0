package io.etcdtls.deployment.container;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads {@code docker run}, and the same command of podman and nerdctl. */
final class RunCommand {
    private static final Set<String> SWITCHES = Set.of(
            "--rm",
            "--privileged",
            "--init",
            "--read-only",
            "--detach",
            "--tty",
            "--interactive",
            "--replace",
            "--oom-kill-disable",
            "--no-healthcheck");

    private RunCommand() {}

    /** A container sees only the variables that it is given. A command that runs no image gives no arguments. */
    static StartCommand unwrap(
            String runtime, List<SourceText> arguments, Map<String, SourceText> outside, CommandTracer tracer) {
        Deque<SourceText> words = new ArrayDeque<>(arguments.stream()
                .dropWhile(word -> !word.text().equals("run"))
                .skip(1)
                .toList());
        Map<String, SourceText> variables = new HashMap<>();
        Map<String, SourceText> explicit = new HashMap<>();
        List<SourceText> command = new ArrayList<>();
        Container container = Container.of(runtime + " container", "");
        while (!words.isEmpty() && words.peek().text().startsWith("-")) {
            SourceText word = words.remove();
            String[] option = word.text().split("=", 2);
            boolean takesValue = option.length == 1
                    && !SWITCHES.contains(option[0])
                    && !option[0].matches("-[ditP]+")
                    && !words.isEmpty();
            String value = takesValue ? words.remove().text() : option[option.length - 1];
            String[] parts =
                    value.split(option[0].matches("-v|--volume") ? ":" : "=", option[0].matches("-v|--volume") ? 3 : 2);
            if (option[0].equals("--env-file")) {
                HostFile file = tracer.files().get(value);
                if (!file.isFile()) {
                    tracer.report(new ConfigProblem(
                            ConfigProblem.Kind.MALFORMED,
                            word.where(),
                            value + " cannot be read: " + file.problem() + ".",
                            "Restore the file."));
                }
                environmentFile(value, file.content().text()).forEach(line -> variables.put(line.name(), line.value()));
            } else if (option[0].matches("-e|--env")) {
                explicit.put(
                        parts[0],
                        parts.length == 2 ? word.with(parts[1]) : outside.getOrDefault(parts[0], word.with("")));
            } else if (option[0].matches("-v|--volume") && parts.length > 1) {
                container = container.mounting(parts[0], parts[1]);
            } else if (option[0].equals("--entrypoint")) {
                command.add(word.with(value));
            }
        }
        if (words.isEmpty()) {
            return new StartCommand(List.of(), Map.of());
        }
        variables.putAll(explicit);
        SourceText named = words.remove();
        if (command.isEmpty()
                && named.text().contains("etcd")
                && (words.isEmpty() || words.peek().text().startsWith("-"))) {
            command.add(named.with("etcd"));
        }
        command.addAll(words);
        tracer.enter(new Container(container.label(), named.text(), container.mounts()));
        return new StartCommand(command, variables);
    }

    /** docker takes everything after the equals sign as it stands, quotes included. */
    private static List<EnvironmentFile.Assignment> environmentFile(String path, String text) {
        List<String> lines = text.lines().toList();
        return IntStream.range(0, lines.size())
                .boxed()
                .flatMap(i -> {
                    String[] parts = lines.get(i).stripLeading().split("=", 2);
                    return parts.length == 2
                                    && EnvironmentFile.NAME.matcher(parts[0]).matches()
                            ? Stream.of(new EnvironmentFile.Assignment(
                                    parts[0], new SourceText(parts[1], path + ":" + (i + 1))))
                            : Stream.empty();
                })
                .toList();
    }
}
