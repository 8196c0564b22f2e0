package io.etcdtls.lab;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A control plane's files, as the real kubeadm makes them. */
public final class Kubeadm {
    static final String CONFIG = "/root/kubeadm.yaml";
    static final String PKI = "etc/kubernetes/pki";

    private static final Map<String, String> CLIENT = Map.of(
            "ca.pem", "etcd/ca.crt",
            "client.pem", "apiserver-etcd-client.crt",
            "client-key.pem", "apiserver-etcd-client.key");

    private static final String JOIN =
            "mkdir -p \"$1\"; cd \"$0\"; cp -p --parents ca.* sa.* front-proxy-ca.* etcd/ca.* \"$1\"";

    private Kubeadm() {}

    /** Copies etcd's CA and the API server's pair, as host n has them now, into a certificate folder. */
    public static Path copyClient(Lab lab, int n, Path folder) {
        CLIENT.forEach((name, source) ->
                Io.write(folder.resolve(name), Io.read(lab.root(n).resolve(PKI).resolve(source))));
        return folder;
    }

    /** The same as links, which follow a rotation. */
    static Path linkClient(Host host) {
        Path folder = Io.unchecked(() -> Files.createDirectories(host.root().resolveSibling("client")));
        CLIENT.forEach((name, source) -> Io.unchecked(() -> Files.createSymbolicLink(
                folder.resolve(name), host.root().resolve(PKI).resolve(source))));
        return folder;
    }

    static String configuration(int n, Map<String, String> settings, String image) {
        String extraArgs = settings.entrySet().stream()
                .map(setting -> "    - {name: %s, value: \"%s\"}\n".formatted(setting.getKey(), setting.getValue()))
                .collect(Collectors.joining());
        return """
                apiVersion: kubeadm.k8s.io/v1beta4
                kind: InitConfiguration
                localAPIEndpoint:
                  advertiseAddress: %s
                nodeRegistration:
                  name: m%d
                  criSocket: unix:///run/containerd/containerd.sock
                ---
                apiVersion: kubeadm.k8s.io/v1beta4
                kind: ClusterConfiguration
                kubernetesVersion: %s
                imageRepository: localhost
                apiServer:
                  extraArgs:
                  - {name: token-auth-file, value: %s}
                etcd:
                  local:
                    imageTag: %s
                    extraArgs:
                %s""".formatted(Host.address(n), n, Cache.KUBERNETES, ApiServer.TOKENS, image.split(":")[1], extraArgs);
    }

    /** Makes each host's certificates and etcd manifest. The first one's CAs go to the others, as in a join. */
    static void initialize(List<Host> hosts) {
        String script = phases("certs all", "etcd local");
        Host first = hosts.get(0);
        first.run(script).expect(0);
        Host.together(hosts.subList(1, hosts.size()), host -> {
            Command.must(
                    "sh",
                    "-ec",
                    JOIN,
                    first.root().resolve(PKI).toString(),
                    host.root().resolve(PKI).toString());
            host.run(script).expect(0);
        });
    }

    /** A script that runs those phases of "kubeadm init". */
    static String phases(String... phases) {
        return Stream.of(phases)
                .map(phase -> "kubeadm init phase " + phase + " --config " + CONFIG + "\n")
                .collect(Collectors.joining("", "set -e\n", ""));
    }
}
