package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The certificates that the operator has for a cluster.
 *
 * @param members by name; a member that is missing has yet to get its own
 * @param client the pair that etcdtls shows to the client port
 * @param onHosts the members' files are on the hosts already, at the paths that they name
 */
public record Supply(
        Map<String, Map<Side, Credentials>> members, Optional<Pair> client, boolean onHosts, KubeadmChanges kubeadm) {
    public static final Supply NONE = new Supply(Map.of(), Optional.empty(), false, KubeadmChanges.NONE);

    public Credentials of(String member, Side side) {
        return members.getOrDefault(member, Map.of()).getOrDefault(side, Credentials.NONE);
    }

    /** The supplied credentials for this port if there are any, and else those that the member runs with. */
    public Credentials orPresent(Node node, Side side) {
        return members.getOrDefault(node.name(), Map.of()).getOrDefault(side, node.credentials(side));
    }

    public Supply with(KubeadmChanges others) {
        return new Supply(members, client, onHosts, others);
    }

    public Supply with(String member, Side side, Credentials credentials) {
        Map<Side, Credentials> own = new HashMap<>(members.getOrDefault(member, Map.of()));
        own.put(side, credentials);
        Map<String, Map<Side, Credentials>> all = new HashMap<>(members);
        all.put(member, own);
        return new Supply(all, client, onHosts, kubeadm);
    }

    /** The CAs that are supplied for the members' client ports. */
    public List<Certificate> clientAuthorities() {
        return members.keySet().stream()
                .flatMap(name -> of(name, Side.CLIENT).authorities().stream())
                .distinct()
                .toList();
    }

    /** Whether its CAs have issued the leaves that the member shows. */
    public boolean issued(Node node) {
        return Arrays.stream(Side.values()).allMatch(side -> {
            Credentials present = node.credentials(side);
            List<Certificate> planned = orPresent(node, side).authorities();
            if (present.chain().isEmpty() || planned.isEmpty()) {
                return true;
            }
            // A new CA that is shown signed by the old one would lead back to the old one.
            List<Certificate> chain = new ArrayList<>(present.chain().subList(0, 1));
            chain.addAll(Authorities.without(present.chain().stream().skip(1).toList(), present.authorities()));
            return !node.verifier(planned).paths(chain).isEmpty();
        });
    }
}
