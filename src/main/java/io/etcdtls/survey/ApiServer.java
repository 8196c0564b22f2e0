package io.etcdtls.survey;

import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.PemFile;
import java.util.List;

/**
 * A kube-apiserver on a member's host. It reads its client pair at each handshake, but its etcd CA file only at start.
 *
 * @param url where it answers on its own host, which also tells it from another across a restart
 * @param inPod whether a kubelet starts it again when it ends
 * @param unit the systemd service that it runs under, or empty
 * @param caFile its etcd CA file, as it is now
 * @param sharesCaFile whether that is the same file as kubeadm's etcd CA file
 * @param stale whether that file has changed since it started
 * @param unready why it takes no requests, or empty if it does
 */
public record ApiServer(
        int pid,
        Url url,
        boolean inPod,
        String unit,
        PemFile caFile,
        boolean sharesCaFile,
        boolean stale,
        String unready) {

    /** Whether a rotation both writes its CA file and can have it read. */
    public boolean restartable() {
        return inPod && sharesCaFile;
    }

    /** Whether it is a client of the cluster that has these CAs. A host may also run another cluster's. */
    public boolean trustsAny(List<Certificate> authorities) {
        return caFile.certificates().stream()
                .anyMatch(one -> authorities.stream().anyMatch(one::sameKey));
    }

    /** What the operator runs on its host. */
    public String restartCommand() {
        return inPod
                ? "sudo kill " + pid + " (the kubelet starts it again)"
                : unit.isEmpty() ? "sudo kill " + pid + ", and start it again" : "sudo systemctl restart " + unit;
    }
}
