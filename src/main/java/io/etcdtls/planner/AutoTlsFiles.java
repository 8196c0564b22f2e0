package io.etcdtls.planner;

import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.Node;
import java.util.List;

/** The pair that peer-auto-tls keeps in the data folder. Nothing else there is ever written. */
record AutoTlsFiles(Node node) {
    void lend(ScheduleBuilder.Change change, Pair pair) {
        List<String> paths = paths();
        change.write(paths.get(0), Certificate.pem(pair.chain()), false);
        change.write(paths.get(1), pair.key().key().orElseThrow().pem(), true);
    }

    void putBack(ScheduleBuilder.Change change) {
        paths().forEach(path ->
                change.write(path, node.files().get(path).content().text(), true));
    }

    private List<String> paths() {
        List<String> paths = AutoTls.peerFiles(node.settings()).stream()
                .map(node.deployment()::hostPath)
                .toList();
        // The audit has said so too, but its check can be lowered.
        if (!paths.stream().allMatch(path -> node.files().get(path).isFile())) {
            throw new Refusal(
                    Refusal.Reason.CERTIFICATE,
                    node.name(),
                    paths.get(0),
                    "The pair that peer-auto-tls made is not here.",
                    "Fix the findings that --ignore-check lowered.");
        }
        return paths;
    }
}
