package io.etcdtls.deployment.container;

import io.etcdtls.cluster.Blob;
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
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.deployment.systemd.SystemdService;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A member in a container that a systemd unit makes anew at each start. The process may belong to the engine and not
 * to the unit, and the unit's own variables and sandbox stop at the engine's client.
 */
public record ContainerInUnit(SystemdService service, ContainerRun run, ContainerSource source) implements Deployment {
    @Override
    public Configuration configuration() {
        return service.configuration();
    }

    @Override
    public StartedBy startedBy() {
        return service.startedBy();
    }

    @Override
    public Optional<String> definition() {
        return source.generatedFrom().or(service::definition);
    }

    /** A name is the image's, and a user namespace shifts a number, so there the data directory's owner has to tell. */
    @Override
    public String user() {
        String user =
                run.last("--user").map(SourceText::text).orElse(run.image().user());
        boolean shifted = Stream.of("--userns", "--uidmap", "--subuidname")
                .anyMatch(option -> !run.value(option).matches("|host"));
        return shifted || !user.matches("\\d+(:.*)?")
                ? ""
                : user.matches("\\d+:\\d+") ? user : user.replaceFirst(":.*", "") + ":0";
    }

    @Override
    public void requireControl() {}

    @Override
    public Optional<String> discards(String path) {
        if (Mounts.throwaway(run.options()).anyMatch(target -> container().shows(target, path))) {
            return Optional.of(
                    "it is on a tmpfs, an overlay or a volume with no name, which each new container gets afresh");
        }
        if (!container().mounted(path)) {
            return run.last("--volumes-from").isPresent()
                    ? Optional.empty()
                    : Optional.of("it is on no named volume or mount, and goes with the container");
        }
        // Podman mounts from within the unit's sandbox. The other engines leave that to a daemon outside it.
        return run.engine().text().equals("podman")
                ? service.discards(hostPath(path))
                : service.removes(hostPath(path));
    }

    @Override
    public Map<String, String> neededBeside(Settings wanted) throws NotInControl {
        if (endsIfUnhealthy()
                && !run.value("--health-cmd").matches("(?s).*(--cacert|--cert).*")
                && settings().listeners(Side.CLIENT).stream().anyMatch(Url::plain)
                && wanted.listeners(Side.CLIENT).stream().noneMatch(Url::plain)
                && !wanted.has("listen-metrics-urls")) {
            throw new NotInControl(
                    "its health check shows no certificate, and "
                            + run.last("--health-on-failure").orElseThrow().where()
                            + " has the engine end etcd when that fails",
                    "Point the check at an http address in listen-metrics-urls, or take the action on failure out for now.");
        }
        return Map.of();
    }

    @Override
    public List<Map<String, Blob>> edits(SettingsChange change) throws NotInControl {
        return change.settings().isEmpty() && change.mounts().isEmpty()
                ? List.of(Map.of())
                : source.edits(this, change);
    }

    @Override
    public List<String> editedFiles(String folder) {
        return source.editedFiles(this, folder);
    }

    /** The mounts that a change asks for, as values of --volume. */
    public List<String> volumes(SettingsChange change) throws NotInControl {
        List<String> volumes = new ArrayList<>();
        for (String folder : change.mounts()) {
            if (container().mounts().containsKey(folder)) {
                throw new NotInControl(
                        "its container has " + hostPath(folder) + " mounted at " + folder,
                        "Keep the certificates in another folder on the host.");
            }
            // A new label would take an operator's folder away from whatever else reads it.
            volumes.add(plain(folder) + ":" + folder
                    + (run.labelled() && folder.equals(change.folder()) ? ":ro,z" : ":ro"));
        }
        return volumes;
    }

    /** A path on a command line may pass through systemd, a shell and the engine, so it must need no quoting in any. */
    static String plain(String path) throws NotInControl {
        if (!path.matches("/[\\w@+./-]*")) {
            throw new NotInControl(
                    path + " cannot be named in a container's options",
                    "Choose a tls-folder in the plan with only letters, digits and @+./-_ in its path.");
        }
        return path;
    }

    @Override
    public Script activate(Activation activation) {
        // Only a reload runs the generator.
        boolean stale =
                activation.restart() || activation.changed().stream().anyMatch(path -> path.contains(".container"));
        Script script = service.activate(activation, source.generatedFrom().isPresent() && stale);
        if (!activation.restart()
                || (run.last("--pod").isEmpty() && run.last("--pod-id-file").isEmpty())) {
            return script;
        }
        long seconds = Math.max(30, activation.deadline().toSeconds());
        return new Script()
                .then(Script.resource(ContainerInUnit.class, "leave-pod.sh", service.unit(), seconds))
                .add("[ $? = 0 ] || exit 1")
                .then(script);
    }

    @Override
    public boolean started(EtcdProcess process, Predicate<EtcdProcess> byName) {
        if (service.started(process, byName)) {
            return true;
        }
        if (!process.ownRoot() || !byName.test(process)) {
            return false;
        }
        // Members of two clusters may share a host and a name, but not an address.
        Set<String> ours = addresses(settings());
        Set<String> theirs = addresses(process.settings(configuration().files()::get, settings()));
        return ours.isEmpty() || theirs.isEmpty() || !Collections.disjoint(ours, theirs);
    }

    private static Set<String> addresses(Settings settings) {
        return Arrays.stream(Side.values())
                .map(Side::advertise)
                .filter(key -> settings.has(key) && !settings.value(key).contains(SourceText.UNKNOWN))
                .flatMap(key -> settings.urls(key).stream())
                .filter(url -> !((url.loopback() || url.wildcard()) && url.port() == 2379))
                .map(url -> url.host() + " " + url.port())
                .collect(Collectors.toSet());
    }

    /** A unit whose client has detached stays active, whatever becomes of the container. */
    @Override
    public boolean startFailed(RemoteFiles.Shell host) throws IOException {
        if (service.startFailed(host)) {
            return true;
        }
        Optional<String> name = detachedName();
        String engine = run.engine().text();
        return name.isPresent()
                && host.run(Script.resource(ContainerInUnit.class, "ended.sh", service.unit(), engine, name.get()))
                        .ok();
    }

    private Optional<String> detachedName() {
        return run.detached() ? run.name() : Optional.empty();
    }

    /** A container that has been removed has no log, but the journal may have had its last words. */
    @Override
    public Optional<Script> log(Optional<String> since) {
        Optional<Script> journal = service.log(since);
        return detachedName()
                .map(name -> engineLog(run.engine().text(), name, since)
                        .add("[ $? != 0 ] || exit 0")
                        .then(journal.orElseThrow()))
                .or(() -> journal);
    }

    static Script engineLog(String engine, String container, Optional<String> since) {
        return Script.of("timeout 20 {} logs {} -- {} 2>&1", engine, ContainerRun.logOptions(since), container);
    }

    @Override
    public Optional<SourceText> divertsLog(String output) {
        if (!run.detached()) {
            return service.divertsLog(output);
        }
        if (run.value("--log-driver").equals("none")) {
            return run.last("--log-driver").map(driver -> driver.with("--log-driver=none"));
        }
        return run.name().isEmpty() && run.engine().text().equals("docker")
                ? run.last("--detach").map(option -> option.with("--detach with no fixed --name"))
                : Optional.empty();
    }

    @Override
    public Optional<EngineCheck> engineCheck() {
        String consequence = endsIfUnhealthy() ? "The engine then ends etcd." : "";
        // Podman also takes the command as a list in JSON.
        return run.last("--health-cmd")
                .map(line -> line.with(line.text().replace("\",", " ").replace('"', ' ')))
                .map(line -> EngineCheck.of(line, this, consequence));
    }

    private boolean endsIfUnhealthy() {
        return run.value("--health-on-failure").matches("kill|restart|stop");
    }

    @Override
    public Script dependents() {
        return service.dependents();
    }

    private Container container() {
        return configuration().container().orElseThrow();
    }
}
