package io.etcdtls.survey;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a host has in the places where kubeadm keeps a member's certificates.
 *
 * @param authority the CA file with its key, which is absent where the CA is an outside one
 * @param clients the client pairs that exist
 */
public record KubeadmPki(KubeadmPaths places, Pair authority, Map<KubeadmPaths.Client, Pair> clients) {
    /** Other tools use the same file names, so the files count as kubeadm's only if one of its client pairs exists. */
    static Optional<KubeadmPki> of(Deployment deployment, Function<String, HostFile> files) {
        Function<String, PemFile> pem = path -> MemberRuntime.pem(path, files.apply(path));
        return deployment
                .kubeadmPaths()
                .map(places -> {
                    Map<KubeadmPaths.Client, Pair> clients = new LinkedHashMap<>();
                    places.clients().stream()
                            .filter(client -> files.apply(client.certificate()).isFile())
                            .forEach(client -> clients.put(
                                    client, new Pair(pem.apply(client.certificate()), pem.apply(client.key()))));
                    return new KubeadmPki(
                            places, new Pair(pem.apply(places.authority()), pem.apply(places.authorityKey())), clients);
                })
                .filter(pki -> !pki.clients().isEmpty());
    }

    public boolean hasKey() {
        return authority.key().present();
    }

    public boolean hasKeyOf(Certificate certificate) {
        return authority.key().key().filter(key -> key.matches(certificate)).isPresent();
    }

    /** The CA that kubeadm signs with, and those above it in the file. Its key must stay in memory. */
    public Optional<Pair> signer() {
        return authority.leaf().filter(this::hasKeyOf).map(first -> {
            List<Certificate> line = new ArrayList<>(List.of(first));
            for (Certificate next : authority.chain()) {
                Certificate top = line.get(line.size() - 1);
                if (!top.selfIssued() && top.issuer().equals(next.subject())) {
                    line.add(next);
                }
            }
            return new Pair(PemFile.of(places.authority(), Certificate.pem(line)), authority.key());
        });
    }
}
