package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Goal;
import io.etcdtls.plan.Plan;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;

/** Takes someone from one host name to a saved plan, asking only what the cluster cannot tell. */
final class Interview {
    private final Session session;
    private final GoalOptions goal;
    private final CheckOptions checks;
    private final Plan.Connection connection;
    private final Outputs outputs;
    private final Prompts prompts;
    private final Screen screen;

    Interview(Session session, GoalOptions goal, CheckOptions checks, Plan.Connection connection, Guided guided) {
        this.session = session;
        this.goal = goal;
        this.checks = checks;
        this.connection = connection;
        this.outputs = guided.outputs();
        this.prompts = guided.prompts();
        this.screen = outputs.text();
    }

    /** Empty when the audit leaves nothing to ask. */
    Optional<Plan> plan(Path file, Optional<Plan> saved) {
        Survey survey = session.consider(Optional.empty());
        AuditView.cluster(screen, survey);
        Plan known = saved.orElseGet(() -> builder(file));
        if (session.runs(known)
                .latest(known.clusterId())
                .filter(item -> !item.progress().closed() && item.run().kind() == Intent.Kind.MIGRATE)
                .isPresent()) {
            return Optional.of(saved.orElseGet(() -> save(known)));
        }
        Audit audit = Audit.of(survey, checks.lowered());
        AuditView.findings(screen, AuditView.notable(audit).only(finding -> !finding.error()));
        // Certificates that nothing uses yet are about to be replaced, and are judged then.
        Audit blocking =
                audit.only(finding -> finding.error() && !finding.id().id().startsWith("cert-"));
        if (blocking.failed() || survey.membership().isEmpty()) {
            AuditView.refuse(outputs, blocking);
            return Optional.empty();
        }
        screen.line("The audit found nothing in the way.\n");
        if (saved.isPresent()
                && !goal.given()
                && prompts.choose(
                                file + " is a plan for this cluster (plaintext: "
                                        + saved.get().goal().plaintext().label() + "). Use it, or make a new one?",
                                "use",
                                "new")
                        .equals("use")) {
            return saved;
        }
        if (!survey.membership().get().canSpareOne() && !checks.allowDowntime) {
            checks.allowDowntime = prompts.typedYes(
                    "With fewer than three voters, every restart stops the cluster for a moment. Accept that?");
        }
        if (goal.certs == null) {
            askCertificates(file);
        }
        if (goal.plaintext == null && goal.only != GoalOptions.Only.PEERS) {
            askPlaintext();
        }
        return Optional.of(save(builder(file)));
    }

    private Plan builder(Path file) {
        return goal.plan(file, session.survey(), connection, checks.allowDowntime);
    }

    private Plan save(Plan plan) {
        PlanCommand.save(plan, session.survey());
        screen.line("\nSaved the plan as " + plan.file() + ".");
        return plan;
    }

    private void askCertificates(Path file) {
        screen.line(Screen.tone(Screen.Tone.STRONG, "Which certificates?"));
        screen.line("  1 issue  make a CA and certificates, in "
                + Plan.folderOf(file).resolve("pki")
                + "\n  2 mine   use a folder with ca.pem, and NAME.pem and NAME-key.pem per member");
        while (prompts.choose("issue or mine?", "issue", "mine").equals("mine")) {
            String typed = prompts.line("Folder (Tab completes):", true)
                    .replace("\\ ", " ")
                    .replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(System.getProperty("user.home")));
            if (typed.isEmpty() || typed.contains("\0") || !Files.isDirectory(Path.of(typed))) {
                screen.line("  \"" + typed + "\" is not a folder.");
                continue;
            }
            goal.certs = Path.of(typed);
            Audit faults = Audit.of(Migration.prepare(session, builder(file), checks, true, outputs), checks.lowered())
                    .only(finding -> finding.error() && finding.id().id().matches("cert-.*|peer-source-address"));
            if (!faults.failed()) {
                screen.line("  These certificates are sound.");
                return;
            }
            AuditView.findings(
                    screen, new Audit(faults.findings().stream().limit(4).toList()));
            screen.line("These certificates would not work ("
                    + AuditView.count(faults.findings().size(), "error") + ").");
            goal.certs = null;
        }
    }

    private void askPlaintext() {
        screen.line(Screen.tone(Screen.Tone.STRONG, "\nWhat about clients that still speak plaintext?"));
        screen.line("""
                  1 keep      serve http and https on one port; no client is disturbed
                  2 loopback  http only from the member's own host
                  3 close     https only; rolls back if a plaintext client shows up\
                """);
        goal.plaintext = Goal.Plaintext.valueOf(prompts.choose("keep, loopback or close?", "keep", "loopback", "close")
                .toUpperCase(Locale.ROOT));
    }
}
