package io.etcdtls.operation;

import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Step;
import io.etcdtls.rollout.RunStart;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.List;

/** A plan's goal, held against the one that the last migration had. A change takes effect, or is refused with the reason. */
final class GoalChange {
    private GoalChange() {}

    /**
     * The survey, with leave to open what is closed where the plan asks for that.
     *
     * <p>"keep" is the default, so it may merely be what an old plan says about a port that somebody else has closed.
     * Only what a run of ours closed is opened without a further word.
     */
    static Survey of(Session session, Plan plan, Survey survey) {
        Goal goal = plan.goal();
        List<RunStart> migrations = session.history().starts().stream()
                .takeWhile(start -> start.run().kind() != Intent.Kind.REVERT)
                .filter(start -> start.run().kind() == Intent.Kind.MIGRATE)
                .toList();
        migrations.stream()
                .findFirst()
                .flatMap(RunStart::goal)
                .ifPresent(earlier -> refuseWhatCannotFollow(plan, earlier, survey));
        List<Node> tighter = survey.readable().stream()
                .filter(node -> goal.secures(Side.CLIENT) && !survey.toSecure(node, Side.CLIENT))
                .filter(node -> moreClosed(node, goal) || (!goal.clientCertificates() && demands(node)))
                .toList();
        if (tighter.isEmpty()) {
            return survey;
        }
        boolean ours = migrations.stream()
                .flatMap(start -> start.run().steps().stream())
                .anyMatch(step -> step.after().settings().containsKey(Side.CLIENT.listen())
                        && (step.canary() == Step.Canary.PLAINTEXT
                                || tighter.stream().noneMatch(node -> moreClosed(node, goal))));
        if (!ours && !session.preflight.waivers().lowered().contains(FindingId.PLAINTEXT_OPEN.id())) {
            session.reporter.notice("The client port of " + tighter.get(0).name()
                    + " is more closed than the plan says, and no run of etcdtls closed it."
                    + " It stays so. To open it, add --ignore-check plaintext-open.");
            return survey;
        }
        tighter.stream()
                .filter(node -> moreClosed(node, goal))
                .filter(node -> !node.has(Feature.BOTH_SCHEMES_ON_ONE_PORT)
                        || node.settings().has("listen-client-http-urls"))
                .findFirst()
                .ifPresent(node -> {
                    throw Failure.refused(
                            node.name(),
                            "Its client port cannot serve http beside https, so plaintext cannot be opened again.",
                            "Set \"plaintext: close\" in the plan, or go back with etcdtls rollback or etcdtls revert.");
                });
        return survey.intending(survey.intent().map(Intent::loosening));
    }

    private static boolean moreClosed(Node node, Goal goal) {
        List<Url> listeners = node.settings().listeners(Side.CLIENT);
        return switch (goal.plaintext()) {
            case CLOSE -> false;
            case LOOPBACK -> listeners.stream().noneMatch(Url::plain);
            case KEEP ->
                listeners.stream()
                        .noneMatch(url -> url.plain()
                                && (!url.loopback() || listeners.stream().allMatch(Url::loopback)));
        };
    }

    private static boolean demands(Node node) {
        return node.settings().demandsCertificate(Side.CLIENT, node.version().orElse(Node.ASSUMED));
    }

    private static void refuseWhatCannotFollow(Plan plan, Goal earlier, Survey survey) {
        Goal goal = plan.goal();
        String remedy = "Put the key back as it was, or undo the run that set it with etcdtls rollback.";
        if (earlier.advertiseHttps()
                && !goal.advertiseHttps()
                && !goal.closesPlaintext()
                && goal.secures(Side.CLIENT)) {
            throw Failure.refused(
                    plan.file().toString(),
                    "advertise-https cannot be taken back: clients that follow the advertised URLs would fall back to plaintext unnoticed.",
                    remedy);
        }
        if (earlier.sparePort() != goal.sparePort()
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
