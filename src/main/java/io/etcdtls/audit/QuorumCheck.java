package io.etcdtls.audit;

import io.etcdtls.cluster.Health;
import io.etcdtls.survey.Node;

/** Can the cluster spare a member? */
final class QuorumCheck implements Check {
    @Override
    public void run(Outlook outlook, Report cluster) {
        if (!outlook.survey().live()) {
            return;
        }

        long serving = outlook.survey().nodes().stream()
                .filter(node -> node.health().serving() && node.member().isPresent() && !node.learner())
                .count();
        String numbers = outlook.survey()
                .membership()
                .map(list -> " " + serving + " of " + list.voters().size() + " voters serve, and quorum is "
                        + list.quorum() + ".")
                .orElse("");
        for (Node node : outlook.survey().nodes()) {
            boolean unseen =
                    node.health().unknown() && node.runtime().withoutRoot().isPresent();
            if (node.problem().isEmpty() && !node.health().serving() && !unseen) {
                String problem = node.health().problem();
                cluster.about(node.name())
                        .error(
                                Health.refusesLogin(problem) ? FindingId.ETCD_RIGHTS : FindingId.QUORUM,
                                node.location().host(),
                                node.health().unknown()
                                        ? "This member runs, but does not tell whether it serves: " + problem + "."
                                        : "This member does not serve: " + problem + "." + numbers,
                                remedy(node.health()));
            }
        }
        outlook.survey()
                .membership()
                .filter(list -> !list.canSpareOne())
                .ifPresent(list -> cluster.mattering(Matters.TO_A_RESTART)
                        .errorIf(
                                outlook.wanted()
                                        .filter(wanted -> !wanted.terms().allowDowntime())
                                        .isPresent(),
                                FindingId.QUORUM,
                                "cluster " + list.clusterId(),
                                "With " + list.voters().size() + (list.voters().size() == 1 ? " voter" : " voters")
                                        + ", every restart stops the cluster for a moment.",
                                "Add voters up to three, or accept that with --allow-downtime."));
        outlook.survey()
                .alarms()
                .forEach(alarm -> cluster.error(
                        FindingId.ALARM,
                        "cluster",
                        "The alarm " + alarm + " is raised.",
                        "Remove its cause, then run: etcdctl alarm disarm"));
    }

    private static String remedy(Health health) {
        if (Health.refusesLogin(health.problem())) {
            return "Check --user and --password-file. The user needs the root role.";
        }
        if (health.problem().contains("password was not sent")) {
            return "Stop that process if it is not the member. If it is, run it as a system service, or give its pid-file in the plan.";
        }
        if (health.problem().contains("handshake")) {
            return "Pass a client pair that it accepts, with --cert and --key.";
        }
        return health.unknown()
                ? "Check that etcdctl reaches it from its own host, and pass the same --cert, --key and --user."
                : "Bring it back first: with etcdtls restart while the others hold quorum, and otherwise by hand. If a change to TLS broke it, run etcdtls rescue.";
    }
}
