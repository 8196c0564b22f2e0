package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Entry;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads how a systemd unit starts etcd. */
final class UnitLaunch {
    private final HostFiles files;
    private final Trail trail;
    private final Map<String, Located> variables = new HashMap<>();
    private final List<EnvironmentFile.Assignment> overridden = new ArrayList<>();

    UnitLaunch(HostFiles files) {
        this.files = files;
        this.trail = new Trail(files);
    }

    /** Values that a later layer replaced. */
    List<EnvironmentFile.Assignment> overridden() {
        return overridden;
    }

    Map<String, Located> variables() {
        return variables;
    }

    /** @param running stands in where a wrapper is beyond reading, if it shows that etcd reads a config file */
    Launch read(Starter starter, Optional<Invocation> running) {
        Optional<Unit> loaded = Unit.load(files, starter.name(), trail.notes::add);
        if (loaded.isEmpty()) {
            return Launch.unknown(starter, trail.notes);
        }
        Unit unit = loaded.get();
        readVariables(unit);
        Optional<Invocation> invocation = Optional.empty();
        List<Located> starts = unit.all("ExecStart");
        if (starts.size() > 1 && !unit.last("Type").equals(Optional.of("oneshot"))) {
            malformed(starts.get(1).where(), "it is a second ExecStart", "Put an empty ExecStart= line before it.");
        }
        for (Located start : starts) {
            try {
                invocation = trail.follow(new Invocation(command(unit, start), variables), 0);
            } catch (IllegalArgumentException e) {
                malformed(start.where(), Failure.reason(e), "Correct the line.");
            }
        }
        if (starter.name().contains("etcd") && invocation.isEmpty()) {
            invocation = running.filter(call -> call.variables().containsKey("ETCD_CONFIG_FILE")
                    || call.arguments().stream().anyMatch(word -> word.text().matches("--?config-file.*")));
        }
        reportOverridden(unit);
        if (unit.last("RootDirectory").or(() -> unit.last("RootImage")).isPresent()
                || unit.last("DynamicUser")
                        .filter(value -> value.matches("yes|true|on|1"))
                        .isPresent()) {
            trail.container = "sandbox with DynamicUser= or a root of its own";
        }
        return Launch.of(starter, invocation, trail, files, unit.last("User").orElse("root"), List.of());
    }

    private List<Located> command(Unit unit, Located start) {
        String line = start.text().replaceFirst("^[-@:+!]+", "");
        String prefixes = start.text().substring(0, start.text().length() - line.length());
        List<Located> words = new ArrayList<>(Words.split(line).stream()
                .map(word -> start.with(unit.specify(word)))
                .toList());
        if (prefixes.contains("@") && words.size() > 1) {
            words.remove(1);
        }
        return prefixes.contains(":") ? words : Words.expand(words, variables);
    }

    /** Every EnvironmentFile beats every Environment line, whichever drop-in it is in. */
    private void readVariables(Unit unit) {
        for (Located line : unit.all("Environment")) {
            try {
                Words.split(line.text()).stream()
                        .map(word -> unit.specify(word).split("=", 2))
                        .filter(parts -> parts.length == 2)
                        .forEach(parts -> assign(parts[0], line.with(parts[1])));
            } catch (IllegalArgumentException e) {
                malformed(line.where(), Failure.reason(e), "Correct the line.");
            }
        }
        UnaryOperator<String> path = text -> unit.specify(text).replaceFirst("^-", "");
        files.prefetch(Stream.concat(
                        unit.all("EnvironmentFile").stream().map(line -> path.apply(line.text())),
                        unit.all("ExecStart").stream().map(line -> line.text().split("\\s", 2)[0]))
                .toList());
        for (Located line : unit.all("EnvironmentFile")) {
            for (String file : glob(path.apply(line.text()))) {
                Entry entry = files.get(file);
                if (entry.isFile()) {
                    EnvironmentFile.systemd(file, entry.content().text(), trail.notes::add)
                            .forEach(found -> assign(found.name(), found.value()));
                } else if (entry.exists() || !(line.text().startsWith("-") || file.contains(Located.UNKNOWN))) {
                    malformed(
                            line.where(),
                            file + " cannot be read, as " + entry.problem(),
                            "Restore the file, or remove the line.");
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
        String regex = Arrays.stream(HostFiles.name(pattern).split("\\*+", -1))
                .map(Pattern::quote)
                .collect(joining(".*"));
        return files.get(HostFiles.parent(pattern)).children().stream()
                .filter(name -> name.matches(regex))
                .map(name -> HostFiles.parent(pattern) + "/" + name)
                .toList();
    }

    private void assign(String name, Located value) {
        Located earlier = variables.put(name, value);
        if (earlier != null) {
            overridden.add(new EnvironmentFile.Assignment(name, earlier));
        }
    }

    /** Layering is normal. It is reported where a drop-in loses to a file, and where we mask a later edit. */
    private void reportOverridden(Unit unit) {
        for (EnvironmentFile.Assignment loser : overridden) {
            Located winner = variables.get(loser.name());
            if (winner == null || winner.text().equals(loser.value().text())) {
                continue;
            }
            if (OwnFiles.isOurs(winner.where())) {
                reportMasked(loser.name(), loser.value(), winner);
            } else if (loser.name().startsWith("ETCD_")
                    && loser.value().where().contains(".service.d/")
                    && !winner.where().contains(".service")) {
                trail.notes.add(new Note(
                        Note.Kind.IGNORED,
                        loser.value().where(),
                        loser.name() + " has no effect here: " + winner.where()
                                + " sets it too, and an EnvironmentFile beats every Environment= line.",
                        "Set it in that file instead."));
            }
        }
        unit.all("ExecStart").stream()
                .filter(start -> OwnFiles.isOurs(start.where()))
                .findFirst()
                .ifPresent(ours ->
                        OwnFiles.operatorsStart(unit).ifPresent(theirs -> reportMasked("ExecStart", theirs, ours)));
    }

    private void reportMasked(String name, Located theirs, Located ours) {
        if (!files.get(ours.where().replaceFirst(":\\d+$", ""))
                .content()
                .text()
                .contains(OwnFiles.maskMark(name, theirs.text()))) {
            trail.notes.add(new Note(
                    Note.Kind.IGNORED,
                    theirs.where(),
                    name + " was edited here after the migration, and has no effect: " + ours.where()
                            + " overrides it.",
                    "Make the change there, or carry the settings into your own files and remove the drop-in."));
        }
    }

    private void malformed(String where, String problem, String remedy) {
        trail.notes.add(new Note(Note.Kind.MALFORMED, where, "systemd cannot use this line: " + problem + ".", remedy));
    }
}
