package io.etcdtls.survey;

import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.pki.Key;
import io.etcdtls.pki.Pair;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a rotation of a kubeadm cluster has to change beside the members' own pairs.
 *
 * @param authorityKey the key of the intended CA, if the operator's folder has it
 * @param clients by member, kubeadm's client pairs that are to be replaced
 * @param apiServers by member, those on its host that trust this cluster's CA
 */
public record KubeadmChanges(
        Optional<Key> authorityKey,
        Map<String, Map<KubeadmPaths.Client, Pair>> clients,
        Map<String, List<ApiServer>> apiServers) {
    public static final KubeadmChanges NONE = new KubeadmChanges(Optional.empty(), Map.of(), Map.of());

    public List<ApiServer> apiServers(Node node) {
        return apiServers.getOrDefault(node.name(), List.of());
    }
}
