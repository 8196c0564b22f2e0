package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.Exposure;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Where a cluster stands against its plan.
 *
 * @param run the newest run that is unfinished or still in effect
 * @param differences none if the cluster is as the plan wants it, with nothing left to run
 */
public record Status(
        Plan plan, Survey survey, Optional<RecordedRun> run, List<Difference> differences, boolean awaitsMigration) {
    public static Status of(Plan plan, ConnectedCluster cluster, Workspace workspace, Rules rules) {
        cluster.beginSurvey();
        try (RunHosts hosts = cluster.hosts(plan.stateFolder())) {
            RunHistory history = new RunHistory(workspace.journal(plan), hosts, plan.clusterId());
            Differences differences = Differences.of(plan, cluster, hosts, history, workspace, rules);
            return new Status(
                    plan,
                    cluster.survey(),
                    history.inEffect().filter(RecordedRun::reversible),
                    differences.all(),
                    differences.awaitsMigration());
        }
    }

    public static boolean migrationUnfinished(Plan plan, ConnectedCluster cluster, Workspace workspace) {
        cluster.beginSurvey();
        return unfinished(plan, cluster, workspace)
                .filter(run -> run.run().kind() == RunKind.MIGRATE)
                .isPresent();
    }

    /** The run that has to go on or back before any other, if there is one. */
    static Optional<RecordedRun> unfinished(Plan plan, ConnectedCluster cluster, Workspace workspace) {
        try (RunHosts hosts = cluster.hosts(plan.stateFolder())) {
            return new RunHistory(workspace.journal(plan), hosts, plan.clusterId()).unfinished();
        }
    }

    /** What a command has left different, by a new look at the cluster. The work is done by then, so a look that fails is no error. */
    static List<Difference> after(Plan plan, Session session) {
        Optional<ConnectedCluster> now = Optional.empty();
        try {
            now = session.cluster.again();
            now.ifPresent(ConnectedCluster::beginSurvey);
            return now.map(cluster -> Differences.of(
                                    session.consent.dryRun() ? plan : session.workspace.reread(plan),
                                    cluster,
                                    cluster.hosts(plan.stateFolder()),
                                    session.historyNow(),
                                    session.workspace,
                                    session.preflight.rules())
                            .all())
                    .orElse(List.of());
        } catch (Failure | UncheckedIOException e) {
            return List.of(new Difference(
                    "The last look at the cluster failed: " + e.getMessage(),
                    Optional.of("etcdtls status " + plan.options())));
        } finally {
            now.ifPresent(ConnectedCluster::hangUp);
        }
    }

    public Stage stage() {
        if (run.filter(last -> !last.progress().closed()).isPresent()) {
            return Stage.FINISH_RUN;
        }
        if (survey.nodes().stream().anyMatch(node -> !node.health().serving())
                || !survey.links().stream().allMatch(Link::works)) {
            return Stage.REPAIR;
        }
        return awaitsMigration || survey.nodes().stream().anyMatch(this::lacksTls)
                ? Stage.MIGRATE
                : Stage.after(
                        plan.goal(), survey.nodes().stream().map(Node::settings).toList());
    }

    /** Where a person picks up. Closing that was refused or undone goes back to the clients. */
    public Stage stageToGuide() {
        boolean closingIsLeft = stage() == Stage.MIGRATE
                && plan.goal().plaintext() == Goal.Plaintext.CLOSE
                && survey.nodes().stream().noneMatch(this::lacksTls)
                && survey.nodes().stream().anyMatch(node -> Exposure.of(node) != Exposure.CLOSED);
        return closingIsLeft ? Stage.MOVE_CLIENTS : stage();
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

    /** The command to run next. There is none when no command of ours ends a difference. */
    public Optional<String> next() {
        return Difference.next(differences);
    }

    private boolean lacksTls(Node node) {
        return Arrays.stream(Side.values()).anyMatch(side -> plan.goal().secures(side) && survey.insecure(node, side));
    }
}
