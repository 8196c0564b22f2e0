package io.etcdtls.audit;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Membership;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;

/** Can the cluster spare a member? */
final class QuorumCheck implements Check {
    @Override
    public void run(Outlook outlook, Report cluster) {
        Survey survey = outlook.survey();
        if (!survey.live()) {
            return;
        }

        long serving = survey.nodes().stream()
                .filter(node -> node.health().serving() && node.member().isPresent() && !node.learner())
                .count();
        String numbers = survey.membership()
                .map(list -> " " + serving + " of " + list.voters().size() + " voters serve, and quorum is "
                        + list.quorum() + ".")
                .orElse("");
        for (Node node : survey.nodes()) {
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
        survey.membership()
                .filter(list -> !list.canSpareOne())
                .ifPresent(list -> tooFew(outlook, list, cluster.mattering(Matters.TO_A_RESTART)));
        for (String alarm : survey.alarms()) {
            cluster.error(
                    FindingId.ALARM,
                    "cluster",
                    "The alarm " + alarm + " is raised.",
                    "Remove its cause, then run: etcdctl alarm disarm");
        }
    }

    private static void tooFew(Outlook outlook, Membership list, Report report) {
        int voters = list.voters().size();
        report.errorIf(
                outlook.wanted().isPresent() && !outlook.wanted().get().terms().allowDowntime(),
                FindingId.QUORUM,
                "cluster " + list.clusterId(),
                "With " + voters + (voters == 1 ? " voter" : " voters")
                        + ", every restart stops the cluster for a moment.",
                "Add voters up to three, or accept that with --allow-downtime.");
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
