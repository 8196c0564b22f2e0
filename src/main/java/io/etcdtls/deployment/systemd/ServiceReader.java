package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.Failure;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.host.HostFiles;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads how a systemd unit starts etcd. */
public final class ServiceReader {
    private final HostFiles files;
    private final CommandTracer tracer;

    ServiceReader(HostFiles files) {
        this(new CommandTracer(files));
    }

    public ServiceReader(CommandTracer tracer) {
        this.tracer = tracer;
        this.files = tracer.files();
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
        tracer.changeTo(unit.workingFolder());

        requireCredentials(unit);
        UnitVariables variables = new UnitVariables(unit, files, tracer::report);
        Optional<StartCommand> etcd = Optional.empty();
        List<SourceText> starts = unit.all("ExecStart");
        if (starts.size() > 1 && !unit.last("Type").equals(Optional.of("oneshot"))) {
            tracer.report(UnitSyntax.unusable(
                    starts.get(1), "it is a second ExecStart", "Put an empty ExecStart= line before it."));
        }
        for (SourceText start : generated.isEmpty() ? starts : generated.subList(0, 1)) {
            try {
                List<SourceText> command = generated.isEmpty()
                        ? variables.command(start)
                        : UnitSyntax.expand(unit.specify(generated), variables.values());
                etcd = tracer.follow(new StartCommand(command, variables.values()));
            } catch (IllegalArgumentException e) {
                tracer.report(UnitSyntax.unusable(start, Failure.reason(e), "Correct the line."));
            }
        }
        if (name.contains("etcd") && etcd.isEmpty()) {
            etcd = running.filter(call -> call.variables().containsKey("ETCD_CONFIG_FILE")
                    || call.arguments().stream().anyMatch(word -> word.text().matches("--?config-file.*")));
        }
        variables.reportOverridden(tracer);
        DropIn.reportMaskedStart(unit, tracer);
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
            Map<String, String> mounts =
                    new HashMap<>(Map.of("", unit.last("RootDirectory").get()));
            mounts.putAll(sandbox.binds());
            tracer.enter(new Container("sandbox with RootDirectory=", "", mounts));
        } else if (unit.last("RootImage").isPresent()) {
            tracer.enter(new Container("sandbox with RootImage=", "", Map.of()));
        } else if (unit.last("DynamicUser").orElse("").matches(UnitFile.YES)) {
            tracer.enter(new Container("sandbox with DynamicUser=", "", Map.of("/", "/")));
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
                tracer.report(UnitSyntax.unusable(
                        line,
                        "LoadCredential= names " + parts[1] + ", which does not exist",
                        "Restore the file, or remove the line."));
            }
        }
    }
}
