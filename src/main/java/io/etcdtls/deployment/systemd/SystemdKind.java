package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the systemd services that start etcd. */
public final class SystemdKind implements DeploymentKind {
    // What most units name. Reading these with the unit spares a round trip.
    private static final List<String> USUALLY_NAMED = List.of(
            "/etc/default/etcd", "/etc/etcd/etcd.conf", "/etc/etcd.env", "/usr/bin/etcd", "/usr/local/bin/etcd");

    @Override
    public Optional<Deployment> named(StartedBy startedBy, HostFiles files, Optional<StartCommand> running) {
        return service(startedBy.unit(), files, running);
    }

    @Override
    public Optional<Deployment> startedProcess(EtcdProcess process, HostFiles files) {
        return service(process.unit(), files, Optional.of(process.command()));
    }

    private static Optional<Deployment> service(String unit, HostFiles files, Optional<StartCommand> running) {
        return unit.isEmpty() ? Optional.empty() : Optional.of(new ServiceReader(files).read(unit, running));
    }

    @Override
    public List<String> likelyPaths(StartedBy startedBy) {
        String unit = startedBy.equals(StartedBy.UNKNOWN) ? "etcd.service" : startedBy.unit();
        return unit.isEmpty()
                ? List.of()
                : Stream.concat(UnitFile.paths(unit).stream(), USUALLY_NAMED.stream())
                        .toList();
    }

    @Override
    public List<String> folders() {
        return Stream.concat(
                        UnitFile.FOLDERS.stream(),
                        Stream.of(
                                "/etc/systemd/system/multi-user.target.wants",
                                "/etc/systemd/system/default.target.wants"))
                .toList();
    }

    @Override
    public List<Deployment> find(HostFiles files, Predicate<String> otherUnits) {
        Set<String> units = new TreeSet<>();
        folders().stream()
                .flatMap(folder -> files.get(folder).children().stream())
                .map(name -> name.replaceFirst("\\.d$", ""))
                .filter(name -> name.endsWith(".service") && (name.contains("etcd") || otherUnits.test(name)))
                .forEach(units::add);
        // A template counts through its instances, and an alias through the unit that it names.
        units.removeIf(name -> name.endsWith("@.service")
                && units.stream()
                        .anyMatch(other -> !other.equals(name) && other.startsWith(name.replace(".service", ""))));
        files.prefetch(
                units.stream().flatMap(name -> UnitFile.paths(name).stream()).toList());
        units.removeIf(name -> UnitFile.FOLDERS.stream()
                .map(folder -> HostFile.name(files.get(folder + "/" + name).realPath()))
                .anyMatch(real -> !real.equals(name)
                        && !real.contains("@")
                        && (real.equals("null") || real.endsWith(".service"))));
        return units.stream()
                .flatMap(unit -> service(unit, files, Optional.empty()).stream())
                .toList();
    }

    @Override
    public List<Configuration> trace(HostFiles files, Predicate<String> names, Supplier<CommandTracer> tracers) {
        files.prefetch(UnitFile.FOLDERS);
        return UnitFile.FOLDERS.stream()
                .flatMap(folder -> files.get(folder).children().stream())
                .filter(name -> name.endsWith(".service") && names.test(name))
                .distinct()
                .map(unit -> new ServiceReader(tracers.get())
                        .read(unit, Optional.empty())
                        .configuration())
                .toList();
    }

    @Override
    public Optional<StartCommand> unwrap(StartCommand command, CommandTracer tracer) {
        return Snap.unwrap(command, tracer);
    }
}
