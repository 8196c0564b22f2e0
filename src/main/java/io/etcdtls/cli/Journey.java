package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.clients.ClientChange;
import io.etcdtls.clients.Closing;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Goal;
import io.etcdtls.command.Stage;
import io.etcdtls.command.Status;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanEditor;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.ClientSettingsView;
import io.etcdtls.report.ClusterView;
import io.etcdtls.report.JourneyView;
import io.etcdtls.report.Screen;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.FoundGoal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Continues a guided migration at the stage that the cluster has reached. */
record Journey(LiveCluster live, GoalOptions goal, CheckOptions checks, Plan.Connection connection, Guided guided) {
    /** What is left to do once this connection is closed. */
    sealed interface Next {
        record Run(Plan plan, Consent consent) implements Next {}

        record End(Exit exit) implements Next {}
    }

    Next pickUp(Path file, Optional<Plan> saved) {
        Screen screen = guided.screen();
        ClusterView.overview(screen, live.survey());
        screen.blank();
        PlanQuestions questions = new PlanQuestions(live, goal, checks, connection, guided);
        Optional<Plan> kept = saved.filter(goal::agreesWith);
        Plan asked = questions.unsaved(file, saved);
        boolean adopted = FoundGoal.onTls(live.survey()) && saved.isEmpty() && !goal.choosesAnOutcome();
        Plan plan = saved.orElse(asked);
        if (Status.migrationUnfinished(plan, live, new LocalWorkspace())) {
            return new Next.Run(saved.orElseGet(() -> questions.save(asked)), guided);
        }
        Stage stage = kept.isPresent() || adopted
                ? Status.of(plan, live, new LocalWorkspace(), Rules.STANDARD).stageToGuide()
                : Stage.MIGRATE;
        return switch (stage) {
            case FINISH_RUN -> new Next.Run(saved.orElseGet(() -> questions.save(plan)), guided);
            case REPAIR, MIGRATE ->
                questions
                        .plan(file, kept)
                        .<Next>map(chosen -> new Next.Run(chosen, guided))
                        .orElse(new Next.End(Exit.REFUSED));
            case MOVE_CLIENTS, OTHER_SIDE, RENEW -> {
                if (adopted) {
                    screen.line("The cluster is on TLS already.");
                    questions.save(plan);
                }
                yield stage == Stage.MOVE_CLIENTS ? moveClients(plan) : arrived(plan, questions.preflight());
            }
        };
    }

    private Next arrived(Plan plan, Preflight preflight) {
        Audit audit = preflight.present().audit();
        guided.pager().show(screen -> AuditView.notableFindings(screen, audit));
        guided.pager().show(screen -> JourneyView.standing(screen, plan, live.running()));
        return new Next.End(BaseCommand.verdict(audit));
    }

    private Next moveClients(Plan plan) {
        Screen screen = guided.screen();
        screen.line("The members serve TLS, and plaintext is still open.");
        while (true) {
            screen.line("Watching the client ports for " + Durations.format(Closing.watch(plan)) + ".");
            ClientList seen = live.clients(Closing.watch(plan));
            List<ClientChange> changes = live.changesFor(seen, Optional.of(plan));
            guided.pager().show(page -> JourneyView.clients(page, seen, changes));
            String answer = choose(Closing.verdict(seen));
            while (answer.equals("settings")) {
                guided.pager().show(page -> ClientSettingsView.show(page, plan, live.survey(), live.running()));
                answer = choose(Closing.verdict(seen));
            }
            if (answer.equals("close")) {
                return close(plan, seen);
            }
            if (answer.equals("quit")) {
                screen.line(guided.outputs().changes().describe());
                JourneyView.next(screen, plan, Stage.MOVE_CLIENTS);
                return new Next.End(Exit.DONE);
            }
        }
    }

    private String choose(Closing.Verdict verdict) {
        Prompts prompts = guided.prompts();
        return switch (verdict) {
            case CLEAR ->
                prompts.choose("close plaintext, look again, settings or quit?", "close", "look", "settings", "quit");
            case UNSURE ->
                prompts.choose("look again, close anyway, settings or quit?", "look", "close", "settings", "quit");
            case IN_USE -> prompts.choose("look again, settings or quit?", "look", "settings", "quit");
        };
    }

    /** The file changes only after the yes, so that a refusal leaves no plan that an unattended run would close by. */
    private Next close(Plan plan, ClientList seen) {
        // A client in doubt would refuse the run, so it gets another watch in which to show its scheme.
        Optional<ClientList> watched =
                Closing.remaining(seen).clients().isEmpty() ? Optional.of(seen) : Optional.empty();
        if (plan.goal().plaintext() == Goal.Plaintext.CLOSE) {
            return new Next.Run(plan, new Guided(guided.outputs(), guided.prompts(), watched, () -> {}));
        }
        Plan closing = plan.with(plan.goal().with(Goal.Plaintext.CLOSE), plan.allowDowntime());
        PlanEditor.requireEditable(closing);
        return new Next.Run(closing, new Guided(guided.outputs(), guided.prompts(), watched, () -> {
            PlanEditor.save(closing);
            guided.outputs().changes().wrote(plan.file());
            guided.screen().line("Set \"plaintext: close\" in " + plan.file() + ".");
        }));
    }
}
