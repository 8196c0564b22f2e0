package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Policy;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Will the members accept the operator's client pair, and what else will a client certificate open? */
final class ClientCertificateCheck implements Check {
    @Override
    public void run(Outlook outlook, Report cluster) {

        Optional<Pair> client = outlook.client();
        for (Node node : outlook.survey().readable()) {
            List<Certificate> trusted = outlook.credentials(node, Side.CLIENT).authorities();
            Credentials peer = outlook.credentials(node, Side.PEER);
            boolean demanded = outlook.demandsCertificate(node);
            if (client.isPresent() && demanded && !trusted.isEmpty()) {
                cluster.defects(outlook.givenClient().orElseThrow().defects(), "");
                if (!client.get().chain().isEmpty()) {
                    String where = client.get().certificate().where();
                    List<Defect> defects =
                            node.verifier(trusted).judge(where, client.get().chain(), Set.of(Usage.CLIENT));
                    cluster.defects(defects, "The members would refuse it as a client.");
                }
            }
            boolean restricted = Policy.nameRules(Side.PEER).stream()
                    .anyMatch(outlook.policy(node).settings()::containsKey);
            boolean shared =
                    trusted.stream().anyMatch(ca -> peer.authorities().stream().anyMatch(ca::sameKey));
            if (shared && !restricted) {
                cluster.warning(
                        FindingId.PEER_TRUST_SHARED,
                        peer.trust().orElseThrow().where(),
                        "Peers and clients share a CA, so any application's certificate also opens the peer port, outside RBAC.",
                        node.kubeadm().isPresent()
                                ? "kubeadm has one etcd CA and renews the peers from it too. Let only the members reach the peer port, with a firewall, and issue from that CA only to clients that may have full access."
                                : "Give peers a CA of their own (peer-ca.pem, NAME-peer.pem), or list the members in peer-cert-allowed-cn under \"settings\" in the plan.");
            }
        }
        if (outlook.survey().rights().filter(Api.Rights::rbac).isPresent()
                && (outlook.wanted().isEmpty()
                        || outlook.survey().readable().stream().anyMatch(outlook::demandsCertificate))) {
            String name =
                    client.flatMap(Pair::leaf).map(Certificate::commonName).orElse("");
            if (client.isEmpty() || !name.isEmpty()) {
                cluster.warning(
                        FindingId.GATEWAY_CN,
                        client.map(pair -> pair.certificate().where()).orElse("RBAC"),
                        "With RBAC on, the JSON gateway answers 400 to any client certificate that has a common name"
                                + (name.isEmpty() ? "" : ", as this one has (" + name + ")")
                                + ". That locks out Patroni and APISIX.",
                        "Give each such client an entry with \"common-name: false\" under \"applications\" in the plan, and a user and password in its own settings.");
            }
        }
    }
}
