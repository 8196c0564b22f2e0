package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where kubeadm keeps a member's certificates. It renews them too, so they have to stay in these files. All paths are the host's, and a file
 * need not exist.
 *
 * @param authority the one CA file of both ports; kubeadm signs with its first certificate
 * @param clients the pairs that kubeadm has issued from the same CA for etcd's clients
 */
public record KubeadmPaths(String authority, String authorityKey, List<Client> clients) {
    public record Client(String name, String certificate, String key) {
        static Client in(String folder, String name) {
            return new Client(name, folder + "/" + name + ".crt", folder + "/" + name + ".key");
        }
    }

    /** kubeadm's names are fixed below its certificatesDir, whether a static pod or a unit starts etcd. */
    static Optional<KubeadmPaths> ofKubeadm(Deployment deployment) {
        Settings settings = deployment.settings();
        String inside = HostFile.parent(settings.value(Side.CLIENT.caFile()));
        boolean named = Arrays.stream(Side.values()).allMatch(side -> {
            String stem = inside + (side == Side.PEER ? "/peer" : "/server");
            return settings.value(side.caFile()).equals(inside + "/ca.crt")
                    && settings.value(side.certFile()).equals(stem + ".crt")
                    && settings.value(side.keyFile()).equals(stem + ".key");
        });
        if (!named || !inside.startsWith("/") || settings.tlsPaths().stream().anyMatch(deployment::copiedAtStart)) {
            return Optional.empty();
        }
        String authority = deployment.hostPath(inside + "/ca.crt");
        String folder = HostFile.parent(authority);
        return Optional.of(new KubeadmPaths(
                authority,
                folder + "/ca.key",
                List.of(
                        Client.in(HostFile.parent(folder), "apiserver-etcd-client"),
                        Client.in(folder, "healthcheck-client"))));
    }

    public List<String> paths() {
        return Stream.concat(
                        Stream.of(authority, authorityKey),
                        clients.stream().flatMap(client -> Stream.of(client.certificate(), client.key())))
                .toList();
    }
}
