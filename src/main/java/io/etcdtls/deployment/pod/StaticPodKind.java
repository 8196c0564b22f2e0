package io.etcdtls.deployment.pod;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.function.Predicate;

/** Finds static pods in the folders that kubeadm, OpenShift 3 and the kubelet's manual use. */
public final class StaticPodKind implements DeploymentKind {
    @Override
    public List<String> folders() {
        return List.of("/etc/kubernetes/manifests", "/etc/origin/node/pods", "/etc/kubelet.d");
    }

    @Override
    public List<Deployment> find(HostFiles files, Predicate<String> otherUnits) {
        return folders().stream()
                .flatMap(folder -> files.get(folder).children().stream().map(name -> folder + "/" + name))
                .<Deployment>map(manifest -> PodManifest.read(files, manifest))
                .toList();
    }
}
