package io.etcdtls.command;

import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.survey.Exposure;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Optional;

/** A plan's goal, held against the one that the last migration had. A change takes effect, or is refused with the reason. */
final class GoalChange {
    private GoalChange() {}

    /**
     * Whether the plan may loosen a client port, which it may where a run of ours has tightened it.
     *
     * <p>A plan may be older than a change that somebody made by hand, so only "plaintext: open" undoes such a change
     * without a further word.
     */
    static boolean loosens(Preflight preflight, RunHistory history, Plan plan) {
        Survey survey = preflight.cluster().survey();
        Goal goal = plan.goal();
        List<RunStart> migrations = history.starts().stream()
                .takeWhile(start -> start.run().kind() != RunKind.REVERT)
                .filter(start -> start.run().kind() == RunKind.MIGRATE)
                .toList();
        migrations.stream()
                .findFirst()
                .flatMap(RunStart::goal)
                .ifPresent(earlier -> refuseWhatCannotFollow(plan, earlier, survey));
        List<Node> secure = survey.readable().stream()
                .filter(node -> goal.secures(Side.CLIENT) && !survey.insecure(node, Side.CLIENT))
                .toList();
        if (goal.plaintext() == Goal.Plaintext.KEEP
                && secure.stream().anyMatch(node -> Exposure.of(node) != Exposure.OPEN)) {
            preflight
                    .reporter()
                    .notice(
                            "Plaintext is closed, and \"keep\" leaves it so. To let it in again, set \"plaintext: open\" in "
                                    + plan.file() + ".");
        }
        Optional<Node> tighter = secure.stream()
                .filter(node -> (goal.plaintext() == Goal.Plaintext.LOOPBACK && Exposure.of(node) == Exposure.CLOSED)
                        || (!goal.clientCertificates() && demands(node)))
                .findFirst();
        if (tighter.isEmpty()) {
            return false;
        }
        boolean ours = migrations.stream()
                .flatMap(start -> start.run().steps().stream())
                .anyMatch(step -> step.after().settings().containsKey(Side.CLIENT.listen()));
        if (!ours && !preflight.waivers().lowered().contains(FindingId.PLAINTEXT_OPEN.id())) {
            preflight
                    .reporter()
                    .notice("The client port of " + tighter.get().name()
                            + " is more closed than the plan says, and no run of etcdtls closed it."
                            + " It stays so. To loosen it, add --ignore-check plaintext-open.");
            return false;
        }
        return true;
    }

    private static boolean demands(Node node) {
        return node.settings().demandsCertificate(Side.CLIENT, node.version().orElse(Node.ASSUMED));
    }

    private static void refuseWhatCannotFollow(Plan plan, Goal earlier, Survey survey) {
        Goal goal = plan.goal();
        String remedy = "Put the key back as it was, or undo the run that set it with etcdtls rollback.";
        if (earlier.advertiseHttps()
                && !earlier.closesPlaintext()
                && !goal.advertiseHttps()
                && !goal.closesPlaintext()
                && goal.secures(Side.CLIENT)) {
            throw Failure.refused(
                    plan.file().toString(),
                    "advertise-https cannot be taken back: clients that follow the advertised URLs would fall back to plaintext unnoticed.",
                    remedy);
        }
        if (earlier.sparePort() != goal.sparePort()
                && goal.plaintext() != Goal.Plaintext.OPEN
                && survey.readable().stream()
                        .flatMap(node -> node.settings().listeners(Side.CLIENT).stream())
                        .anyMatch(url -> url.port() == earlier.sparePort())) {
            throw Failure.refused(
                    plan.file().toString(),
                    "spare-port cannot change while port " + earlier.sparePort()
                            + " is in use, since its clients would be cut off.",
                    remedy);
        }
    }
}
