package io.etcdtls.certificates.kubeadm;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.ApiServers;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Keeps a change of CA from cutting off a kube-apiserver on a member's host, which reads its CA file only at start. */
public record ApiServerTrust(Survey survey, Supply supply, Map<String, List<ApiServer>> servers) {
    /** The hosts are asked only when the CAs differ, and only servers that trust one of this cluster's count. */
    public static ApiServerTrust of(Survey survey, Supply supply, Function<Node, List<ApiServer>> hosts) {
        Map<String, List<ApiServer>> servers = new HashMap<>();
        for (Node node : survey.readable()) {
            List<Certificate> present = node.runtime().credentials(Side.CLIENT).authorities();
            List<Certificate> wanted = supply.orPresent(node, Side.CLIENT).authorities();
            if (!present.isEmpty() && !present.equals(wanted)) {
                servers.put(
                        node.name(),
                        hosts.apply(node).stream()
                                .filter(server -> server.trustsAny(present) || server.trustsAny(wanted))
                                .toList());
            }
        }
        return new ApiServerTrust(survey, supply, servers);
    }

    /**
     * Why the rotation cannot go on yet, if a server that it does not restart itself might lack the new CA.
     *
     * @param crossSigned whether the members will show the new CA signed by the old one
     */
    public Optional<Finding> obstacle(boolean crossSigned, boolean dropsOldCa) {
        List<String> commands = commands((node, server) -> {
            List<Certificate> wanted = supply.orPresent(node, Side.CLIENT).authorities();
            Credentials present = node.runtime().credentials(Side.CLIENT);
            boolean moves = !Authorities.vouchFor(wanted, present.chain());
            boolean oldCaEnds = dropsOldCa
                    ? !Authorities.without(present.authorities(), wanted).isEmpty() || moves
                    : moves && !crossSigned && node.kubeadm().isPresent();
            return oldCaEnds
                    && !(server.restartable() && node.kubeadm().isPresent())
                    && (server.stale() || lacksNewCa(node, server));
        });
        return commands.isEmpty()
                ? Optional.empty()
                : Optional.of(new Finding(
                        FindingId.API_SERVER,
                        Finding.Severity.ERROR,
                        "",
                        "kube-apiserver",
                        "It reads its etcd CA file only at start, and nothing shows that it has read the new CA. Going on could cut it off from etcd.",
                        "Restart them one at a time, and run this command again. " + String.join(" ", commands)));
    }

    /** For a run that is taken up, whose steps tell whether the hosts need asking. */
    public static ApiServerTrust of(Survey survey, Function<Node, List<ApiServer>> hosts, List<Step> steps) {
        Map<String, List<ApiServer>> servers = new HashMap<>();
        if (steps.stream().anyMatch(step -> step.apiServer().isPresent())) {
            survey.readable()
                    .forEach(node -> servers.put(
                            node.name(),
                            hosts.apply(node).stream()
                                    .filter(server -> server.trustsAny(node.runtime()
                                            .credentials(Side.CLIENT)
                                            .authorities()))
                                    .toList()));
        }
        return new ApiServerTrust(survey, Supply.NONE, servers);
    }

    /**
     * An error if these steps would restart a server while no other is ready. Only the first restart can be judged
     * now, since that server is ready again for the next. The gate asks before each.
     */
    public Optional<Finding> downtime(List<Step> steps) {
        Set<String> rewritten = new HashSet<>();
        for (Step step : steps) {
            for (ApiServer server : servers.getOrDefault(step.member(), List.of())) {
                // A server is left running unless its CA file has changed, or an earlier step changes it.
                if (step.apiServer().equals(Optional.of(server.url()))
                        && (server.stale() || rewritten.contains(step.member()))) {
                    return ApiServers.anotherIsReady(servers, step.member(), server.url())
                            ? Optional.empty()
                            : Optional.of(new Finding(
                                    FindingId.API_SERVER,
                                    Finding.Severity.ERROR,
                                    step.member(),
                                    "kube-apiserver at " + server.url(),
                                    "It has to restart to read its etcd CA file, and no other kube-apiserver on a member's host is ready. Kubernetes' API would be down meanwhile.",
                                    "Bring another one up, or accept that with --allow-downtime."));
                }
            }
            rewritten.add(step.member());
        }
        return Optional.empty();
    }

    /** For a rescue, which waits for no client. */
    public Optional<String> notice() {
        List<String> commands = commands(this::lacksNewCa);
        return commands.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "kube-apiserver cannot reach etcd under the new CA until it is restarted. Do that after the rescue. "
                                + String.join(" ", commands));
    }

    /** Whether a server has yet to get the new CA into a file that the rotation's first stage writes. */
    public boolean awaitsTrustStage() {
        return !commands((node, server) ->
                        server.sharesCaFile() && node.kubeadm().isPresent() && lacksNewCa(node, server))
                .isEmpty();
    }

    private boolean lacksNewCa(Node node, ApiServer server) {
        return !Authorities.vouchFor(
                server.caFile().certificates(),
                supply.orPresent(node, Side.CLIENT).chain());
    }

    private List<String> commands(BiPredicate<Node, ApiServer> concerned) {
        return survey.readable().stream()
                .flatMap(node -> servers.getOrDefault(node.name(), List.of()).stream()
                        .filter(server -> concerned.test(node, server))
                        .map(server -> "On " + node.location().host()
                                + (lacksNewCa(node, server) && !server.sharesCaFile()
                                        ? ", add the new CA to "
                                                + server.caFile().where() + ", then"
                                        : "")
                                + ": " + server.restartCommand() + "."))
                .toList();
    }
}
