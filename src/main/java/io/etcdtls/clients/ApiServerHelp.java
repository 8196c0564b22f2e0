package io.etcdtls.clients;

import io.etcdtls.deployment.Yaml;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.ClientSetup;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Moves kube-apiserver to TLS: its flags, a static pod's mount, and kubeadm's copy of the flags. */
final class ApiServerHelp extends ClientHelp {
    ApiServerHelp(ClientSetup setup, TlsEndpoints cluster, PlannedApplication entry) {
        super(setup, cluster, entry);
    }

    @Override
    void edit() {
        String servers = setup.value("--etcd-servers");
        secure = servers.contains("https://") && !servers.contains("http://");
        endpoints("--etcd-servers", cluster.all());
        String overrides = setup.value("--etcd-servers-overrides");
        if (overrides.contains("http://")) {
            endpoints("--etcd-servers-overrides", "");
            notes.add(
                    "The overrides use the same files. If they name another etcd cluster, it must serve TLS under the same CA first.");
        }
        files("--etcd-cafile", "--etcd-certfile", "--etcd-keyfile");
        if (cluster.rbac() && cluster.mutual() && !files.isEmpty()) {
            notes.add("Under RBAC its user is the name of its entry, " + entry.name()
                    + ". Add that user first, with a role for /registry/.");
        }
        boolean mounted = setup.seesPki() && entry.folder().startsWith("/etc/kubernetes/pki/");
        if (setup.start() == ClientSetup.Start.POD && !mounted && !files.isEmpty()) {
            edits.add(new ClientChange.Edit(
                    "spec.containers[0].volumeMounts[]",
                    null,
                    "{name: etcd-client, mountPath: " + entry.folder() + ", readOnly: true}"));
            edits.add(new ClientChange.Edit(
                    "spec.volumes[]", null, "{name: etcd-client, hostPath: {path: " + entry.folder() + "}}"));
        }
    }

    @Override
    List<String> order(String command) {
        if (setup.start() == ClientSetup.Start.POD) {
            return List.of(
                    "On one host at a time, save it. The kubelet restarts the pod, and would run a copy in that folder too.",
                    kubeadmConfig());
        }
        return wasSeen() ? super.order(command) : List.of(super.order(command).get(0), kubeadmConfig());
    }

    /** kubeadm writes the manifest anew from this ConfigMap at each upgrade and join, which would undo the edit. */
    private String kubeadmConfig() {
        Map<String, String> flags = new HashMap<>(setup.values());
        edits.forEach(edit -> flags.put(edit.key(), edit.to()));
        StringBuilder text = new StringBuilder(
                "Under kubeadm, put the same into the ClusterConfiguration, or an upgrade or a join undoes it:"
                        + "\n  kubectl -n kube-system edit configmap kubeadm-config\n  etcd:\n    external:\n      endpoints: ");
        text.append(yamlList(flags.getOrDefault("--etcd-servers", "")));
        for (String key : List.of("caFile", "certFile", "keyFile")) {
            Optional.ofNullable(flags.get("--etcd-" + key.toLowerCase(Locale.ROOT)))
                    .ifPresent(path -> text.append("\n      " + key + ": " + Yaml.quote(path)));
        }
        return text + "\nChange any etcd-* entry under apiServer.extraArgs too, since those win.";
    }
}
