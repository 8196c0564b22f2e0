package io.etcdtls.audit;

import io.etcdtls.deployment.Dependent;
import io.etcdtls.survey.Node;

/** Would a restart take another service down? */
final class DependentCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        String etcd = node.deployment().label();
        for (Dependent dependent : node.facts().dependents()) {
            if (dependent.bound()) {
                report.error(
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
}
