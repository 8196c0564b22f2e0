package io.etcdtls.command;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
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

    public Stage stage() {
        if (run.filter(last -> !last.progress().closed()).isPresent()) {
            return Stage.FINISH_RUN;
        }
        if (survey.nodes().stream().anyMatch(node -> !node.health().serving())
                || !survey.links().stream().allMatch(Link::works)) {
            return Stage.REPAIR;
        }
        return survey.nodes().stream().anyMatch(this::fallsShort)
                ? Stage.MIGRATE
                : Stage.after(
                        plan.goal(), survey.nodes().stream().map(Node::settings).toList());
    }

    /**
     * Where a person picks up. Closing that was refused or undone goes back to the clients, and any other edit of the
     * plan is a migration.
     */
    public Stage stageToGuide(Preflight preflight) {
        Stage stage = stage();
        if (stage == Stage.MIGRATE) {
            return plan.goal().plaintext() == Goal.Plaintext.CLOSE
                            && survey.nodes().stream().noneMatch(this::lacksTls)
                    ? Stage.MOVE_CLIENTS
                    : stage;
        }
        if (stage == Stage.FINISH_RUN || stage == Stage.REPAIR) {
            return stage;
        }
        Judgement judged = Migrate.judge(preflight, plan, true);
        return judged.audit().failed() || judged.schedule().steps().isEmpty() ? stage : Stage.MIGRATE;
    }

    public boolean migrationUnfinished() {
        return run.filter(last -> !last.progress().closed() && last.run().kind() == RunKind.MIGRATE)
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
        return verb().map(verb -> "etcdtls " + verb + " -f " + plan.file() + MemberLocation.localFlag(plan.members()));
    }

    private Optional<String> verb() {
        return switch (stage()) {
            case FINISH_RUN -> Optional.of(run.orElseThrow().progress().forward() ? "resume" : "rollback");
            case REPAIR -> Optional.of("audit");
            case MIGRATE -> Optional.of("migrate");
            case MOVE_CLIENTS, OTHER_SIDE, RENEW -> Optional.empty();
        };
    }

    private boolean lacksTls(Node node) {
        return Arrays.stream(Side.values()).anyMatch(side -> plan.goal().secures(side) && survey.insecure(node, side));
    }

    private boolean fallsShort(Node node) {
        Goal goal = plan.goal();
        List<Url> listeners = node.settings().listeners(Side.CLIENT);
        List<Url> http = node.settings().urls(Settings.HTTP_LISTENERS);
        ClientUrls urls = ClientUrls.of(survey, node, goal, false);
        return lacksTls(node)
                || (goal.secures(Side.CLIENT)
                        && goal.plaintext() != Goal.Plaintext.KEEP
                        && !(Url.same(listeners, urls.listeners(listeners)) && http.equals(urls.httpListeners(http))));
    }
}
