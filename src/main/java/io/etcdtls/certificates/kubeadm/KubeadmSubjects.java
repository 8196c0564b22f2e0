package io.etcdtls.certificates.kubeadm;

import io.etcdtls.certificates.MemberNames;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Key;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.KubeadmPki;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** What to issue for a cluster whose certificates another tool keeps: each of its pairs again, with its subject. */
public final class KubeadmSubjects {
    private KubeadmSubjects() {}

    /** Empty unless some member's certificates are kept so. */
    public static List<FolderIssuer.Successor> of(Survey survey, Addressing planned) {
        if (survey.readable().stream().allMatch(node -> node.kubeadm().isEmpty())) {
            return List.of();
        }
        List<FolderIssuer.Successor> all = new ArrayList<>();
        for (Node node : survey.readable()) {
            FolderIssuer.Names names = MemberNames.of(survey, node, planned, MemberNames.leaves(node));
            all.add(new FolderIssuer.Successor(
                    node.name(), "", member(node, Side.CLIENT, "server", serverName(survey, node), names.server())));
            all.add(new FolderIssuer.Successor(
                    node.name(), "-peer", member(node, Side.PEER, "peer", node.name(), names.peer())));
            node.kubeadm()
                    .ifPresent(kept -> kept.clients()
                            .forEach((client, pair) -> all.add(new FolderIssuer.Successor(
                                    node.name(), "-" + client.name(), client(client, pair)))));
        }
        return all;
    }

    /** The CA that kubeadm signs with, from the first host that has its key. */
    public static Optional<Pair> signer(Survey survey) {
        return survey.readable().stream()
                .flatMap(node -> node.kubeadm().flatMap(KubeadmPki::signer).stream())
                .findFirst();
    }

    /** The same, unless the operator has named an outside CA for this folder. */
    public static Optional<Pair> signer(Survey survey, CertificateFolder folder) {
        return signer(survey).filter(own -> folder.signer().isEmpty());
    }

    static Issuer.Subject client(KubeadmPaths.Client client, Pair present) {
        return new Issuer.Subject("client", client.name(), List.of(), present.leaf(), false);
    }

    /**
     * kubeadm cannot renew a certificate that has no common name. Where the present one could be an RBAC user's, the
     * server gets a random one that is nobody's.
     */
    private static String serverName(Survey survey, Node node) {
        if (node.kubeadm().isEmpty()) {
            return "";
        }
        boolean rbac = survey.rights().filter(Api.Rights::rbac).isPresent();
        return node.runtime()
                .credentials(Side.CLIENT)
                .pair()
                .flatMap(Pair::leaf)
                .map(Certificate::commonName)
                .filter(name -> !rbac && !name.isEmpty() && !name.equals("root"))
                .orElseGet(() -> "etcd-server-" + UUID.randomUUID());
    }

    private static Issuer.Subject member(
            Node node, Side side, String profile, String commonName, Collection<String> names) {
        Optional<Pair> present = node.runtime().credentials(side).pair();
        // A list of cipher suites may allow only the kind of key that is in use.
        boolean rsa = node.settings().has("cipher-suites")
                && present.flatMap(pair -> pair.key().key()).filter(Key::isRsa).isPresent();
        return new Issuer.Subject(profile, commonName, names, present.flatMap(Pair::leaf), rsa);
    }
}
