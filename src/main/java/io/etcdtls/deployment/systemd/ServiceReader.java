package io.etcdtls.deployment.systemd;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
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
public final class ServiceReader {
    private final HostFiles files;
    private final CommandTracer tracer;
    private final Map<String, SourceText> variables = new HashMap<>();
    private final List<EnvironmentFile.Assignment> overridden = new ArrayList<>();

    ServiceReader(HostFiles files) {
        this(new CommandTracer(files));
    }

    public ServiceReader(CommandTracer tracer) {
        this.tracer = tracer;
        this.files = tracer.files();
    }

    /** Values that a later layer replaced. */
    List<EnvironmentFile.Assignment> overridden() {
        return overridden;
    }

    Map<String, SourceText> variables() {
        return variables;
    }

    /** @param running stands in where a wrapper is beyond reading, if it shows that etcd reads a config file */
    SystemdService read(String name, Optional<StartCommand> running) {
        Optional<UnitFile> loaded = UnitFile.load(files, name, tracer::report);
        if (loaded.isEmpty()) {
            return new SystemdService(
                    name,
                    "",
                    List.of(),
                    DropIn.path(name, List.of()),
                    List.of(),
                    Sandbox.NONE,
                    Map.of(),
                    Optional.empty(),
                    tracer.configuration(Optional.empty()));
        }
        return read(loaded.get(), List.of(), running);
    }

    /** Reads a unit whose ExecStart a generator writes from these words. */
    public SystemdService generated(UnitFile unit, List<SourceText> start) {
        return read(unit, start, Optional.empty());
    }

    private SystemdService read(UnitFile unit, List<SourceText> generated, Optional<StartCommand> running) {
        String name = unit.name();
        Sandbox sandbox = Sandbox.of(unit);
        enterOwnRoot(unit, sandbox);
        tracer.changeTo(unit.last("WorkingDirectory").orElse("/").replaceFirst("^-", ""));
        if (Stream.of(
                        "LoadCredential",
                        "LoadCredentialEncrypted",
                        "SetCredential",
                        "SetCredentialEncrypted",
                        "ImportCredential")
                .anyMatch(key -> !unit.all(key).isEmpty())) {
            variables.put("CREDENTIALS_DIRECTORY", new SourceText(Sandbox.credentialsFolder(name), name));
        }
        requireCredentials(unit);
        readVariables(unit);
        Optional<StartCommand> etcd = Optional.empty();
        List<SourceText> starts = unit.all("ExecStart");
        if (starts.size() > 1 && !unit.last("Type").equals(Optional.of("oneshot"))) {
            malformed(starts.get(1).where(), "it is a second ExecStart", "Put an empty ExecStart= line before it.");
        }
        for (SourceText start : generated.isEmpty() ? starts : generated.subList(0, 1)) {
            try {
                List<SourceText> command = generated.isEmpty()
                        ? command(unit, start)
                        : UnitSyntax.expand(
                                generated.stream()
                                        .map(word -> word.with(unit.specify(word.text())))
                                        .toList(),
                                variables);
                etcd = tracer.follow(new StartCommand(command, variables));
            } catch (IllegalArgumentException e) {
                malformed(start.where(), Failure.reason(e), "Correct the line.");
            }
        }
        if (name.contains("etcd") && etcd.isEmpty()) {
            etcd = running.filter(call -> call.variables().containsKey("ETCD_CONFIG_FILE")
                    || call.arguments().stream().anyMatch(word -> word.text().matches("--?config-file.*")));
        }
        reportOverridden(unit);
        if (name.startsWith("snap.")) {
            tracer.keepTlsFilesIn(Snap.TLS_FOLDER);
        }
        return new SystemdService(
                name,
                unit.last("User").orElse("root"),
                Stream.concat(
                                unit.last("Group").stream(),
                                unit.all("SupplementaryGroups").stream()
                                        .flatMap(line ->
                                                Arrays.stream(line.text().split("\\s+"))))
                        .toList(),
                DropIn.path(name, unit.dropIns()),
                starts.stream().map(SourceText::text).toList(),
                sandbox,
                Journal.diversions(unit),
                ownStop(unit),
                tracer.configuration(etcd));
    }

    /** The directive by which etcd gets another signal than KillSignal= first, or may not get that one. */
    private static Optional<SourceText> ownStop(UnitFile unit) {
        return unit.directive("ExecStop")
                .or(() -> unit.directive("KillMode").filter(mode -> mode.text().matches("KillMode=(process|none)")));
    }

    private void enterOwnRoot(UnitFile unit, Sandbox sandbox) {
        if (unit.last("RootDirectory").isPresent()) {
            Container root = Container.of("sandbox with RootDirectory=", "")
                    .mounting(unit.last("RootDirectory").get(), "/");
            for (Map.Entry<String, String> bind : sandbox.binds().entrySet()) {
                root = root.mounting(bind.getValue(), bind.getKey());
            }
            tracer.enter(root);
        } else if (unit.last("RootImage").isPresent()) {
            tracer.enter(Container.of("sandbox with RootImage=", ""));
        } else if (unit.last("DynamicUser").orElse("").matches(UnitFile.YES)) {
            tracer.enter(Container.of("sandbox with DynamicUser=", "").mounting("/", "/"));
        }
    }

    /** systemd does not start a unit if the file of a credential is gone, unless the unit gives a value in its place. */
    private void requireCredentials(UnitFile unit) {
        for (SourceText line : unit.all("LoadCredential")) {
            String[] parts = unit.specify(line.text()).split(":", 2);
            if (parts.length == 2
                    && parts[1].startsWith("/")
                    && !parts[1].contains(SourceText.UNKNOWN)
                    && unit.all("SetCredential").stream()
                            .noneMatch(other -> other.text().startsWith(parts[0] + ":"))
                    && !files.get(parts[1]).exists()) {
                malformed(
                        line.where(),
                        "LoadCredential= names " + parts[1] + ", which does not exist",
                        "Restore the file, or remove the line.");
            }
        }
    }

    private List<SourceText> command(UnitFile unit, SourceText start) {
        String line = start.text().replaceFirst("^[-@:+!]+", "");
        String prefixes = start.text().substring(0, start.text().length() - line.length());
        List<SourceText> words = new ArrayList<>(UnitSyntax.split(line).stream()
                .map(word -> start.with(unit.specify(word)))
                .toList());
        if (prefixes.contains("@") && words.size() > 1) {
            words.remove(1);
        }
        return prefixes.contains(":") ? words : UnitSyntax.expand(words, variables);
    }

    /** Every EnvironmentFile beats every Environment line, whichever drop-in it is in. */
    private void readVariables(UnitFile unit) {
        for (SourceText line : unit.all("Environment")) {
            try {
                UnitSyntax.split(line.text()).stream()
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
        for (SourceText line : unit.all("EnvironmentFile")) {
            for (String file : glob(path.apply(line.text()))) {
                HostFile entry = files.get(file);
                if (entry.isFile()) {
                    EnvironmentFile.systemd(file, entry.content().text(), tracer::report)
                            .forEach(found -> assign(found.name(), found.value()));
                } else if (entry.exists() || !(line.text().startsWith("-") || file.contains(SourceText.UNKNOWN))) {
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
    private void reportOverridden(UnitFile unit) {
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
                tracer.report(new ConfigProblem(
                        ConfigProblem.Kind.IGNORED,
                        loser.value().where(),
                        loser.name() + " has no effect here: " + winner.where()
                                + " sets it too, and an EnvironmentFile beats every Environment= line.",
                        "Set it in that file instead."));
            }
        }
        unit.all("ExecStart").stream()
                .filter(start -> OwnFile.isOurs(start.where()))
                .findFirst()
                .ifPresent(ours -> DropIn.operatorsStart(unit)
                        .ifPresent(theirs -> OwnFile.reportMasked("ExecStart", theirs, ours, tracer)));
    }

    private void malformed(String where, String problem, String remedy) {
        tracer.report(new ConfigProblem(
                ConfigProblem.Kind.MALFORMED, where, "systemd cannot use this line: " + problem + ".", remedy));
    }
}
