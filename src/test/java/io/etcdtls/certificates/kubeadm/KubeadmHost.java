package io.etcdtls.certificates.kubeadm;

import io.etcdtls.cluster.Version;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.OfflineSurvey;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A copy of a host as kubeadm leaves it, with a certificatesDir of its own. Its address is never dialled. */
public final class KubeadmHost {
    static final String PKI = "/srv/certs";
    public static final String CA = PKI + "/etcd/ca.crt";
    public static final String CA_KEY = PKI + "/etcd/ca.key";
    static final List<String> LEAVES =
            List.of("etcd/server", "etcd/peer", "etcd/healthcheck-client", "apiserver-etcd-client");

    public final Issuer issuer = new Issuer(Optional.empty(), Instant.now());
    public final Pair authority = issuer.authority("etcd-ca");
    private final Path root;

    public KubeadmHost(Path root) {
        this.root = root;
        put("/etc/systemd/system/etcd.service", """
                [Service]
                ExecStart=/usr/bin/etcd --name=a --client-cert-auth=true --peer-client-cert-auth=true \\
                  --listen-peer-urls=https://192.0.2.1:2380 --initial-advertise-peer-urls=https://192.0.2.1:2380 \\
                  --listen-client-urls=https://192.0.2.1:2379 --advertise-client-urls=https://192.0.2.1:2379 \\
                  --cert-file=DIR/server.crt --key-file=DIR/server.key --trusted-ca-file=DIR/ca.crt \\
                  --peer-cert-file=DIR/peer.crt --peer-key-file=DIR/peer.key --peer-trusted-ca-file=DIR/ca.crt
                """.replace("DIR", PKI + "/etcd"));
        put("etcd/ca", authority);
        for (String leaf : LEAVES) {
            boolean client = leaf.endsWith("client");
            put(
                    leaf,
                    issuer.leaf(
                            new Issuer.Subject(
                                    client ? "client" : "server",
                                    "kube-" + leaf,
                                    client ? List.of() : List.of("192.0.2.1", "etcd.example")),
                            authority));
        }
    }

    public Survey survey() {
        return TlsMembers.listed(OfflineSurvey.of(List.of(root), Version.find("3.5.16")));
    }

    public Path local(String path) {
        return root.resolve(path.substring(1));
    }

    Pair pair(String stem) {
        return Pair.local(local(PKI + "/" + stem + ".crt"), local(PKI + "/" + stem + ".key"));
    }

    /** Brings the files to one side of a step. */
    void apply(Schedule schedule, MemberState state) throws IOException {
        for (FileState file : state.files()) {
            if (file.holdsFile()) {
                put(file.path(), schedule.contents().get(file.content()).text());
            } else {
                Files.deleteIfExists(local(file.path()));
            }
        }
    }

    void put(String path, String text) {
        try {
            Files.createDirectories(local(path).getParent());
            Files.writeString(local(path), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void put(String stem, Pair pair) {
        put(PKI + "/" + stem + ".crt", Certificate.pem(pair.chain()));
        put(PKI + "/" + stem + ".key", pair.key().key().orElseThrow().pem());
    }
}
