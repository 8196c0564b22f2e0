package io.etcdtls.plan;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.List;

/**
 * Takes peers from peer-auto-tls to a CA with no plaintext in between.
 *
 * <p>A member that verifies refuses a self-made certificate from a caller, even if it trusts it, because it lacks
 * clientAuth. But a member under peer-auto-tls verifies nobody, and shows whatever pair it finds in its own files. So
 * each is first lent its real pair there. After that, members can begin to verify one by one.
 */
final class AutoTlsPeers {
    private static final int BEFORE_ALL = 0;
    private static final int AFTER_ALL = 4;

    private final Survey survey;
    private final ScheduleBuilder builder;
    private final List<Node> members;

    AutoTlsPeers(Survey survey, ScheduleBuilder builder, List<Node> order) {
        this.survey = survey;
        this.builder = builder;
        this.members = order.stream().filter(survey::borrowsPeerPair).toList();
    }

    void lend() {
        for (Node node : members) {
            Pair pair = survey.credentials(node, Side.PEER).pair().orElseThrow();
            List<String> paths = paths(node);
            ScheduleBuilder.Change change = builder.change(node);
            change.write(paths.get(0), Certificate.pem(pair.chain()), false);
            change.write(paths.get(1), pair.key().key().orElseThrow().pem(), true);
            change.add(
                    "show the real peer certificate",
                    BEFORE_ALL,
                    Step.Guard.FULL,
                    !node.has(Feature.RELOADS_LEAF_PAIRS),
                    Step.Canary.NONE);
        }
    }

    /** etcd no longer reads these files. The data folder ends as it began, and no backup of it holds the real key. */
    void putBack() {
        for (Node node : members) {
            ScheduleBuilder.Change change = builder.change(node);
            paths(node)
                    .forEach(path ->
                            change.write(path, node.files().get(path).content().text(), true));
            change.add("put the self-made files back", AFTER_ALL, Step.Guard.FULL, false, Step.Canary.NONE);
        }
    }

    private static List<String> paths(Node node) {
        List<String> paths = AutoTls.peerFiles(node.settings()).stream()
                .map(node.deployment()::hostPath)
                .toList();
        // The audit has said so too, but its check can be lowered.
        if (!paths.stream().allMatch(path -> node.files().get(path).isFile())) {
            throw Failure.refused(
                    node.name() + ":" + paths.get(0),
                    "The pair that peer-auto-tls made is not here.",
                    "Fix the findings that --ignore-check lowered.");
        }
        return paths;
    }
}
