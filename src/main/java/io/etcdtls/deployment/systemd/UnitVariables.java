package io.etcdtls.deployment.systemd;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The variables that systemd gives a unit's commands. */
final class UnitVariables {
    private static final List<String> CREDENTIALS = List.of(
            "LoadCredential", "LoadCredentialEncrypted", "SetCredential", "SetCredentialEncrypted", "ImportCredential");

    private final UnitFile unit;
    private final HostFiles files;
    private final Consumer<ConfigProblem> problems;
    private final Map<String, SourceText> variables = new HashMap<>();
    // Values that a later layer replaced.
    private final List<EnvironmentFile.Assignment> overridden = new ArrayList<>();

    UnitVariables(UnitFile unit, HostFiles files, Consumer<ConfigProblem> problems) {
        this.unit = unit;
        this.files = files;
        this.problems = problems;
        if (CREDENTIALS.stream().anyMatch(key -> !unit.all(key).isEmpty())) {
            variables.put("CREDENTIALS_DIRECTORY", new SourceText(Sandbox.credentialsFolder(unit.name()), unit.name()));
        }
        read();
    }

    Map<String, SourceText> values() {
        return variables;
    }

    /** The assignments that count, and those that they replaced. */
    Stream<EnvironmentFile.Assignment> assignments() {
        return Stream.concat(
                overridden.stream(),
                variables.entrySet().stream()
                        .map(entry -> new EnvironmentFile.Assignment(entry.getKey(), entry.getValue())));
    }

    /** The words that systemd runs for an Exec line.
     *
     * @throws IllegalArgumentException if systemd cannot use the line */
    List<SourceText> command(SourceText start) {
        String line = start.text().replaceFirst("^[-@:+!]+", "");
        String prefixes = start.text().substring(0, start.text().length() - line.length());
        List<SourceText> words = new ArrayList<>(unit.specify(start.each(UnitSyntax.split(line))));
        if (prefixes.contains("@") && words.size() > 1) {
            words.remove(1);
        }
        return prefixes.contains(":") ? words : UnitSyntax.expand(words, variables);
    }

    /** Every EnvironmentFile beats every Environment line, whichever drop-in it is in. */
    private void read() {
        for (SourceText line : unit.all("Environment")) {
            try {
                UnitSyntax.split(line.text()).stream()
                        .map(word -> unit.specify(word).split("=", 2))
                        .filter(parts -> parts.length == 2)
                        .forEach(parts -> assign(parts[0], line.with(parts[1])));
            } catch (IllegalArgumentException e) {
                problems.accept(UnitSyntax.unusable(line, Failure.reason(e), "Correct the line."));
            }
        }
        UnaryOperator<String> path = text -> unit.specify(text).replaceFirst("^-", "");
        files.prefetch(Stream.concat(
                        unit.all("EnvironmentFile").stream().map(line -> path.apply(line.text())),
                        unit.all("ExecStart").stream().map(line -> line.text().split("\\s", 2)[0]))
                .toList());
        for (SourceText line : unit.all("EnvironmentFile")) {
            for (String file : glob(path.apply(line.text()))) {
                HostFile entry = files.get(file);
                if (entry.isFile()) {
                    EnvironmentFile.systemd(file, entry.content().text(), problems)
                            .forEach(found -> assign(found.name(), found.value()));
                } else if (entry.exists() || !(line.text().startsWith("-") || file.contains(SourceText.UNKNOWN))) {
                    problems.accept(UnitSyntax.unusable(
                            line,
                            file + " cannot be read, as " + entry.problem(),
                            "Restore the file, or remove the line."));
                }
            }
        }
        unit.all("UnsetEnvironment")
                .forEach(line -> Arrays.stream(line.text().split("[\\s\"']+")).forEach(variables::remove));
    }

    private List<String> glob(String pattern) {
        if (!pattern.contains("*")) {
            return List.of(pattern);
        }
        String regex = Arrays.stream(HostFile.name(pattern).split("\\*+", -1))
                .map(Pattern::quote)
                .collect(joining(".*"));
        return files.get(HostFile.parent(pattern)).children().stream()
                .filter(name -> name.matches(regex))
                .map(name -> HostFile.parent(pattern) + "/" + name)
                .toList();
    }

    private void assign(String name, SourceText value) {
        SourceText earlier = variables.put(name, value);
        if (earlier != null) {
            overridden.add(new EnvironmentFile.Assignment(name, earlier));
        }
    }

    /** Layering is normal. It is reported where a drop-in loses to a file, and where we mask a later edit. */
    void reportOverridden(CommandTracer tracer) {
        for (EnvironmentFile.Assignment loser : overridden) {
            SourceText winner = variables.get(loser.name());
            if (winner == null || winner.text().equals(loser.value().text())) {
                continue;
            }
            if (OwnFile.isOurs(winner.where())) {
                OwnFile.reportMasked(loser.name(), loser.value(), winner, tracer);
            } else if (loser.name().startsWith("ETCD_")
                    && loser.value().where().contains(".service.d/")
                    && !winner.where().contains(".service")) {
                tracer.report(ConfigProblem.ignored(
                        loser.value().where(),
                        loser.name() + " has no effect here: " + winner.where()
                                + " sets it too, and an EnvironmentFile beats every Environment= line.",
                        "Set it in that file instead."));
            }
        }
    }
}
