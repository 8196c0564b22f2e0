package io.etcdtls.survey;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.etcd.Api;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A copy of etcd's CA that Kubernetes' tools keep away from the hosts. No rotation reaches it, since etcd's keys are only read.
 *
 * @param effect what happens once the CA in it is no longer trusted
 */
public record CaCopy(String where, String effect, String remedy) {
    private static final String SECRETS = "/registry/secrets/kube-system";
    private static final String WAIVE = " Then add --ignore-check ca-copy to the drop.";
    // Cluster API annotates every node that it makes, so a few tell.
    private static final int NODES_READ = 5;

    /** No Secret's value is read. */
    public static List<CaCopy> find(Api api) throws IOException {
        List<CaCopy> found = new ArrayList<>();
        if (api.keysBelow(SECRETS).contains(SECRETS + "/kubeadm-certs")) {
            found.add(
                    new CaCopy(
                            "Secret kube-system/kubeadm-certs",
                            "It holds, encrypted, the etcd CA of the time of its upload. A control plane node that joins with the old one cannot reach etcd.",
                            "Run \"kubectl -n kube-system delete secret kubeadm-certs\". Before the next join, run \"kubeadm init phase upload-certs --upload-certs\"."));
        }
        for (String key :
                api.keysBelow("/registry/minions").stream().limit(NODES_READ).toList()) {
            if (api.stored(key)
                    .filter(node -> node.value().contains("cluster.x-k8s.io/cluster-name"))
                    .isPresent()) {
                found.add(new CaCopy(
                        "Cluster API's Secret CLUSTER-etcd",
                        "Cluster API made the node " + HostFile.name(key)
                                + ". It signs its own client certificate with its copy of etcd's CA, and gives that CA to new machines. With the old one it is locked out.",
                        "In the management cluster, put the new ca.pem and ca-key.pem into that Secret as tls.crt and tls.key, and restart the control plane controller."
                                + " For an external etcd, leave the key out and renew CLUSTER-apiserver-etcd-client."
                                + WAIVE));
                break;
            }
        }
        return found;
    }

    public static CaCopy unknown(String problem) {
        return new CaCopy(
                "/registry",
                "Kubernetes' keys cannot be read (" + problem
                        + "), so the Secret kubeadm-certs or Cluster API may still hold the old CA.",
                "Follow \"Copies of the CA\" in docs/kubeadm.md." + WAIVE);
    }
}
