package io.etcdtls.simulation;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Usage;
import io.etcdtls.survey.ApiServer;
import java.util.List;

/**
 * The kube-apiserver on a kubeadm host, which uses the member beside it. It reads its pair at each handshake.
 *
 * @param trust its CA file as it was at its start
 * @param stale whether that file has been written since
 */
record ModelApiServer(String trust, boolean stale) {
    static final String PKI = "/etc/kubernetes/pki/";
    static final String CA = PKI + "etcd/ca.crt";
    static final String PAIR = "apiserver-etcd-client";
    private static final Url URL = new Url("https", "127.0.0.1", 6443);

    static ModelApiServer startedOn(Disks.Disk disk) {
        return new ModelApiServer(disk.digest(CA), false);
    }

    boolean worksWith(ModelMember member, int day) {
        return Disks.trusts(trust, member.chain(Side.CLIENT), day, Usage.SERVER)
                && Disks.trusts(member.boot.trust(Side.CLIENT), member.disk.digest(PKI + PAIR + ".crt"), day);
    }

    ApiServer seenOn(ModelMember member, int day) {
        String file = member.disk.digest(CA);
        PemFile authorities = Disks.kept(List.of("CA file", file), () -> PemFile.onHost(CA, Disks.content(file)));
        return new ApiServer(
                2, URL, true, "", authorities, true, stale, worksWith(member, day) ? "" : "/readyz answers 500");
    }
}
