package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.audited.BundledKind;
import io.etcdtls.deployment.audited.InitScriptKind;
import io.etcdtls.deployment.audited.SupervisordKind;
import io.etcdtls.deployment.command.RestartCommandKind;
import io.etcdtls.deployment.compose.ComposeKind;
import io.etcdtls.deployment.container.ContainerKind;
import io.etcdtls.deployment.pod.StaticPodKind;
import io.etcdtls.deployment.quadlet.QuadletKind;
import io.etcdtls.deployment.systemd.SystemdKind;
import io.etcdtls.deployment.unknown.UnknownDeployment;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds and reads the ways that etcd is started on a host. */
public final class Deployments {
    /** The one place outside its sub-package that names a kind. The first to answer wins. */
    static final List<DeploymentKind> KINDS = List.of(
            new RestartCommandKind(),
            new BundledKind(),
            new QuadletKind(),
            new SystemdKind(),
            new ContainerKind(),
            new StaticPodKind(),
            new ComposeKind(),
            new SupervisordKind(),
            new InitScriptKind());

    private Deployments() {}

    /** The deployment that a plan names. */
    public static Deployment read(StartedBy startedBy, HostFiles files, Optional<StartCommand> running) {
        return first(kind -> kind.named(startedBy, files, running)).orElseGet(() -> unknown(startedBy));
    }

    /** Stands in where nothing was found, or the host could not be examined. */
    public static Deployment unknown(StartedBy startedBy) {
        return new UnknownDeployment(startedBy);
    }

    /** The files that reading a member will ask for first. */
    public static List<String> likelyPaths(StartedBy startedBy) {
        return KINDS.stream()
                .flatMap(kind -> kind.likelyPaths(startedBy).stream())
                .toList();
    }

    /** What started a process. Empty when the plan names something else. */
    public static Optional<Deployment> of(EtcdProcess process, StartedBy named, HostFiles files) {
        // Nothing on the host ties a process to a restart command, so the plan's word counts.
        if (!named.restartCommand().isEmpty()) {
            return Optional.of(read(named, files, Optional.of(process.command())));
        }
        Deployment parent =
                first(kind -> kind.startedProcess(process, files)).orElseGet(() -> unknown(StartedBy.UNKNOWN));
        Deployment found;
        if (parent.command().isPresent()) {
            found = parent;
        } else if (process.ownRoot()) {
            found = container(
                            process, process.settings(files, parent.settings()).name(), named, files)
                    .or(() -> parent.problems().isEmpty()
                            ? first(kind -> kind.unclaimed(process, files))
                            : Optional.empty())
                    .orElse(parent);
        } else {
            found = withoutUnit(process, named, parent, files);
        }
        return named.equals(StartedBy.UNKNOWN) || named.equals(found.startedBy())
                ? Optional.of(found)
                : Optional.empty();
    }

    /** A supervisor or an init script leaves no sure mark on a process, so the member's name and data folder have to tell. */
    private static Deployment withoutUnit(EtcdProcess process, StartedBy named, Deployment parent, HostFiles files) {
        if (!named.equals(StartedBy.UNKNOWN) || !parent.problems().isEmpty()) {
            return parent;
        }
        Settings running = process.settings(files, Settings.NONE);
        return withoutUnit(files).stream()
                .filter(found ->
                        Collections.disjoint(found.settings().differences(running), List.of("name", "data-dir")))
                .findFirst()
                .orElse(parent);
    }

    private static List<Deployment> withoutUnit(HostFiles files) {
        return KINDS.stream()
                .flatMap(kind -> kind.findWithoutUnit(files).stream())
                .filter(found -> found.command().isPresent())
                .toList();
    }

    /** A container's process belongs to its runtime, not to whatever asked for it, so the member's name has to tell. */
    private static Optional<Deployment> container(EtcdProcess process, String name, StartedBy named, HostFiles files) {
        Stream<Supplier<List<Deployment>>> searches = Stream.of(
                () -> named.equals(StartedBy.UNKNOWN) ? List.of() : List.of(read(named, files, Optional.empty())),
                () -> find(files, unit -> false),
                () -> find(files, unitsThatMentionEtcd(files)::contains));
        return searches.flatMap(search -> search.get().stream())
                .filter(Deployment::inContainer)
                .filter(deployment -> deployment.settings().name().equals(name)
                        || deployment.settings().name().contains(SourceText.UNKNOWN))
                .filter(deployment -> KINDS.stream().noneMatch(kind -> kind.rulesOut(deployment, process, files)))
                .findFirst();
    }

    private static List<String> unitsThatMentionEtcd(HostFiles files) {
        return HostSpecifiers.answer(files, "grep", "-rls", "--include=*.service", "etcd", "/etc/systemd/system")
                .orElse("")
                .lines()
                .map(HostFile::name)
                .toList();
    }

    /** The file that etcd finds at a path. Where a container finds none for want of a mount, it says so. */
    public static HostFile explain(Deployment deployment, String path, HostFile found) {
        Configuration read = deployment.configuration();
        Optional<Container> container = read.container();
        if (found.exists()
                || read.command().isEmpty()
                || container.isEmpty()
                || container.get().mounted(read.absolute(path))) {
            return found;
        }
        return HostFile.unreadable(
                path,
                HostFile.parent(path) + " is not mounted in the "
                        + container.get().label());
    }

    /** What would start etcd on a live host where none runs. */
    public static List<Deployment> stopped(StartedBy named, HostFiles files, RemoteFiles.Shell host)
            throws IOException {
        if (!named.equals(StartedBy.UNKNOWN)) {
            return Stream.of(read(named, files, Optional.empty()))
                    .filter(deployment -> deployment.command().isPresent()
                            || !deployment.problems().isEmpty())
                    .toList();
        }
        List<String> units = host.run(Script.of(
                        "grep -ls '^ExecStart=.*etcd' /etc/systemd/system/*.service /usr/lib/systemd/system/*.service"))
                .out()
                .lines()
                .map(HostFile::name)
                .toList();
        return find(
                files,
                Stream.concat(units.stream(), unitsThatMentionEtcd(files).stream())
                        .toList()::contains);
    }

    /** Everything in a copy of a host that starts etcd, or that is named like it and cannot be read. */
    public static List<Deployment> find(HostFiles files) {
        return find(files, unit -> true);
    }

    private static List<Deployment> find(HostFiles files, Predicate<String> otherUnits) {
        files.prefetch(KINDS.stream().flatMap(kind -> kind.folders().stream()).toList());
        Set<StartedBy> seen = new HashSet<>();
        List<Deployment> found = KINDS.stream()
                .flatMap(kind -> kind.find(files, otherUnits).stream())
                .map(Deployments::claimed)
                .filter(deployment -> deployment.command().isPresent()
                        || (deployment.definition().orElse("").contains("etcd")
                                && !deployment.problems().isEmpty()))
                // A generated unit is found a second time, after the file that it is made from.
                .filter(deployment -> deployment.startedBy().unit().isEmpty() || seen.add(deployment.startedBy()))
                .toList();
        // A package's unit that nobody configured is not a member beside one that somebody did.
        if (!configured(found).isEmpty()) {
            return configured(found);
        }
        List<Deployment> others = withoutUnit(files);
        return !configured(others).isEmpty() ? configured(others) : found.isEmpty() ? others : found;
    }

    private static List<Deployment> configured(List<Deployment> found) {
        return found.stream()
                .filter(deployment -> deployment.command().isEmpty()
                        || deployment.settings().has("config-file")
                        || deployment.settings().all().keySet().stream().anyMatch(key -> key.endsWith("-urls")))
                .toList();
    }

    /** The API servers and gRPC proxies that are started by units or manifests with these names. */
    public static List<ClientProgram> clients(HostFiles files, Predicate<String> names) {
        return KINDS.stream()
                .flatMap(kind ->
                        kind.trace(files, names, () -> new CommandTracer(files, ClientProgram::startedBy)).stream())
                .flatMap(found -> found.command().map(call -> ClientProgram.of(call, found, files)).stream())
                .distinct()
                .toList();
    }

    private static Optional<Deployment> first(Function<DeploymentKind, Optional<Deployment>> question) {
        return KINDS.stream()
                .map(question)
                .flatMap(Optional::stream)
                .findFirst()
                .map(Deployments::claimed);
    }

    private static Deployment claimed(Deployment found) {
        Deployment owner = found;
        for (DeploymentKind kind : KINDS) {
            owner = kind.claim(owner);
        }
        return owner;
    }
}
