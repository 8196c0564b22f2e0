package io.etcdtls.deployment;

import io.etcdtls.host.Entry;
import io.etcdtls.host.HostFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds and reads the ways that etcd is started on a host. */
public final class Launches {
    private Launches() {}

    public static Launch read(HostFiles files, Starter starter, Optional<Invocation> running) {
        return switch (starter.kind()) {
            case UNIT -> new UnitLaunch(files).read(starter, running);
            case POD -> PodLaunch.read(files, starter);
            case COMMAND -> command(files, starter, running);
            case UNKNOWN -> Launch.unknown(starter, List.of());
        };
    }

    /** The files that reading this starter will ask for first. */
    public static List<String> likelyPaths(Starter starter) {
        return starter.kind() == Starter.Kind.UNIT ? Unit.paths(starter.name()) : List.of(starter.file());
    }

    /**
     * Everything on the host that starts etcd, or that is named like it and cannot be read.
     *
     * @param otherUnits which units to read besides those named like etcd
     */
    public static List<Launch> find(HostFiles files, Predicate<String> otherUnits) {
        List<String> wants =
                List.of("/etc/systemd/system/multi-user.target.wants", "/etc/systemd/system/default.target.wants");
        List<String> folders =
                Stream.concat(Unit.FOLDERS.stream(), wants.stream()).toList();
        files.prefetch(
                Stream.concat(folders.stream(), PodLaunch.FOLDERS.stream()).toList());
        Set<String> units = new TreeSet<>();
        folders.stream()
                .flatMap(folder -> files.get(folder).children().stream())
                .map(name -> name.replaceFirst("\\.d$", ""))
                .filter(name -> name.endsWith(".service") && (name.contains("etcd") || otherUnits.test(name)))
                .forEach(units::add);
        // A template counts through its instances, and an alias through the unit that it names.
        units.removeIf(name -> name.endsWith("@.service")
                && units.stream()
                        .anyMatch(other -> !other.equals(name) && other.startsWith(name.replace(".service", ""))));
        files.prefetch(units.stream().flatMap(name -> Unit.paths(name).stream()).toList());
        units.removeIf(name -> Unit.FOLDERS.stream()
                .map(folder -> HostFiles.name(files.get(folder + "/" + name).realPath()))
                .anyMatch(real -> !real.equals(name)
                        && !real.contains("@")
                        && (real.equals("null") || real.endsWith(".service"))));
        Stream<Starter> pods = PodLaunch.FOLDERS.stream()
                .flatMap(folder -> files.get(folder).children().stream()
                        .map(name -> new Starter(Starter.Kind.POD, folder + "/" + name, "")));
        List<Launch> found = Stream.concat(units.stream().map(Starter::unit), pods)
                .map(starter -> read(files, starter, Optional.empty()))
                .filter(launch -> launch.invocation().isPresent()
                        || (launch.starter().name().contains("etcd")
                                && !launch.notes().isEmpty()))
                .toList();
        // A package's unit that nobody configured is not a member beside one that somebody did.
        List<Launch> configured = found.stream()
                .filter(launch -> launch.invocation().isEmpty()
                        || launch.settings().has("config-file")
                        || launch.settings().all().keySet().stream().anyMatch(key -> key.endsWith("-urls")))
                .toList();
        return configured.isEmpty() ? found : configured;
    }

    /** The settings of a running process, each placed in the file that agrees with it. */
    public static Settings running(EtcdProcess process, HostFiles files, Launch launch) {
        Settings actual =
                SettingsReader.read(process.invocation(), path -> files.get(process.hostPath(path)), note -> {});
        Map<String, Setting> placed = new HashMap<>(actual.all());
        placed.replaceAll(
                (key, setting) -> setting.value().equals(launch.settings().value(key))
                        ? launch.settings().all().getOrDefault(key, setting)
                        : setting);
        return new Settings(placed);
    }

    /** Without systemd, all that is known is the process and the file that the plan names. */
    private static Launch command(HostFiles files, Starter starter, Optional<Invocation> running) {
        Trail trail = new Trail(files);
        Map<String, Located> variables =
                new HashMap<>(running.map(Invocation::variables).orElse(Map.of()));
        if (!starter.file().isEmpty()) {
            Entry file = files.get(starter.file());
            if (!file.isFile()) {
                return Launch.unknown(
                        starter,
                        List.of(new Note(
                                Note.Kind.MALFORMED,
                                starter.file(),
                                "The plan's environment-file cannot be read: " + file.problem() + ".",
                                "Correct the path in the plan.")));
            }
            EnvironmentFile.systemd(
                            starter.file(),
                            file.content().text().replaceAll("(?m)^[ \\t]*export[ \\t]+", ""),
                            trail.notes::add)
                    .forEach(line -> variables.put(line.name(), line.value()));
        }
        List<Located> arguments =
                running.map(Invocation::arguments).orElse(List.of(new Located("etcd", starter.file())));
        return Launch.of(starter, Optional.of(new Invocation(arguments, variables)), trail, files, "", List.of());
    }
}
