package io.etcdtls.deployment.container;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.ContainerRun;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.EtcdImage;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code docker run}, and the same command of podman and nerdctl. */
final class RunCommand {
    private static final Pattern SWITCH = Pattern.compile(
            "--(rm|rmi|privileged|init|read-only(-tmpfs)?|detach|tty|interactive|replace"
                    + "|oom-kill-disable|no-(healthcheck|hosts|hostname)|publish-all|quiet|sig-proxy|disable-content-trust|use-api-socket"
                    + "|env-host|http-proxy|tls-verify|passwd|rootfs|unsetenv-all|debug|tls|tlsverify|remote|syslog|transient-store)|-[itPqD]");
    private static final Map<Character, String> SHORT =
            Map.of('d', "--detach", 'e', "--env", 'v', "--volume", 'u', "--user", 'w', "--workdir");

    private final SourceText engine;
    private final Map<String, SourceText> outside;
    private final CommandTracer tracer;
    private final Deque<SourceText> words;

    RunCommand(StartCommand command, CommandTracer tracer) {
        this.words = new ArrayDeque<>(command.arguments());
        SourceText program = words.remove();
        this.engine = program.with(HostFile.name(program.text()));
        this.outside = command.variables();
        this.tracer = tracer;
    }

    /** A container sees only the variables that it is given. Empty for a command that runs no image. */
    Optional<StartCommand> unwrap() {
        options();
        take("container");
        if (!take("run")) {
            return Optional.empty();
        }
        List<ContainerRun.Option> options = options();
        if (words.isEmpty()) {
            return Optional.empty();
        }
        EtcdImage image = EtcdImage.of(engine.text(), words.remove(), tracer.files());
        Mounts mounts = new Mounts(engine.text(), options, tracer.files());
        ContainerRun run =
                new ContainerRun(engine, options, variables(options), image, sharedScript(), mounts.labelled());
        Container container =
                new Container(engine.text() + " container", image.name().text(), mounts.lasting(), Optional.of(run));
        tracer.enter(container);
        tracer.changeTo(image.workingFolder());
        tracer.changeTo(run.value("--workdir"));
        WrapperScript.reportOutdatedCopy(engine, tracer);

        Map<String, SourceText> variables = new HashMap<>();
        run.variables().forEach(line -> variables.put(line.name(), line.value()));
        for (EnvironmentFile.Assignment line : run.variables()) {
            SourceText winner = variables.getOrDefault(line.name(), line.value());
            if (OwnFile.isOurs(winner.where())
                    && !winner.file().endsWith(".env")
                    && !winner.text().equals(line.value().text())) {
                OwnFile.reportMasked(line.name(), line.value(), winner, tracer);
            }
        }
        return Optional.of(image.start(
                run.last("--entrypoint").map(RunCommand::entrypoint),
                List.copyOf(words),
                variables,
                container,
                tracer.files()));
    }

    private boolean take(String word) {
        return !words.isEmpty() && words.element().text().equals(word) && words.poll() != null;
    }

    private List<ContainerRun.Option> options() {
        List<ContainerRun.Option> options = new ArrayList<>();
        while (!take("--") && !words.isEmpty() && words.element().text().matches("(?s)-.+")) {
            SourceText word = words.remove();
            String text = word.text();
            boolean isLong = text.startsWith("--");
            String name = isLong ? text.split("=", 2)[0] : SHORT.getOrDefault(text.charAt(1), text.substring(0, 2));
            String rest = text.substring(isLong ? name.length() : 2);
            String value;
            if (rest.startsWith("=")) {
                value = rest.substring(1);
            } else if (SWITCH.matcher(name).matches()) {
                value = "true";
                // Short options run together, as in -dit.
                if (!rest.isEmpty()) {
                    words.push(word.with("-" + rest));
                }
            } else {
                value = !rest.isEmpty() || words.isEmpty()
                        ? rest
                        : words.remove().text();
            }
            options.add(new ContainerRun.Option(name, word.with(value)));
        }
        return options;
    }

    /** Every -e beats every file, wherever it stands. */
    private List<EnvironmentFile.Assignment> variables(List<ContainerRun.Option> options) {
        List<EnvironmentFile.Assignment> inherited = new ArrayList<>();
        List<EnvironmentFile.Assignment> inFiles = new ArrayList<>();
        List<EnvironmentFile.Assignment> explicit = new ArrayList<>();
        for (ContainerRun.Option option : options) {
            SourceText value = option.value();
            String[] parts = value.text().split("=", 2);
            if (option.text().equals("--env-host=true")) {
                inherited.addAll(assignments(outside, name -> true));
            } else if (option.name().equals("--env-file")) {
                inFiles.addAll(environmentFile(value));
            } else if (option.name().equals("--env") && parts.length == 2) {
                explicit.add(new EnvironmentFile.Assignment(parts[0], value.with(parts[1])));
            } else if (option.name().equals("--env")) {
                // Podman takes ETCD_* for every variable that begins so.
                explicit.addAll(assignments(
                        outside,
                        name -> name.equals(parts[0])
                                || (parts[0].endsWith("*") && name.startsWith(parts[0].replace("*", "")))));
            }
        }
        return Stream.of(inherited, inFiles, explicit).flatMap(List::stream).toList();
    }

    private List<EnvironmentFile.Assignment> environmentFile(SourceText path) {
        Optional<Map<String, SourceText>> piped = tracer.piped(path.text());
        if (piped.isPresent()) {
            return assignments(piped.get(), name -> true);
        }
        HostFile file = tracer.files().get(path.text());
        if (!file.isFile()) {
            tracer.report(ConfigProblem.malformed(
                    path.where(),
                    path.text() + " cannot be read: " + file.problem() + ".",
                    "Restore the file, and name it by its absolute path."));
        }
        return EnvironmentFile.docker(path.text(), file.content().text(), outside);
    }

    private static List<EnvironmentFile.Assignment> assignments(
            Map<String, SourceText> variables, Predicate<String> names) {
        return variables.entrySet().stream()
                .filter(entry -> names.test(entry.getKey()))
                .map(entry -> new EnvironmentFile.Assignment(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** Podman also takes a list in JSON. An empty one clears the image's. */
    private static List<SourceText> entrypoint(SourceText value) {
        return value.text().startsWith("[")
                ? Pattern.compile("\"([^\"]*)\"")
                        .matcher(value.text())
                        .results()
                        .map(word -> value.with(word.group(1)))
                        .toList()
                : Stream.of(value).filter(word -> !word.text().isEmpty()).toList();
    }

    private boolean sharedScript() {
        String script = engine.file();
        if (!tracer.files().get(script).content().text().startsWith("#!")) {
            return false;
        }
        String[] search = {
            "grep", "-rlsF", "--include=*.service", "--include=*.conf", "--", script, "/etc/systemd/system"
        };
        Stream<String> users =
                HostSpecifiers.answer(tracer.files(), search).orElse("").lines();
        return users.map(path -> path.replaceFirst("\\.d/[^/]*$", ""))
                        .distinct()
                        .count()
                > 1;
    }
}
