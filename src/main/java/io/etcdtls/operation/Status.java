package io.etcdtls.operation;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.plan.Plan;
import io.etcdtls.rollout.RecordedRun;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/**
 * Where a cluster stands against its plan.
 *
 * @param run the newest run that is unfinished or still in effect
 */
public record Status(Plan plan, Survey survey, Optional<RecordedRun> run) {
    public static Status of(Plan plan, ConnectedCluster cluster, Workspace workspace) {
        cluster.beginSurvey();
        try (RunHosts hosts = cluster.hosts(plan.stateFolder())) {
            Optional<RecordedRun> run = new RunHistory(workspace.journal(plan), hosts, plan.clusterId())
                    .inEffect()
                    .filter(RecordedRun::reversible);
            return new Status(plan, cluster.survey(), run);
        }
    }

    public boolean migrationUnfinished() {
        return run.filter(last -> !last.progress().closed() && last.run().kind() == Intent.Kind.MIGRATE)
                .isPresent();
    }

    /** How long to watch for clients. Only a port that serves both schemes needs their traffic to tell them apart. */
    public Duration watch() {
        return survey.readable().stream()
                        .anyMatch(node -> Url.schemes(node.settings().listeners(Side.CLIENT))
                                .equals("both"))
                ? Duration.ofSeconds(2)
                : Duration.ZERO;
    }

    public String state() {
        return run.map(RecordedRun::progress)
                .map(progress -> progress.closed() ? "finished" : progress.forward() ? "unfinished" : "rolling back")
                .orElse("none");
    }

    /** The command to run next. There is none when the cluster is as the plan wants it. */
    public Optional<String> next() {
        return verb().map(verb -> "etcdtls " + verb + " -f " + plan.file());
    }

    private Optional<String> verb() {
        if (run.filter(last -> !last.progress().closed()).isPresent()) {
            return Optional.of(run.get().progress().forward() ? "resume" : "rollback");
        }
        if (survey.nodes().stream().anyMatch(node -> !node.health().serving())
                || !survey.links().stream().allMatch(Link::works)) {
            return Optional.of("audit");
        }
        return survey.nodes().stream().anyMatch(this::fallsShort) ? Optional.of("migrate") : Optional.empty();
    }

    private boolean fallsShort(Node node) {
        Goal goal = plan.goal();
        return Arrays.stream(Side.values()).anyMatch(side -> goal.secures(side) && survey.toSecure(node, side))
                || (goal.closesPlaintext()
                        && node.settings().listeners(Side.CLIENT).stream()
                                .anyMatch(url ->
                                        url.plain() && (goal.plaintext() == Goal.Plaintext.CLOSE || !url.loopback())));
    }
}
