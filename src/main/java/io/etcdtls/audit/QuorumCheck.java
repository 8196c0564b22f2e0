package io.etcdtls.audit;

import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.function.Consumer;

/** Can the cluster spare a member? */
final class QuorumCheck implements Check {
    @Override
    public void run(Survey survey, Consumer<Finding> sink) {
        if (!survey.live()) {
            return;
        }
        Report cluster = new Report("", sink);
        long serving = survey.nodes().stream()
                .filter(node -> node.health().serving()
                        && node.member().filter(member -> !member.learner()).isPresent())
                .count();
        String numbers = survey.membership()
                .map(list -> " " + serving + " of " + list.voters().size() + " voters serve, and quorum is "
                        + list.quorum() + ".")
                .orElse("");
        for (Node node : survey.nodes()) {
            if (node.problem().isEmpty() && !node.health().serving()) {
                String problem = node.health().problem();
                new Report(node.name(), sink)
                        .error(
                                problem.contains("authentication failed") || problem.contains("user name is empty")
                                        ? FindingId.ETCD_RIGHTS
                                        : FindingId.QUORUM,
                                node.location().host(),
                                "This member does not serve: " + problem + "." + numbers,
                                remedy(problem));
            }
        }
        survey.membership()
                .filter(list -> !list.canSpareOne() && !survey.intends(Intent.Kind.ROTATE))
                .ifPresent(list -> cluster.errorIf(
                        survey.intent()
                                .filter(intent -> !intent.allowDowntime())
                                .isPresent(),
                        FindingId.QUORUM,
                        "cluster " + list.clusterId(),
                        "With " + list.voters().size() + (list.voters().size() == 1 ? " voter" : " voters")
                                + ", every restart stops the cluster for a moment.",
                        "Add voters up to three, or accept that with --allow-downtime."));
        survey.alarms()
                .forEach(alarm -> cluster.error(
                        FindingId.ALARM,
                        "cluster",
                        "The alarm " + alarm + " is raised.",
                        "Remove its cause, then run: etcdctl alarm disarm"));
    }

    private static String remedy(String problem) {
        if (problem.contains("authentication failed") || problem.contains("user name is empty")) {
            return "Check --user and --password-file.";
        }
        return problem.contains("handshake")
                ? "Pass a client pair that it accepts, with --cert and --key."
                : "Bring it back first. If a change to TLS broke it, run etcdtls rescue.";
    }
}
