package io.etcdtls.planner;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.KubeadmPki;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Wanted;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Certificates stay in kubeadm's files, so no setting changes. After each step, the first certificate of the CA file has
 * issued the leaves and matches the key beside it, since that is the only one that kubeadm reads.
 */
final class KubeadmLayout extends Layout {
    private final KubeadmPki pki;

    KubeadmLayout(Node node, Wanted wanted, KubeadmPki pki) {
        super(node, wanted);
        this.pki = pki;
    }

    @Override
    void writeCredentials(ScheduleBuilder.Change change, MemberTls from, MemberTls to, boolean switches) {
        for (Side side : newPairs(from, to)) {
            Pair pair = to.port(side).credentials().pair().orElseThrow();
            write(change, path(side.certFile()), path(side.keyFile()), pair);
            change.expect(side, pair);
        }
        boolean companions = switches && hasCompanions(to);
        List<Certificate> ordered =
                Authorities.union(List.of(issuer(to)), to.client().authorities());
        if (!from.client().trustsSame(to.client())
                || ((companions || !newPairs(from, to).isEmpty())
                        && !ordered.equals(pki.authority().chain()))) {
            change.write(own(pki.places().authority()), Certificate.pem(ordered), false);
        }
        if (companions) {
            clients().entrySet().stream()
                    .sorted(Comparator.comparing(client -> client.getKey().name()))
                    .forEach(client -> write(
                            change,
                            client.getKey().certificate(),
                            client.getKey().key(),
                            client.getValue()));
        }
        if (companions && replacesKey(to)) {
            String path = own(pki.places().authorityKey());
            wanted.supply()
                    .kubeadm()
                    .authorityKey()
                    .ifPresentOrElse(key -> change.write(path, key.pem(), true), () -> change.remove(path));
        }
    }

    @Override
    boolean swapsInPlace(MemberTls from, MemberTls to) {
        return true;
    }

    /** The clients' pairs and the CA's key change only in a run that has found their successors. */
    @Override
    boolean hasCompanions(MemberTls switched) {
        return wanted.supply().kubeadm().clients().containsKey(node.name())
                && (!clients().isEmpty() || replacesKey(switched));
    }

    /** A CA's key goes to no other host, so the title says where it does. */
    @Override
    String note(MemberTls switched) {
        if (!hasCompanions(switched) || !replacesKey(switched)) {
            return "";
        }
        return (wanted.supply().kubeadm().authorityKey().isPresent() ? ", replace " : ", remove ") + "kubeadm's CA key";
    }

    @Override
    boolean changesSharedCa(MemberTls end, MemberTls widened) {
        boolean movesPairs = pki.authority().leaf().filter(issuer(end)::sameKey).isEmpty();
        return movesPairs
                || !end.client().trustsSame(widened.client())
                || !wanted.from(node).client().trustsSame(widened.client());
    }

    /** A host without a key is in kubeadm's mode for an outside CA, and stays so. */
    private boolean replacesKey(MemberTls switched) {
        return pki.hasKey() && !pki.hasKeyOf(issuer(switched));
    }

    private Map<KubeadmPaths.Client, Pair> clients() {
        return wanted.supply().kubeadm().clients().getOrDefault(node.name(), Map.of());
    }

    private Certificate issuer(MemberTls state) {
        return node.issuer(state.client().credentials())
                .orElseGet(() -> state.client().authorities().get(0));
    }

    /** Some sites link etcd's CA to that of Kubernetes, which a write through the link would replace. */
    private String own(String path) {
        String real = node.files().get(path).realPath();
        String beside = node.files().get(path(Side.CLIENT.certFile())).realPath();
        if (!HostFile.parent(real).equals(HostFile.parent(beside))) {
            throw new Refusal(
                    Refusal.Reason.DEPLOYMENT,
                    node.name(),
                    path,
                    "This is a link to " + real + ", which may be the CA of more than etcd.",
                    "Put a copy of the file in place of the link.");
        }
        return path;
    }

    private static void write(ScheduleBuilder.Change change, String certificate, String key, Pair pair) {
        change.write(certificate, Certificate.pem(pair.chain()), false);
        change.write(key, pair.key().key().orElseThrow().pem(), true);
    }

    private String path(String setting) {
        return node.deployment().hostPath(node.deployment().settings().value(setting));
    }
}
