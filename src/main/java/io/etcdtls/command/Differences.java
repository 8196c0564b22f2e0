package io.etcdtls.command;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Delivery;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.QuorumProof;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.Drift;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Move;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Holds a cluster against its plan, as a migration would, and names the command that ends each difference. */
final class Differences {
    private final Plan plan;
    private final Survey survey;
    private final RunHistory history;
    private final Preflight preflight;
    private final CertificateDifferences certificates;
    private final List<Difference> found = new ArrayList<>();
    private boolean awaitsMigration;
    private boolean migrates;

    private Differences(Plan plan, ConnectedCluster cluster, RunHistory history, Workspace workspace, Rules rules) {
        this.plan = plan;
        this.survey = cluster.survey();
        this.history = history;
        // An error that the operator waived for the last run is known, and would otherwise fail every later check.
        Set<String> lowered = history.inEffect()
                .map(run -> Set.copyOf(run.run().ignoredChecks()))
                .orElse(Set.of());
        this.preflight = new Preflight(cluster, rules, new Waivers(lowered, true), Reporter.SILENT);
        this.certificates = new CertificateDifferences(plan, preflight, history, workspace);
    }

    /** In the order in which they have to be ended. What only follows from a broken cluster is left out. */
    static Differences of(
            Plan plan, ConnectedCluster cluster, RunHosts hosts, RunHistory history, Workspace workspace, Rules rules) {
        Differences differences = new Differences(plan, cluster, history, workspace, rules);
        differences.broken();
        if (differences.found.isEmpty()) {
            differences.awaitingARestart();
            differences.fromThePlan();
            // With no run unfinished, resume only delivers, so it works also where an error would refuse a migration.
            differences.found.addAll(Delivery.atRest(plan, differences.survey, hosts, workspace.now())
                    .differences(differences.command(differences.migrates ? "migrate" : "resume")));
            cluster.deployedClients(Optional.of(plan)).stream()
                    .filter(client -> !client.planned())
                    .flatMap(client -> client.trouble(workspace.now().plus(Verifier.SOON)).stream())
                    .forEach(text -> differences.add(text, Optional.empty()));
        }
        differences
                .survey
                .patroni()
                .paused()
                .forEach(scope -> differences.add(
                        "Patroni is paused for " + scope
                                + ", so it would not replace a failed primary. Run: patronictl resume "
                                + Script.word(scope),
                        Optional.empty()));
        return differences;
    }

    List<Difference> all() {
        return List.copyOf(found);
    }

    /** Whether a migration has something left to do. */
    boolean awaitsMigration() {
        return awaitsMigration;
    }

    private void broken() {
        certificates.expired().ifPresent(found::add);
        // A rescue mends what an unfinished run has left too, but only the run's own record can undo it.
        boolean lost = survey.voters() >= 3 && QuorumProof.of(survey) == QuorumProof.LOST;
        history.unfinished()
                .ifPresent(run -> add(
                        "The " + run.title() + " is " + (run.progress().forward() ? "unfinished" : "being rolled back")
                                + (lost ? ", and quorum is lost." : "."),
                        command(lost ? "rescue" : run.progress().forward() ? "resume" : "rollback")));
        if (found.isEmpty()) {
            // A restart needs every member in the plan, so that comes first.
            history.unfinishedRestart()
                    .filter(run -> !lost && survey.unplanned().isEmpty())
                    .ifPresent(run -> add("The restart " + run.id() + " is unfinished.", restart()));
            notServing();
        }
        survey.unplanned()
                .forEach(member -> add(
                        member.label()
                                + " is a member, and is not in the plan. Nothing here looks at it or renews its certificates.",
                        Optional.of(PlanMembers.command(plan))));
    }

    private void notServing() {
        // A member that has lost its address needs no rescue once the plan has another for it.
        if (Move.overdue(survey, plan.addressing()).isPresent()) {
            return;
        }
        // A rescue needs every host, and proof of how quorum stands. Where it lacks them, the audit says what to give
        // it.
        Optional<String> repair = command(
                survey.usesTls()
                                && preflight.cluster().problems().isEmpty()
                                && QuorumProof.of(survey) != QuorumProof.NEITHER
                        ? "rescue"
                        : "audit");
        survey.nodes().stream()
                .filter(node -> !node.health().serving())
                .forEach(node -> add(
                        node.name()
                                + (node.problem().isPresent()
                                        ? " was not reached: "
                                        : node.health().unknown()
                                                ? " would not say whether it serves: "
                                                : " does not serve: ")
                                + node.health().problem().replaceFirst("\\.$", "") + ".",
                        repair));
        if (found.isEmpty()) {
            survey.links().stream()
                    .filter(link -> !link.works())
                    .findFirst()
                    .ifPresent(
                            link -> add(link.from() + " cannot make a new connection to " + link.to() + ".", repair));
        }
    }

    /** Names a restart only if it would not be refused. Files that have lost their TLS are a migration's to put right first. */
    private void awaitingARestart() {
        List<NextStart> starts = Restart.starts(preflight.cluster());
        List<NextStart> edited = starts.stream()
                .filter(start ->
                        Drift.of(start.now()).isEmpty() && !start.edits().isEmpty())
                .toList();
        if (edited.isEmpty()) {
            return;
        }
        Optional<Finding> error = Restart.judge(preflight, plan, starts, history).audit().findings().stream()
                .filter(Finding::error)
                .findFirst();
        edited.forEach(start -> add(
                start.now().name() + " does not yet run with " + String.join(", ", start.edits()) + "."
                        + error.map(refusal ->
                                        " A restart would be refused: " + refusal.message() + " " + refusal.remedy())
                                .orElse(""),
                error.isPresent() ? Optional.empty() : restart()));
    }

    private Optional<String> restart() {
        return command("restart").map(text -> text + downtime(plan, survey));
    }

    private void fromThePlan() {
        try {
            Optional<Difference> other = certificates.otherFolder();
            if (other.isPresent()) {
                // Everything else would be judged against certificates that are not the ones in use.
                found.add(other.get());
                return;
            }
            boolean loosens = GoalChange.loosens(preflight, history, plan);
            Judgement judged = new MigrationPreflight(preflight, plan, true, loosens, Optional.empty()).judge();
            int earlier = found.size();
            steps(judged);
            migrates = !judged.audit().failed();
            awaitsMigration = found.size() > earlier;
            List<Difference> ofCertificates = certificates.inUse(judged.audit());
            found.addAll(ofCertificates);
            judged.audit().findings().stream()
                    .filter(finding ->
                            finding.isFault() && (ofCertificates.isEmpty() || finding.id() != FindingId.CERT_VALIDITY))
                    .forEach(error -> add(
                            (error.member().isEmpty() ? "" : error.member() + ": ") + error.message() + " "
                                    + error.remedy() + " (" + error.id().id() + ")",
                            Optional.empty()));
        } catch (Failure refused) {
            add(refused.problem() + " " + refused.remedy(), Optional.empty());
        }
    }

    private void steps(Judgement judged) {
        Schedule schedule = judged.schedule();
        Optional<String> migrate = judged.audit().failed()
                ? command("audit")
                : command("migrate").map(text -> text + (schedule.restarts() > 0 ? downtime(plan, survey) : ""));
        for (Node node : survey.readable()) {
            Optional<Drift> drift = Drift.of(node);
            List<String> titles = schedule.steps().stream()
                    .filter(step -> step.member().equals(node.name()))
                    .map(Step::title)
                    .toList();
            if (drift.isPresent()) {
                add(node.name() + ": " + drift.get().describe(), migrate);
            } else if (!titles.isEmpty()) {
                add(node.name() + " has steps left: " + String.join("; ", titles) + ".", migrate);
            } else if (judged.audit().failed()
                    && judged.outlook()
                            .wanted()
                            .filter(wanted -> !wanted.from(node).same(wanted.to(node)))
                            .isPresent()) {
                add(node.name() + " is not yet as the plan wants it.", migrate);
            }
        }
    }

    /** The flag that a command needs to restart a member of this cluster. */
    static String downtime(Plan plan, Survey survey) {
        return plan.allowDowntime() || survey.voters() >= 3 ? "" : " --allow-downtime";
    }

    private Optional<String> command(String verb) {
        return Optional.of("etcdtls " + verb + " " + plan.options());
    }

    private void add(String text, Optional<String> command) {
        found.add(new Difference(text, command));
    }
}
