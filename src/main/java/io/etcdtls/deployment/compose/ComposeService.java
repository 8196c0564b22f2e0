package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Container;
import io.etcdtls.deployment.ContainerRun;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EngineCheck;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.deployment.systemd.SystemdKind;
import io.etcdtls.deployment.systemd.UnitCommands;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A member that is a service of a Compose project. A restart replaces its container.
 *
 * @param otherMembers the project's other services that run etcd
 * @param guests the services that live in this one's network
 */
record ComposeService(
        ServiceReader reader,
        Definition service,
        List<Mount> mounts,
        List<String> otherMembers,
        List<String> guests,
        Configuration configuration)
        implements Deployment {
    static final String LABEL = "compose service";

    String name() {
        return reader.name();
    }

    @Override
    public String label() {
        return LABEL + " " + name();
    }

    @Override
    public Optional<String> definition() {
        return Optional.of(service.layers().stream()
                .findFirst()
                .map(layer -> layer.file().path())
                .orElse(reader.invocation().folder()));
    }

    @Override
    public Deployment reread(HostFiles files, Optional<StartCommand> running) {
        return reader.read(files);
    }

    /** Numbers only: a name is the image's, and means nothing on the host. */
    @Override
    public String user() {
        String user = service.text("user")
                .map(SourceText::text)
                .orElse(reader.image().user())
                .replace("root", "0");
        return user.isEmpty() ? "0:0" : user.matches("\\d+") ? user + ":0" : user.matches("\\d+:\\d+") ? user : "";
    }

    @Override
    public void requireControl() throws NotInControl {
        if (command().isEmpty()) {
            throw new NotInControl("the " + label() + " cannot be followed to etcd");
        }
        if (!guests.isEmpty()) {
            throw new NotInControl(
                    "a new container would cut " + String.join(" and ", guests) + " off, which uses its network");
        }
        Invocation call = reader.invocation();
        List<String> all = service.project().services();
        boolean alone = (call.services().isEmpty() ? all : call.services()).equals(List.of(name()));
        if (call.attached() && (!alone || (hooks(".*\\bdown\\b.*") && all.size() > 1))) {
            throw new NotInControl(
                    unitName()
                            + " stays attached to Compose, so a restart of etcd would take the project's other services along",
                    "Let the unit run \"up -d\", with Type=oneshot and RemainAfterExit=yes.");
        }
        if (reader.cannotHandOn() && (call.attached() ? !unitStartsAfresh() : hasUnnamedVolume())) {
            throw new NotInControl(
                    "on Docker 26 and later, Compose 1 would stop etcd and then crash on ContainerConfig, as "
                            + (call.attached()
                                    ? unitName() + " has it replace the container"
                                    : "it hands on a volume with no name"),
                    "Install Compose 2, and bring the service up with \"docker compose\", one member at a time.");
        }
    }

    private boolean hasUnnamedVolume() {
        return mounts.stream().anyMatch(mount -> mount.source().isEmpty());
    }

    /** Whether the unit's next container inherits nothing from the present one. */
    private boolean unitStartsAfresh() {
        return hooks(".*\\b(down|rm)\\b.*")
                || reader.invocation().unit().stream()
                        .flatMap(unit -> unit.starts().stream())
                        .anyMatch(words -> String.join(" ", words).matches("(?s).* (-V|--renew-anon-volumes)\\b.*"));
    }

    /** Compose hands a volume with no name on to the next container, unless the unit removes or renews it. */
    @Override
    public Optional<String> discards(String path) {
        Optional<Container> inside = configuration.container();
        if (inside.isPresent()
                && service.tmpfs().anyMatch(target -> inside.get().shows(target, path))) {
            return Optional.of("it is on a tmpfs, which goes with the container");
        }
        Optional<Mount> holder = mounts.stream()
                .filter(mount -> mount.holds(path))
                .max(Comparator.comparingInt(mount -> mount.target().length()));
        if (holder.isEmpty()) {
            return Optional.of("it is on no volume, and goes with the container");
        }
        boolean dropped =
                holder.get().source().isEmpty() ? unitStartsAfresh() : hooks(".*\\bdown\\b.* (-v|--volumes)\\b.*");
        return reader.invocation().attached() && !holder.get().bind() && dropped
                ? Optional.of("a restart of " + unitName() + " would drop the volume")
                : Optional.empty();
    }

    private boolean hooks(String pattern) {
        return reader.invocation().unit().stream()
                .flatMap(unit -> unit.hooks().stream())
                .anyMatch(line -> line.matches(pattern));
    }

    private String unitName() {
        return reader.invocation().unit().map(UnitCommands::unit).orElse("");
    }

    /** An attached "up" ends with its container, and systemd would then stop the new one. So the unit does the restart. */
    private Optional<Deployment> attachedUnit() {
        return reader.invocation().attached()
                ? new SystemdKind().named(StartedBy.service(unitName()), HostFile::absent, Optional.empty())
                : Optional.empty();
    }

    @Override
    public List<Map<String, Blob>> edits(SettingsChange change) throws NotInControl {
        return List.of(new ProjectEdit(this).write(change));
    }

    @Override
    public List<String> editedFiles(String folder) {
        Set<String> paths = new LinkedHashSet<>();
        service.project().documents().forEach(document -> paths.add(document.path()));
        service.layers().forEach(layer -> paths.add(layer.file().path()));
        service.project().newOverride().ifPresent(paths::add);
        return List.copyOf(paths);
    }

    @Override
    public Script activate(Activation activation) {
        if (!activation.restart()) {
            return Script.of(":");
        }
        return attachedUnit().map(unit -> unit.activate(activation)).orElseGet(() -> {
            Script script = Script.of("export HOME=/root");
            service.project().neededFromUnit().forEach((name, value) -> script.add("export {}", name + "=" + value));
            return script.then(Script.resource(
                    ComposeService.class,
                    "recreate.sh",
                    reader.invocation().folder(),
                    name(),
                    reader.image().name().text(),
                    reader.imageId(),
                    reader.container().map(made -> made.label("version")).orElse(""),
                    hasUnnamedVolume(),
                    Math.max(30, activation.deadline().toSeconds()),
                    reader.invocation().options()));
        });
    }

    /** Each restart brings a new container id. Two projects may use one member name, but not one peer address. */
    @Override
    public boolean started(EtcdProcess process, Predicate<EtcdProcess> byName) {
        if (!process.ownRoot()) {
            return false;
        }
        if (reader.container().map(made -> made.text("/Id")).equals(Optional.of(process.containerId()))) {
            return true;
        }
        Settings running = process.settings(HostFile::absent, settings());
        List<String> ours = peerAddresses(settings());
        return byName.test(process)
                && (!running.has(Side.PEER.advertise())
                        || ours.isEmpty()
                        || !Collections.disjoint(peerAddresses(running), ours));
    }

    private static List<String> peerAddresses(Settings settings) {
        return settings.urls(Side.PEER.advertise()).stream().map(Url::authority).toList();
    }

    @Override
    public boolean startFailed(RemoteFiles.Shell host) throws IOException {
        Optional<Deployment> unit = attachedUnit();
        return unit.isPresent()
                ? unit.get().startFailed(host)
                : host.run(Script.of("timeout 10 {} --format '{{.Status}}'", newestContainer()))
                        .out()
                        .matches("(?s)(Exited|Restarting|Dead).*");
    }

    @Override
    public Optional<Script> log(Optional<String> since) {
        return Optional.of(Script.of(
                "id=$(timeout 10 {} -q) && [ -n \"$id\" ] && timeout 10 docker logs {} \"$id\" 2>&1",
                newestContainer(),
                ContainerRun.logOptions(since)));
    }

    private List<String> newestContainer() {
        List<String> words = new ArrayList<>(List.of("docker", "ps", "--latest"));
        Stream.of("project=" + reader.invocation().name(), "service=" + name(), "oneoff=False")
                .forEach(label -> words.addAll(List.of("--filter", "label=com.docker.compose." + label)));
        return words;
    }

    @Override
    public Optional<SourceText> divertsLog(String output) {
        return service.last("logging")
                .filter(entry -> output.matches("default|stderr|stdout")
                        && entry.node().at("driver").text().equals("none"))
                .map(entry -> new SourceText(
                        "driver: none", entry.file().where(entry.node().at("driver"))));
    }

    @Override
    public Optional<EngineCheck> engineCheck() {
        List<Definition.Entry> layers = service.all("healthcheck");
        if (layers.stream().anyMatch(entry -> entry.node().at("disable").text().equals("true"))) {
            return Optional.empty();
        }
        Project project = service.project();
        List<String> waiting = project.services().stream()
                .filter(other -> Definition.of(project, other).all("depends_on").stream()
                        .anyMatch(entry ->
                                entry.node().at(name(), "condition").text().equals("service_healthy")))
                .toList();
        return layers.stream()
                .filter(entry -> entry.node().fields().containsKey("test"))
                .reduce((earlier, later) -> later)
                .map(entry -> {
                    Yaml test = entry.node().at("test");
                    String line = (test.kind() == Yaml.Kind.LIST ? test.items().stream() : Stream.of(test))
                            .map(word -> project.value(entry.file(), word).text())
                            .collect(Collectors.joining(" "));
                    String consequence =
                            waiting.isEmpty() ? "" : "Compose then never starts " + String.join(" or ", waiting) + ".";
                    return EngineCheck.of(new SourceText(line, entry.file().where(test)), this, consequence);
                });
    }

    @Override
    public Script dependents() {
        return attachedUnit().map(Deployment::dependents).orElse(Script.of(":"));
    }
}
