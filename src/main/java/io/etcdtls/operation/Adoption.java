package io.etcdtls.operation;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The goal that describes a cluster which is on TLS already, so that its plan asks for no change. */
public final class Adoption {
    private Adoption() {}

    /** Empty while some port has yet to get certificates. */
    public static Optional<Goal> of(Survey survey) {
        boolean secure = survey.nodes().stream()
                .allMatch(node -> Arrays.stream(Side.values())
                        .allMatch(side -> !survey.intending(Optional.empty()).toSecure(node, side)
                                && node.runtime().credentials(side).pair().isPresent()));
        if (!secure) {
            return Optional.empty();
        }
        boolean closed = survey.nodes().stream()
                .flatMap(node -> Stream.concat(
                        node.settings().listeners(Side.CLIENT).stream(), node.publicUrls(Side.CLIENT).stream()))
                .noneMatch(Url::plain);
        return Optional.of(new Goal(
                Set.of(Side.values()),
                closed ? Goal.Plaintext.CLOSE : Goal.Plaintext.KEEP,
                survey.nodes().stream()
                        .anyMatch(node -> node.settings()
                                .demandsCertificate(Side.CLIENT, node.version().orElse(Node.ASSUMED))),
                false,
                Goal.DEFAULT_SPARE_PORT));
    }
}
