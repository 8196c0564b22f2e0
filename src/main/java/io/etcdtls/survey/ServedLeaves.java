package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Parallel;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Asks a member's ports which certificate they show. No file can tell that: etcd may see another, or not reload it. */
public final class ServedLeaves {
    private ServedLeaves() {}

    /**
     * A fault for each side that does not show its leaf on a new connection.
     *
     * @param wanted fingerprints
     */
    public static List<String> faults(LiveMember member, Map<Side, String> wanted) {
        return Parallel.map(wanted.entrySet(), leaf -> fault(member, leaf.getKey(), leaf.getValue())).stream()
                .flatMap(Optional::stream)
                .sorted()
                .toList();
    }

    private static Optional<String> fault(LiveMember member, Side side, String wanted) {
        List<Url> secure = member.runtime().settings().listeners(side).stream()
                .filter(Url::secure)
                .toList();
        if (secure.isEmpty()) {
            return Optional.empty();
        }
        Url url = secure.get(0);
        CompletableFuture<String> shown = new CompletableFuture<>();
        try {
            member.endpoint(side, url)
                    .checking(chain -> {
                        shown.complete(chain.get(0).fingerprint());
                        return Optional.empty();
                    })
                    .get("/version", member.deadline());
        } catch (IOException e) {
            // A port that goes on to refuse the caller has shown its certificate all the same.
            if (!shown.isDone()) {
                return Optional.of(url + " shows no certificate: " + Probes.explain(e));
            }
        }
        return shown.getNow("").equals(wanted)
                ? Optional.empty()
                : Optional.of(url + " serves another certificate than the planned one");
    }
}
