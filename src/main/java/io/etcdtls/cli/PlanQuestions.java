package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Goal;
import io.etcdtls.command.Migrate;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.Pager;
import io.etcdtls.report.Screen;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;

/** Takes someone from one host name to a saved plan, asking only what the cluster cannot tell. */
final class PlanQuestions {
    private final LiveCluster live;
    private final GoalOptions goal;
    private final CheckOptions checks;
    private final Plan.Connection connection;
    private final Outputs outputs;
    private final Prompts prompts;
    private final Screen screen;
    private final Pager pager;

    PlanQuestions(LiveCluster live, GoalOptions goal, CheckOptions checks, Plan.Connection connection, Guided guided) {
        this.live = live;
        this.goal = goal;
        this.checks = checks;
        this.connection = connection;
        this.outputs = guided.outputs();
        this.prompts = guided.prompts();
        this.screen = outputs.text();
        this.pager = guided.pager();
    }

    /** The result is empty when the audit leaves nothing to ask. */
    Optional<Plan> plan(Path file, Optional<Plan> saved) {
        Survey survey = live.survey();
        // Certificates that nothing uses yet are about to be replaced, and are judged then.
        Audit blocking =
                preflight().present().audit().only(finding -> !finding.id().ofCertificates());
        if (blocking.failed() || survey.membership().isEmpty()) {
            AuditView.refuse(outputs, blocking);
            return Optional.empty();
        }
        screen.line("The audit found nothing in the way. Any warnings come before you confirm.\n");
        saved.ifPresent(plan -> screen.paragraph(
                "",
                file + " is a plan for this cluster (plaintext: "
                        + plan.goal().plaintext().label() + ")."));
        if (saved.isPresent()
                && prompts.choose("Use it, or answer anew?", "use", "new").equals("use")) {
            return saved;
        }
        if (!survey.membership().get().canSpareOne() && !checks.allowDowntime) {
            checks.allowDowntime = prompts.typedYes(
                    "With fewer than three voters, every restart stops the cluster for a moment. Accept that?");
        }
        if (goal.certs == null) {
            askCertificates(file, saved);
        }
        if (goal.plaintext == null && goal.only != GoalOptions.Only.PEERS) {
            askPlaintext();
        }
        return Optional.of(save(unsaved(file, saved)));
    }

    private Preflight preflight() {
        return new Preflight(live, checks.waivers(), BaseCommand.reporter(outputs));
    }

    private Plan unsaved(Path file, Optional<Plan> saved) {
        return goal.plan(file, saved, live.survey(), connection, checks.allowDowntime);
    }

    Plan save(Plan plan) {
        PlanCommand.save(plan, live.survey(), outputs);
        screen.line("Saved the plan as " + plan.file() + ".");
        return plan;
    }

    private void askCertificates(Path file, Optional<Plan> saved) {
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
            Audit faults = Migrate.judge(preflight(), unsaved(file, saved), true)
                    .audit()
                    .only(finding -> finding.error() && finding.id().ofCertificates());
            if (!faults.failed()) {
                screen.line("  These certificates are sound.");
                return;
            }
            pager.show(page -> {
                AuditView.findings(
                        page, new Audit(faults.findings().stream().limit(4).toList()));
                page.line("These certificates would not work ("
                        + AuditView.count(faults.findings().size(), "error") + ").");
            });
            goal.certs = null;
        }
    }

    private void askPlaintext() {
        screen.line(Screen.tone(Screen.Tone.STRONG, "\nWhat about clients that still speak plaintext?"));
        screen.line("""
                  1 keep      serve https beside what is open now; no client is disturbed
                  2 loopback  http only from the member's own host
                  3 close     https only; looks for plaintext clients first, and stops at one\
                """);
        goal.plaintext = Goal.Plaintext.valueOf(prompts.choose("keep, loopback or close?", "keep", "loopback", "close")
                .toUpperCase(Locale.ROOT));
    }
}
