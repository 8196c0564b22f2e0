package io.etcdtls.deployment;

import io.etcdtls.host.Entry;
import io.etcdtls.host.HostFiles;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Follows a command line through shells, wrappers, snaps and containers until it arrives at etcd. */
final class Trail {
    static final int MAX_DEPTH = 16;
    static final String SNAP_FOLDER = "/var/snap/etcd/common";
    private static final int MAX_FILES = 200;
    private static final Set<String> PASS_ON = Set.of(
            "exec", "nohup", "nice", "ionice", "chrt", "taskset", "numactl", "setsid", "stdbuf", "setpriv", "gosu",
            "su-exec", "chpst", "tini");
    private static final Set<String> DOCKER_SWITCHES = Set.of(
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

    final List<Note> notes = new ArrayList<>();
    /** Container path to host path. */
    final Map<String, String> mounts = new HashMap<>();

    private final HostFiles files;
    private int filesRead;
    String container = "";
    String image = "";
    boolean snap;

    Trail(HostFiles files) {
        this.files = files;
    }

    static String hostPath(Map<String, String> mounts, String path) {
        return mounts.keySet().stream()
                .filter(inside -> (path + "/").startsWith(inside + "/"))
                .max(Comparator.comparingInt(String::length))
                .map(inside -> mounts.get(inside) + path.substring(inside.length()))
                .orElse(path);
    }

    void mount(String host, String inside) {
        mounts.put(inside.replaceAll("/+$", ""), host.replaceAll("/+$", ""));
    }

    Optional<String> read(String path, int depth) {
        if (depth > MAX_DEPTH || ++filesRead > MAX_FILES) {
            throw new IllegalArgumentException(
                    "its scripts pass the limit of " + MAX_DEPTH + " levels or " + MAX_FILES + " files");
        }
        return Optional.of(files.get(hostPath(mounts, path)))
                .filter(Entry::isFile)
                .map(entry -> entry.content().text());
    }

    Optional<Invocation> follow(Invocation call, int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("its commands nest past the limit of " + MAX_DEPTH + " levels");
        }
        if (call.arguments().isEmpty()) {
            return Optional.empty();
        }
        Located program = call.arguments().get(0);
        List<Located> rest = call.arguments().subList(1, call.arguments().size());
        String name = HostFiles.name(program.text());
        if (name.equals("snap")
                ? rest.stream().anyMatch(word -> word.text().startsWith("etcd"))
                : program.text().startsWith("/snap/bin/etcd")) {
            snap = true;
            String config = Stream.of("etcd.conf.yml", "etcd.conf")
                    .map(file -> SNAP_FOLDER + "/" + file)
                    .filter(path -> files.get(path).exists())
                    .findFirst()
                    .orElse("");
            return Optional.of(new Invocation(
                    config.isEmpty()
                            ? List.of(program.with("etcd"))
                            : List.of(program.with("etcd"), program.with("--config-file=" + config)),
                    call.variables()));
        }
        if (name.matches("(ba|da|a|k|z)?sh")) {
            return shell(rest, call.variables(), depth);
        }
        if (name.matches("docker|podman|nerdctl")) {
            return containerRun(name, rest, call.variables(), depth);
        }
        if (name.equals("env")) {
            return env(rest, call.variables(), depth);
        }
        if (PASS_ON.contains(name)) {
            return follow(
                    new Invocation(
                            rest.stream()
                                    .dropWhile(word -> !word.text().matches("/.*|(ba)?sh|env|docker|podman|etcd\\d?"))
                                    .toList(),
                            call.variables()),
                    depth + 1);
        }
        Optional<String> script =
                program.text().startsWith("/") && !program.text().matches("/(usr/)?s?bin/(?!.*etcd).*")
                        ? read(program.text(), depth)
                        : Optional.empty();
        if (script.filter(text -> text.lines().findFirst().orElse("").matches("#!.*\\b(ba|da|a|k|z)?sh\\b.*"))
                .isPresent()) {
            return new ShellScript(this, call.arguments(), call.variables())
                    .run(script.get(), line -> program.text() + ":" + line, depth + 1);
        }
        return Optional.of(call).filter(Invocation::isEtcd);
    }

    private Optional<Invocation> shell(List<Located> arguments, Map<String, Located> variables, int depth) {
        List<Located> operands = arguments.stream()
                .dropWhile(word -> word.text().matches("-\\S*|pipefail"))
                .toList();
        if (operands.isEmpty()) {
            return Optional.empty();
        }
        Located first = operands.get(0);
        if (arguments.stream()
                .takeWhile(word -> !word.equals(first))
                .anyMatch(word -> word.text().matches("-[a-z]*c[a-z]*"))) {
            return new ShellScript(this, operands.subList(1, operands.size()), variables)
                    .run(first.text(), line -> first.where(), depth + 1);
        }
        return read(first.text(), depth)
                .flatMap(text -> new ShellScript(this, operands, variables)
                        .run(text, line -> first.text() + ":" + line, depth + 1));
    }

    private Optional<Invocation> env(List<Located> arguments, Map<String, Located> inherited, int depth) {
        Map<String, Located> variables = new HashMap<>(inherited);
        List<Located> command = arguments.stream()
                .dropWhile(word -> word.text().startsWith("-") || word.text().contains("="))
                .toList();
        for (Located word : arguments.subList(0, arguments.size() - command.size())) {
            String[] parts = word.text().split("=", 2);
            if (word.text().matches("-i?|--ignore-environment")) {
                variables.clear();
            } else if (parts.length == 2) {
                variables.put(parts[0], word.with(parts[1]));
            }
        }
        return follow(new Invocation(command, variables), depth + 1);
    }

    /** A container sees only the variables that it is given. */
    private Optional<Invocation> containerRun(
            String runtime, List<Located> arguments, Map<String, Located> outside, int depth) {
        Deque<Located> words = new ArrayDeque<>(arguments.stream()
                .dropWhile(word -> !word.text().equals("run"))
                .skip(1)
                .toList());
        Map<String, Located> variables = new HashMap<>();
        Map<String, Located> explicit = new HashMap<>();
        List<Located> command = new ArrayList<>();
        while (!words.isEmpty() && words.peek().text().startsWith("-")) {
            Located word = words.remove();
            String[] option = word.text().split("=", 2);
            boolean takesValue = option.length == 1
                    && !DOCKER_SWITCHES.contains(option[0])
                    && !option[0].matches("-[ditP]+")
                    && !words.isEmpty();
            String value = takesValue ? words.remove().text() : option[option.length - 1];
            String[] parts =
                    value.split(option[0].matches("-v|--volume") ? ":" : "=", option[0].matches("-v|--volume") ? 3 : 2);
            if (option[0].equals("--env-file")) {
                Entry file = files.get(value);
                if (!file.isFile()) {
                    notes.add(new Note(
                            Note.Kind.MALFORMED,
                            word.where(),
                            value + " cannot be read: " + file.problem() + ".",
                            "Restore the file."));
                }
                EnvironmentFile.docker(value, file.content().text())
                        .forEach(line -> variables.put(line.name(), line.value()));
            } else if (option[0].matches("-e|--env")) {
                explicit.put(
                        parts[0],
                        parts.length == 2 ? word.with(parts[1]) : outside.getOrDefault(parts[0], word.with("")));
            } else if (option[0].matches("-v|--volume") && parts.length > 1) {
                mount(parts[0], parts[1]);
            } else if (option[0].equals("--entrypoint")) {
                command.add(word.with(value));
            }
        }
        if (words.isEmpty()) {
            return Optional.empty();
        }
        variables.putAll(explicit);
        Located named = words.remove();
        if (command.isEmpty()
                && named.text().contains("etcd")
                && (words.isEmpty() || words.peek().text().startsWith("-"))) {
            command.add(named.with("etcd"));
        }
        command.addAll(words);
        container = runtime + " container";
        image = named.text();
        return follow(new Invocation(command, variables), depth + 1);
    }
}
