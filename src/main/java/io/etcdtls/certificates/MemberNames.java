package io.etcdtls.certificates;

import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The hosts that a member's next certificates have to name. */
public final class MemberNames {
    private MemberNames() {}

    /**
     * Those of the survey and the plan. Clients may use a name that only a present certificate tells of, so those stay too.
     *
     * @param present the leaves that the next ones take the place of
     */
    public static FolderIssuer.Names of(Survey survey, Node node, Addressing planned, Map<Side, Certificate> present) {
        FolderIssuer.Names names = planned.names(survey, node);
        return new FolderIssuer.Names(
                node.name(),
                withNamesOf(present.get(Side.CLIENT), names.server()),
                withNamesOf(present.get(Side.PEER), names.peer()),
                names.optional(),
                survey.readable().stream().anyMatch(peer -> peer.reads("peer-cert-allowed-cn")));
    }

    /** The leaf in the certificate file of each port that has one. */
    public static Map<Side, Certificate> leaves(Node node) {
        Map<Side, Certificate> present = new EnumMap<>(Side.class);
        for (Side side : Side.values()) {
            node.runtime().credentials(side).pair().flatMap(Pair::leaf).ifPresent(leaf -> present.put(side, leaf));
        }
        return present;
    }

    private static List<String> withNamesOf(@Nullable Certificate present, Collection<String> names) {
        return Stream.concat(names.stream(), Stream.ofNullable(present).flatMap(leaf -> leaf.names().stream()))
                .toList();
    }
}
