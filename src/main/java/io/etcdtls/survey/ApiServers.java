package io.etcdtls.survey;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.pki.PemFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds the kube-apiservers on a member's host. */
public final class ApiServers {
    private static final int USUAL_PORT = 6443;

    private ApiServers() {}

    public static List<ApiServer> on(LiveMember member) throws IOException {
        String kept =
                member.deployment().kubeadmPaths().map(KubeadmPaths::authority).orElse("");
        return parse(
                member.host().run(Script.resource(ApiServers.class, "api-servers.sh", kept)),
                url -> unready(member, url));
    }

    /** The path of the client certificate that kubeadm has made for API servers, if this member's host has one. */
    public static Optional<String> kubeadmsPair(LiveMember member) {
        return member.deployment().kubeadmPaths().stream()
                .flatMap(paths -> paths.paths().stream())
                .filter(path -> path.endsWith("/apiserver-etcd-client.crt")
                        && member.files().get(path).exists())
                .findFirst();
    }

    /** Whether kubeadm has set this host up for an API server, which may be down. The host of an external etcd lacks this file. */
    public static boolean isControlPlane(LiveMember member) {
        return kubeadmsPair(member)
                .filter(path -> member.files()
                        .get(HostFile.parent(path) + "/apiserver.crt")
                        .exists())
                .isPresent();
    }

    /** Whether Kubernetes keeps an API while the server at this URL on this member's host restarts. */
    public static boolean anotherIsReady(Map<String, List<ApiServer>> byMember, String member, Url url) {
        return byMember.entrySet().stream()
                .anyMatch(host -> host.getValue().stream()
                        .anyMatch(server -> server.unready().isEmpty()
                                && !(host.getKey().equals(member)
                                        && server.url().equals(url))));
    }

    static List<ApiServer> parse(Output output, Function<Url, String> unready) {
        List<ApiServer> servers = new ArrayList<>();
        for (List<String> row : output.rows("api")) {
            if (row.size() != 9) {
                continue;
            }
            String address = Output.decode(row.get(6)).strip();
            int port = row.get(5).matches("\\d{1,5}") ? Integer.parseInt(row.get(5)) : USUAL_PORT;
            Url url = new Url("https", Addresses.literal(address).isPresent() ? address : "127.0.0.1", port).local();
            servers.add(new ApiServer(
                    Integer.parseInt(row.get(0)),
                    url,
                    row.get(1).equals("pod"),
                    Output.decode(row.get(4)).strip(),
                    PemFile.of(Output.decode(row.get(7)).strip(), Output.decode(row.get(8))),
                    row.get(2).equals("shared"),
                    row.get(3).equals("stale"),
                    unready.apply(url)));
        }
        return List.copyOf(servers);
    }

    /** Nothing is sent that a stranger could use, so its certificate is not checked. */
    private static String unready(LiveMember member, Url url) {
        try {
            int status = new Endpoint(member.host(), url, Optional.empty(), chain -> Optional.empty())
                    .get("/readyz", member.deadline())
                    .status();
            // Without anonymous access it answers 401, and it answers at all only once it has reached etcd.
            return status == 200 || status == 401 ? "" : "/readyz answers " + status;
        } catch (IOException e) {
            return Probes.explain(e);
        }
    }
}
