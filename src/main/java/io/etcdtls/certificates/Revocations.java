package io.etcdtls.certificates;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.survey.MemberFolder;
import io.etcdtls.survey.MemberRuntime;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What is revoked in a cluster. The folder and the members both remember it, so that it outlasts an older copy of the
 * one and a revert of the other.
 */
public record Revocations(CertificateFolder folder, Survey survey) {
    /** With what the operator's own lists have. No pair in it may be renewed, delivered or exported. */
    public RevocationList all() {
        return known(folder, survey.readable().stream().map(Node::runtime));
    }

    public static RevocationList known(CertificateFolder folder, Stream<MemberRuntime> members) {
        return members.map(member -> member.revoked(Side.CLIENT))
                .reduce(ClientRecord.of(folder).revoked(), RevocationList::plus);
    }

    public static void requireUnlisted(Application application, RevocationList revoked) {
        if (revoked.listed(application.pair()).isPresent()) {
            throw Failure.refused(
                    application.pair().certificate().where(),
                    "This pair of " + application.name() + " is revoked.",
                    "Bring the folder up to date. Or delete the pair, and have a new one issued: etcdtls certs issue -f PLAN --client "
                            + Script.word(application.name()));
        }
    }

    /** With our revocations on every member. A list of the operator's own is not spread, since nobody asked for that. */
    public Wanted upheldIn(Wanted wanted) {
        return revoking(
                wanted, survey.readable(), known(folder, withOurList(survey).map(Node::runtime)));
    }

    /** With each member's own list of ours also on its peer port, if that comes to trust the clients' CA. */
    public static Wanted followingTrust(Wanted wanted, Survey survey) {
        Wanted result = wanted;
        for (Node node : withOurList(survey).toList()) {
            if (!wanted.from(node).peer().trustsSame(wanted.to(node).peer())) {
                result = revoking(result, List.of(node), node.runtime().revoked(Side.CLIENT));
            }
        }
        return result;
    }

    private static Stream<Node> withOurList(Survey survey) {
        return survey.readable().stream()
                .filter(node ->
                        MemberFolder.isOurRevocationList(node.settings().value(Settings.revocationKey(Side.CLIENT))));
    }

    /** With these certificates shut out of every port of these members that would otherwise let them in. */
    public static Wanted revoking(Wanted wanted, List<Node> nodes, RevocationList list) {
        Wanted result = wanted;
        for (Node node : nodes) {
            MemberTls end = wanted.to(node);
            if (node.has(Feature.REVOCATION_LISTS) && end.client().admits() == Port.Admission.CERTIFIED) {
                // Under a shared CA a client's certificate also opens the peer port, where RBAC does not apply.
                boolean shared = end.peer().authorities().stream()
                        .anyMatch(ca -> end.client().authorities().stream()
                                .anyMatch(other -> ca.sameKey(other)
                                        || Authorities.vouchFor(List.of(ca), List.of(other))
                                        || Authorities.vouchFor(List.of(other), List.of(ca))));
                result = result.with(
                        node,
                        end.with(end.policy()
                                .revoking(Map.of(Side.CLIENT, list, Side.PEER, shared ? list : RevocationList.NONE))));
            }
        }
        return result;
    }
}
