package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A member that the kubelet runs from a manifest. It is changed in that manifest, and restarted by taking it away.
 *
 * @param twins other files that define the same pod
 */
record StaticPod(String manifest, Pod pod, Kubelet kubelet, List<String> twins, Configuration configuration)
        implements Deployment {
    static final String LABEL = "static pod";

    // Every other kind of volume is made for one pod, and so is a volume that names no kind.
    private static final String LASTING_VOLUMES = "hostPath|nfs|iscsi|fc|rbd|cephfs|glusterfs|persistentVolumeClaim";

    @Override
    public String label() {
        return LABEL;
    }

    @Override
    public Optional<String> definition() {
        return Optional.of(manifest);
    }

    @Override
    public Deployment reread(HostFiles files, Optional<StartCommand> running) {
        return PodManifest.read(files, manifest, kubelet);
    }

    /** Without runAsUser the image decides, and etcd's own images run as root. */
    @Override
    public String user() {
        String group = pod.security("runAsGroup");
        return pod.security("runAsUser").isEmpty()
                ? "root"
                : pod.security("runAsUser") + ":" + (group.isEmpty() ? "0" : group);
    }

    @Override
    public List<HealthProbe> probes() {
        return PodProbe.of(pod, manifest).stream()
                .flatMap(probe -> probe.targets().stream())
                .toList();
    }

    @Override
    public void requireNoOwner() throws NotInControl {
        if (manifest.contains("/agent/pod-manifests/")) {
            throw new NotInControl(
                    "RKE2 writes " + manifest
                            + ", etcd's config file and its certificates each time it starts, and would overwrite the change",
                    "Use \"rke2 certificate rotate\" or \"rke2 certificate rotate-ca\", and etcd-arg in RKE2's config.yaml.");
        }
        if (pod.namespace().equals("openshift-etcd")) {
            throw new NotInControl(
                    "OpenShift's cluster-etcd-operator writes " + manifest
                            + " and etcd's certificates, and would overwrite the change",
                    "Let the operator renew them, through the secrets in the openshift-etcd namespace.");
        }
    }

    @Override
    public void requireControl() throws NotInControl {
        requireNoOwner();
        if (command().isEmpty()) {
            throw new NotInControl("no container of " + manifest + " can be followed to etcd");
        }
        if (!twins.isEmpty()) {
            throw new NotInControl(
                    twins.get(0) + " defines the same pod as " + manifest + ", and the kubelet may run it instead",
                    "Move the one that is a copy out of " + HostFile.parent(manifest) + ".");
        }
        // The container outlives its kubelet, so a healthy member does not show that anything would restart it.
        if (!kubelet.watches(manifest)) {
            throw new NotInControl(
                    "no running kubelet watches " + HostFile.parent(manifest) + ", so nothing would restart the pod",
                    "Start the kubelet, with that folder as its staticPodPath.");
        }
    }

    /** A new host's kubelet may be stopped to keep the pod from starting. With no data, there is no container for it to restart. */
    StaticPod awaitingItsKubelet(HostFiles files) {
        if (!kubelet.live()
                || !kubelet.paths().isEmpty()
                || command().isEmpty()
                || discards(settings().dataFolder()).isPresent()) {
            return this;
        }
        HostFile data = files.get(hostPath(settings().dataFolder()));
        boolean unused = !data.exists()
                || (data.kind() == HostFile.Kind.FOLDER && !data.children().contains("member"));
        return unused
                ? new StaticPod(manifest, pod, kubelet.watching(HostFile.parent(manifest)), twins, configuration)
                : this;
    }

    /** A restart deletes the pod, and the next one has another uid. */
    @Override
    public Optional<String> discards(String path) {
        Function<Yaml, String> target = mount -> mount.at("mountPath").text().replaceFirst("/*$", "/");
        Optional<Yaml> mount = pod.container().at("volumeMounts").items().stream()
                .filter(one -> (path + "/").startsWith(target.apply(one)))
                .max(Comparator.comparingInt(one -> target.apply(one).length()));
        if (mount.isEmpty()) {
            return Optional.of("it is on no volume, and goes with the container");
        }
        String name = mount.get().at("name").text();
        boolean lasts = pod.spec().at("volumes").items().stream()
                .filter(volume -> volume.at("name").text().equals(name))
                .flatMap(volume -> volume.fields().keySet().stream())
                .anyMatch(kind -> kind.matches(LASTING_VOLUMES));
        if (!lasts) {
            return Optional.of("the volume \"" + name + "\" is an emptyDir or the like, and goes with the pod");
        }
        boolean byUid = pod.container().at("env").items().stream()
                .filter(variable ->
                        variable.at("valueFrom", "fieldRef", "fieldPath").text().equals("metadata.uid"))
                .anyMatch(variable -> mount.get()
                        .at("subPathExpr")
                        .text()
                        .contains("$(" + variable.at("name").text() + ")"));
        return byUid ? Optional.of("its subPathExpr names another folder for each new pod") : Optional.empty();
    }

    @Override
    public Map<String, String> neededBeside(Settings wanted) throws NotInControl {
        return new ProbeMove(this, wanted).settings();
    }

    @Override
    public List<Map<String, Blob>> edits(SettingsChange change) throws NotInControl {
        return new ManifestEdit(this, change).ways();
    }

    /** Where the manifest was read: its own place, unless a restart has left it out. */
    String source() {
        return configuration.files().get(manifest).exists() ? manifest : ManifestFolder.waiting(manifest);
    }

    @Override
    public List<String> editedFiles(String folder) {
        return List.of(manifest);
    }

    @Override
    public Map<String, String> standIns() {
        return Map.of(manifest, ManifestFolder.waiting(manifest));
    }

    @Override
    public Script activate(Activation activation) {
        return apply(Script.of(":"), activation);
    }

    /** The kubelet ignores a manifest that has not changed, and is slow to replace a pod whose manifest has. */
    @Override
    public Script apply(Script write, Activation activation) {
        Script script = Script.resource(StaticPod.class, "restart.sh", manifest, ManifestFolder.waiting(manifest));
        if (!activation.restart()
                && !activation.quorum()
                && activation.process().isEmpty()) {
            // The pod of a host that is being enrolled must not start before "member add", so a manifest that is out
            // stays out.
            script.add("[ -e \"$manifest\" ] || trap - EXIT");
        }
        script.then(write).add("[ $? = 0 ] || exit 1");
        return activation.restart()
                ? script.add(
                        "restart_pod {} {} {}",
                        kubelet.folder(),
                        activation.deadline().toSeconds(),
                        activation
                                .process()
                                .map(old -> List.of((long) old.pid(), old.startTicks()))
                                .orElse(List.of()))
                : script.add("[ -L \"$manifest\" ] || [ ! -e \"$manifest\" ] || move_in");
    }

    @Override
    public boolean startFailed(RemoteFiles.Shell host) throws IOException {
        return host.run(logScript("failed")).ok();
    }

    @Override
    public Optional<Script> log(Optional<String> since) {
        return Optional.of(logScript(since.orElse("recent")));
    }

    @Override
    public Optional<SourceText> divertsLog(String output) {
        if (!output.equals("systemd/journal")) {
            return Optional.empty();
        }
        return Optional.of(new SourceText("log-outputs=" + output, settings().where("log-outputs", manifest)));
    }

    private Script logScript(String asked) {
        return Script.resource(
                StaticPod.class,
                "log.sh",
                kubelet.logs(),
                pod.namespace(),
                pod.name(),
                kubelet.node(),
                pod.container().at("name").text(),
                manifest,
                asked);
    }
}
