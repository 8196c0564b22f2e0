package io.etcdtls.audit;

import io.etcdtls.cluster.Side;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Policy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Will the members accept the operator's client pair, and what else will a client certificate open? */
final class ClientCertificateCheck implements Check {
    @Override
    public void run(Outlook outlook, Consumer<Finding> sink) {
        Report cluster = new Report("", sink);
        Optional<Pair> client = outlook.client();
        for (Node node : outlook.survey().readable()) {
            List<Certificate> trusted = outlook.credentials(node, Side.CLIENT).authorities();
            Credentials peer = outlook.credentials(node, Side.PEER);
            boolean demanded = outlook.demandsCertificate(node);
            if (client.isPresent() && demanded && !trusted.isEmpty()) {
                outlook.givenClient().orElseThrow().defects().forEach(defect -> cluster.defect(true, defect, ""));
                if (!client.get().chain().isEmpty()) {
                    node.verifier(trusted)
                            .judge(
                                    client.get().certificate().where(),
                                    client.get().chain(),
                                    Set.of(Usage.CLIENT))
                            .forEach(
                                    defect -> cluster.defect(true, defect, "The members would refuse it as a client."));
                }
            }
            boolean restricted = Policy.nameRules(Side.PEER).stream()
                    .anyMatch(outlook.policy(node).settings()::containsKey);
            if (!restricted
                    && trusted.stream()
                            .anyMatch(authority -> peer.authorities().stream().anyMatch(authority::sameKey))) {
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
