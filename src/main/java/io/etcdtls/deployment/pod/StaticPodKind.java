package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Script;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds static pods where the kubelet looks, or else where kubeadm, RKE2, OpenShift and the kubelet's manual put them. */
public final class StaticPodKind implements DeploymentKind {
    private static final List<String> USUAL = List.of(
            "/etc/kubernetes/manifests",
            "/var/lib/rancher/rke2/agent/pod-manifests",
            "/etc/origin/node/pods",
            "/etc/kubelet.d");

    @Override
    public Script hostValues() {
        return Kubelet.script();
    }

    @Override
    public List<String> folders() {
        return Stream.concat(
                        Stream.of(Kubelet.USUAL_CONFIG),
                        USUAL.stream().flatMap(folder -> ManifestFolder.listed(folder).stream()))
                .toList();
    }

    @Override
    public List<Deployment> find(HostFiles files, Predicate<String> otherUnits) {
        Kubelet kubelet = Kubelet.read(files);
        List<Deployment> watched = pods(files, kubelet, kubelet.paths());
        return watched.stream().anyMatch(pod -> pod.command().isPresent())
                ? watched
                : pods(
                        files,
                        kubelet,
                        Stream.concat(kubelet.paths().stream(), USUAL.stream())
                                .distinct()
                                .toList());
    }

    @Override
    public List<Configuration> trace(HostFiles files, Predicate<String> names, Supplier<CommandTracer> tracers) {
        List<String> places = Stream.concat(Kubelet.read(files).paths().stream(), USUAL.stream())
                .distinct()
                .toList();
        files.prefetch(places.stream()
                .flatMap(place -> ManifestFolder.listed(place).stream())
                .toList());
        return places.stream()
                .flatMap(place -> ManifestFolder.manifests(files, place).stream())
                .filter(manifest -> names.test(HostFile.name(manifest)))
                .flatMap(manifest -> PodManifest.trace(files, manifest, tracers).stream())
                .toList();
    }

    private static List<Deployment> pods(HostFiles files, Kubelet kubelet, List<String> places) {
        List<Deployment> pods = new ArrayList<>();
        Set<String> copies = new HashSet<>();
        for (String place : places) {
            for (String manifest : ManifestFolder.read(files, place).isFile()
                    ? List.of(place)
                    : ManifestFolder.manifests(files, place)) {
                // The kubelet does not descend into folders.
                if (!copies.contains(manifest) && files.get(manifest).kind() != HostFile.Kind.FOLDER) {
                    StaticPod pod = PodManifest.read(files, manifest, kubelet);
                    copies.addAll(pod.twins());
                    pods.add(pod.awaitingItsKubelet(files));
                }
            }
        }
        return pods;
    }
}
