package io.etcdtls.deployment.compose;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.systemd.UnitCommands;
import io.etcdtls.host.HostFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds Compose services: by their containers' labels, by the units that bring them up, and in the usual folders. */
public final class ComposeKind implements DeploymentKind {
    // Not /home: we would start, as root, whatever any user has put there.
    private static final List<String> FOLDERS =
            List.of("/srv", "/opt", "/root", "/etc/docker/compose", "/etc/compose", "/etc/etcd");
    private static final int MAX_FOLDERS = 200;

    @Override
    public Optional<Deployment> startedProcess(EtcdProcess process, HostFiles files) {
        return EngineContainer.withId(process.containerId(), files)
                .filter(EngineContainer::isService)
                .map(container -> ServiceReader.survey(
                                invocation(container, units(files), files),
                                container.service(),
                                Optional.of(container),
                                files)
                        .read(files));
    }

    /** A unit tells more than the labels do: whether -f is given, and with which variables. */
    private static Invocation invocation(EngineContainer container, List<Invocation> units, HostFiles files) {
        return units.stream()
                .filter(call -> call.services().isEmpty() || call.services().contains(container.service()))
                .filter(call -> call.folder().equals(container.label("project.working_dir")))
                .filter(call -> new Project(call, files, problem -> {}).name().equals(container.label("project")))
                .findFirst()
                .orElseGet(() -> container.invocation(files));
    }

    private static List<Invocation> units(HostFiles files) {
        return UnitCommands.mentioning("compose", files).stream()
                .flatMap(unit -> Invocation.of(unit, files).stream())
                .toList();
    }

    @Override
    public List<String> folders() {
        return FOLDERS;
    }

    @Override
    public List<Deployment> find(HostFiles files, Predicate<String> otherUnits) {
        boolean live = HostSpecifiers.value(files, "H").isPresent();
        if (live && !EngineContainer.engineRuns(files)) {
            return List.of();
        }
        List<Invocation> units = units(files);
        List<EngineContainer> containers = EngineContainer.all(files);
        Map<String, Deployment> found = new LinkedHashMap<>();
        BiConsumer<Invocation, Optional<EngineContainer>> add = (call, container) -> {
            Project project = new Project(call, files, problem -> {});
            // A project that cannot be loaded is reported, if its place is named like etcd.
            List<String> services =
                    project.documents().isEmpty() && call.folder().contains("etcd")
                            ? List.of("etcd")
                            : project.services();
            container.map(made -> List.of(made.service())).orElse(services).stream()
                    .filter(name -> project.documents().isEmpty() || ServiceReader.mayBeEtcd(project, name))
                    .filter(name -> call.services().isEmpty() || call.services().contains(name))
                    .forEach(name -> found.computeIfAbsent(
                            call.folder() + " " + name,
                            key -> ServiceReader.survey(call, name, container, files)
                                    .read(files)));
        };
        containers.stream()
                .filter(EngineContainer::isService)
                .forEach(container -> add.accept(invocation(container, units, files), Optional.of(container)));
        units.forEach(call -> add.accept(call, Optional.empty()));
        // A file alone is a guess, and it must not pass for what started an etcd that Compose did not make.
        if (containers.stream()
                .allMatch(container -> container.isService()
                        || !container.text("/Config/Image").contains("etcd"))) {
            usualFolders(files).forEach(call -> add.accept(call, Optional.empty()));
        }
        return List.copyOf(found.values());
    }

    private static List<Invocation> usualFolders(HostFiles files) {
        List<Invocation> calls = FOLDERS.stream()
                .filter(folder -> files.get(folder).exists())
                .flatMap(folder -> Stream.concat(
                        Stream.of(folder), files.get(folder).children().stream().map(name -> folder + "/" + name)))
                .limit(MAX_FOLDERS)
                .map(Invocation::in)
                .toList();
        files.prefetch(calls.stream()
                .flatMap(call -> call.inFolder(Invocation.MAIN_FILES).stream())
                .toList());
        return calls.stream()
                .filter(call -> call.inFolder(Invocation.MAIN_FILES).stream()
                        .anyMatch(path -> files.get(path).isFile()))
                .toList();
    }
}
