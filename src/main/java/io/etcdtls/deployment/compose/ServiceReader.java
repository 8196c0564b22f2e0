package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.EtcdImage;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Reads a service from a host's files, with what the engine said of it at the survey.
 *
 * @param imageId what the image's name stood for then, or empty
 * @param cannotHandOn whether this host's Compose crashes when it hands a container's volumes on to the next
 * @param surveyed a digest of the service's other keys then, to notice an edit during a run
 */
record ServiceReader(
        Invocation invocation,
        String name,
        Optional<EngineContainer> container,
        EtcdImage image,
        String imageId,
        boolean cannotHandOn,
        Map<String, String> surveyed) {
    private static final String VOLUMES = "/var/lib/docker/volumes/";

    static ServiceReader survey(
            Invocation invocation, String name, Optional<EngineContainer> container, HostFiles host) {
        Project project = new Project(invocation, host, problem -> {});
        Definition service = Definition.of(project, name);
        // An image that is built has a name that Compose makes up.
        SourceText image = service.text("image")
                .orElse(new SourceText(
                        container.map(made -> made.text("/Config/Image")).orElse(project.name() + "-" + name),
                        invocation.folder()));
        return new ServiceReader(
                invocation.named(project.name()),
                name,
                container,
                EtcdImage.of("docker", image, EngineContainer.engineRuns(host) ? host : HostFile::absent),
                container
                        .flatMap(made -> HostSpecifiers.answer(
                                host, "docker", "image", "inspect", "--format", "{{.Id}}", "--", image.text()))
                        .orElse(""),
                container.filter(made -> made.label("version").startsWith("1.")).isPresent() && cannotHandOn(host),
                others(service));
    }

    /**
     * Compose 1 reads an image's ContainerConfig for that, which version 1.45 of the engine's API (Docker 26) has
     * dropped. Before 1.27, Compose asks for an older version.
     */
    private static boolean cannotHandOn(HostFiles host) {
        return isWithin("1.45-", host, "docker", "version", "--format", "{{.Server.APIVersion}}")
                && isWithin("1.27-2.0", host, "docker-compose", "version", "--short");
    }

    private static boolean isWithin(String range, HostFiles host, String... question) {
        return HostSpecifiers.answer(host, question)
                .flatMap(Version::find)
                .filter(version -> version.within(range))
                .isPresent();
    }

    private static Map<String, String> others(Definition service) {
        try {
            return service.others();
        } catch (IllegalArgumentException e) {
            return Map.of("service", Failure.reason(e));
        }
    }

    /** Whether a service is worth asking the engine about. */
    static boolean mayBeEtcd(Project project, String name) {
        Definition service = Definition.of(project, name);
        return service.text("image").map(SourceText::text).orElse(name).contains("etcd")
                || Stream.of("entrypoint", "command")
                        .flatMap(key -> service.words(key).stream())
                        .flatMap(List::stream)
                        .anyMatch(word -> word.text().matches("(?s)(.*[/ ])?etcd( .*)?"));
    }

    ComposeService read(HostFiles host) {
        CommandTracer tracer = new CommandTracer(host);
        Project project = new Project(invocation, tracer.files(), tracer::report);
        Definition service = Definition.of(project, name);
        Map<Mount, String> mounts = mounts(service);
        Optional<StartCommand> etcd = Optional.empty();
        if (!service.layers().isEmpty()) {
            etcd = start(service, image, mounts, tracer);
            OverrideFile.hiddenEdits(service).forEach(tracer::report);
            pending(service).forEach(tracer::report);
        }
        // What is wrong with other services is theirs, so they are read apart.
        Project whole = new Project(invocation, tracer.files(), problem -> {});
        List<String> otherMembers = whole.services().stream()
                .filter(other -> !other.equals(name) && isMember(whole, other, tracer.files()))
                .toList();
        List<String> guests = whole.services().stream()
                .filter(other -> Definition.of(whole, other)
                        .text("network_mode")
                        .filter(mode -> mode.text().equals("service:" + name))
                        .isPresent())
                .toList();
        return new ComposeService(
                this, service, List.copyOf(mounts.keySet()), otherMembers, guests, tracer.configuration(etcd));
    }

    private static boolean isMember(Project project, String name, HostFiles host) {
        Definition service = Definition.of(project, name);
        SourceText image = service.text("image").orElse(new SourceText(name, ""));
        // A browser or an exporter for etcd is named like it too, but has no listeners to set.
        CommandTracer tracer = new CommandTracer(host);
        return mayBeEtcd(project, name)
                && tracer
                        .configuration(
                                start(service, EtcdImage.of("docker", image, HostFile::absent), Map.of(), tracer))
                        .settings()
                        .all()
                        .keySet()
                        .stream()
                        .anyMatch(key -> key.matches("listen-.*-urls|config-file"));
    }

    private static Optional<StartCommand> start(
            Definition service, EtcdImage image, Map<Mount, String> mounts, CommandTracer tracer) {
        Map<String, String> byTarget = new HashMap<>();
        mounts.forEach((mount, onHost) -> byTarget.put(mount.target(), onHost));
        Container inside = new Container(ComposeService.LABEL, image.name().text(), byTarget);
        tracer.enter(inside);
        tracer.changeTo(image.workingFolder());
        service.text("working_dir").ifPresent(folder -> tracer.changeTo(folder.text()));
        try {
            return tracer.follow(image.start(
                    service.words("entrypoint"),
                    service.words("command").orElse(List.of()),
                    service.environment(),
                    inside,
                    tracer.files()));
        } catch (IllegalArgumentException e) {
            tracer.report(ConfigProblem.malformed(
                    image.name().where(), "The command cannot be followed: " + Failure.reason(e) + ".", "Correct it."));
            return Optional.empty();
        }
    }

    /** Each mount of a new container, and where the host keeps it. Compose hands the volumes that have no name on to it. */
    private Map<Mount, String> mounts(Definition service) {
        Map<Mount, String> present = container.map(EngineContainer::mounts).orElse(Map.of());
        Map<Mount, String> mounts = new LinkedHashMap<>(present);
        mounts.keySet()
                .removeIf(mount -> !mount.source().isEmpty()
                        && service.last("volumes_from").isEmpty());
        for (Mount mount : service.mounts()) {
            if (!mount.source().isEmpty()) {
                mounts.keySet().removeIf(other -> other.target().equals(mount.target()));
                mounts.put(
                        mount,
                        mount.bind()
                                ? mount.source()
                                : present.getOrDefault(mount, VOLUMES + mount.source() + "/_data"));
            }
        }
        return mounts;
    }

    /** A new container takes all that the files say, not only etcd's settings. */
    private List<ConfigProblem> pending(Definition service) {
        Map<String, String> now = others(service);
        Set<String> keys = new TreeSet<>(
                container.map(made -> made.differences(service, image)).orElse(List.of()));
        Stream.concat(now.keySet().stream(), surveyed.keySet().stream())
                .filter(key -> !Objects.equals(now.get(key), surveyed.get(key)))
                .forEach(keys::add);
        String remedy =
                "A restart would apply this. Undo it, or apply it with etcdtls restart first. Variables that only your shell has belong in .env.";
        Document.Layer first = service.layers().get(0);
        List<ConfigProblem> problems = new ArrayList<>();
        keys.forEach(key -> problems.add(new ConfigProblem(
                ConfigProblem.Kind.PENDING,
                service.last(key)
                        .map(entry -> entry.file().where(entry.node()))
                        .orElse(first.file().where(first.service())),
                "The files give the service " + name + " another \"" + key + "\" than its container has.",
                remedy)));
        if (!keys.contains("image")
                && container
                        .filter(made -> !made.text("/Image").equals(imageId))
                        .isPresent()) {
            problems.add(new ConfigProblem(
                    ConfigProblem.Kind.PENDING,
                    image.name().where(),
                    image.name().text()
                            + " no longer names the image that the container was made from, as after a pull.",
                    remedy));
        }
        return problems;
    }
}
