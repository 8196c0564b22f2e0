package io.etcdtls.certificates.kubeadm;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Key;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planner.Refusal;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.KubeadmChanges;
import io.etcdtls.survey.KubeadmPki;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds what has to change together with certificates that another tool keeps, or refuses a folder that cannot fit. */
public final class KubeadmPairs {

    private final Supply supply;
    private final CertificateFolder folder;
    private final Issuer issuer;
    private final Map<String, Map<KubeadmPaths.Client, Pair>> clients = new HashMap<>();
    private final Set<String> notices = new LinkedHashSet<>();
    private Optional<Key> authorityKey = Optional.empty();

    public KubeadmPairs(Survey survey, Supply supply, CertificateFolder folder, Instant now) {
        this.supply = supply;
        this.folder = folder;
        this.issuer = new Issuer(Optional.empty(), now);
        if (!supply.onHosts()) {
            survey.readable().forEach(node -> node.kubeadm().ifPresent(kept -> add(node, kept)));
        }
    }

    public Wanted appliedTo(Wanted wanted, Map<String, List<ApiServer>> apiServers) {
        return wanted.supplying(wanted.supply().with(new KubeadmChanges(authorityKey, clients, apiServers)));
    }

    /** What happens to the CA's key on the hosts. */
    public List<String> notices() {
        return List.copyOf(notices);
    }

    private void add(Node node, KubeadmPki kept) {

        Credentials server = supply.orPresent(node, Side.CLIENT);
        Certificate authority = node.issuer(server)
                .filter(found -> node.issuer(supply.orPresent(node, Side.PEER)).equals(Optional.of(found)))
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.CERTIFICATE,
                        node.name(),
                        folder.folder().toString(),
                        "kubeadm has one etcd CA for peers and servers, and the certificates here for " + node.name()
                                + " do not come from one.",
                        "Issue a folder that fits: etcdtls certs issue --host "
                                + node.location().host() + " --out DIR"));
        PemFile keyFile = folder.authority(Side.CLIENT).key();
        Optional<Key> key = keyFile.key().filter(found -> found.matches(authority));
        authorityKey = authorityKey.or(() -> key);
        if (kept.hasKey() && !kept.hasKeyOf(authority)) {
            // A key that is merely damaged or misplaced must not pass for the wish to do without one.
            if (keyFile.present()
                    && key.filter(found -> found.isRsa() || found.isEcdsa()).isEmpty()) {
                throw new Refusal(
                        Refusal.Reason.CERTIFICATE,
                        node.name(),
                        keyFile.where(),
                        "kubeadm cannot sign with this file: it must hold the RSA or ECDSA key of "
                                + authority.subject() + ".",
                        "Put that key there. Or move the file away, and the hosts are left with no CA key.");
            }
            String path = kept.places().authorityKey();
            notices.add(
                    key.isPresent()
                            ? "The new CA's key is copied to each host that has " + path
                                    + " now, because kubeadm renews with it."
                            : "The new CA comes without its key, so the old " + path
                                    + " is removed. kubeadm will take the CA for an outside one and renew no etcd certificate, in an upgrade either."
                                    + " Renew them with etcdtls rotate -f PLAN --certs DIR.");
        }
        Optional<Pair> signer = key.map(found -> new Pair(PemFile.of(keyFile.where(), authority.pem()), keyFile))
                .or(() -> kept.signer().filter(own -> kept.hasKeyOf(authority)));
        Map<KubeadmPaths.Client, Pair> replaced = new HashMap<>();
        kept.clients()
                .forEach((client, present) -> successor(node, client, present, signer)
                        .filter(pair -> !pair.chain().equals(present.chain())
                                || !present.defects().isEmpty())
                        .ifPresent(pair -> replaced.put(client, pair)));
        clients.put(node.name(), replaced);
    }

    /** The folder's pair, or else a new one where it can be signed. Empty if the present one can stay. */
    private Optional<Pair> successor(Node node, KubeadmPaths.Client client, Pair present, Optional<Pair> signer) {
        Credentials server = supply.orPresent(node, Side.CLIENT);
        Verifier verifier = node.verifier(server.authorities());
        Optional<Pair> supplied = folder.client(node.name(), client.name());
        if (supplied.isPresent()) {
            Pair pair = supplied.get();
            List<Defect> defects = pair.defects().isEmpty()
                    ? verifier.judge(pair.certificate().where(), pair.chain(), Set.of(Usage.CLIENT))
                    : pair.defects();
            for (Defect defect : defects) {
                throw new Refusal(
                        Refusal.Reason.CERTIFICATE, node.name(), defect.where(), defect.message(), defect.remedy());
            }
            return supplied;
        }
        boolean works = present.defects().isEmpty() && verifier.accepts(present.chain(), Usage.CLIENT);
        boolean renewing = !node.runtime().credentials(Side.CLIENT).chain().containsAll(server.chain());
        if (works && !(renewing && signer.isPresent())) {
            return Optional.empty();
        }
        return Optional.of(
                issuer.leaf(
                        KubeadmSubjects.client(client, present),
                        signer.orElseThrow(
                                () -> new Refusal(
                                        Refusal.Reason.CERTIFICATE,
                                        node.name(),
                                        client.certificate(),
                                        "This client's certificate would not be accepted under the CA in "
                                                + folder.folder() + ", which has neither a new one nor the CA's key.",
                                        "Add " + client.name() + ".pem and " + client.name()
                                                + "-key.pem there. etcdtls certs issue --csr writes requests with the right subjects."))));
    }
}
