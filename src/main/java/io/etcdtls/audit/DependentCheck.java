package io.etcdtls.audit;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Dependent;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Arrays;

/** Would a restart take another service down? */
final class DependentCheck implements Check.PerNode {
    @Override
    public void run(Survey survey, Node node, Report report) {
        String etcd = node.deployment().label();
        for (Dependent dependent : node.facts().dependents()) {
            if (dependent.bound()) {
                report.errorIf(
                        !onlySwapsLeaves(survey, node),
                        FindingId.DEPENDENT_UNIT,
                        dependent.name(),
                        dependent.name() + " is bound to " + etcd
                                + " by BindsTo= or StopPropagatedFrom=, directly or through another unit."
                                + " If one start of etcd failed, systemd would stop it and leave it stopped.",
                        "Change that to Requires= or Wants= and run systemctl daemon-reload, or accept the risk with"
                                + " --ignore-check dependent-unit.");
            } else {
                report.info(
                        FindingId.DEPENDENT_UNIT,
                        dependent.name(),
                        dependent.name() + " is tied to " + etcd
                                + ". etcdtls restarts etcd alone, so it keeps running.",
                        "With Wants= in place of the tie, it would also outlast a restart that systemd makes when etcd fails.");
            }
        }
    }

    /** New leaves under the CAs that a member has need no restart, and a renewal must not be held up for nothing. */
    static boolean onlySwapsLeaves(Survey survey, Node node) {
        return survey.intends(Intent.Kind.ROTATE)
                && !survey.intent().orElseThrow().onHosts()
                && node.has(Feature.RELOADS_LEAF_PAIRS)
                && node.settings().tlsPaths().stream().noneMatch(node.deployment()::copiedAtStart)
                && Arrays.stream(Side.values())
                        .allMatch(side -> node.runtime()
                                .credentials(side)
                                .authorities()
                                .containsAll(survey.credentials(node, side).authorities()));
    }
}
