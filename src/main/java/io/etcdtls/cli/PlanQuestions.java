package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Goal;
import io.etcdtls.command.Migrate;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Screen;
import io.etcdtls.report.Words;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;

/** Takes someone from one host name to a saved plan, asking only what the cluster cannot tell. */
record PlanQuestions(
        LiveCluster live, GoalOptions goal, CheckOptions checks, Plan.Connection connection, Guided guided) {

    /** The result is empty when the audit leaves nothing to ask. */
    Optional<Plan> plan(Path file, Optional<Plan> saved) {
        Survey survey = live.survey();
        // Certificates that nothing uses yet are about to be replaced, and are judged then.
        Audit blocking =
                preflight().present().audit().only(finding -> !finding.id().ofCertificates());
        if (blocking.failed() || survey.membership().isEmpty()) {
            AuditView.refuse(guided.outputs(), blocking);
            return Optional.empty();
        }
        guided.screen().line("The audit found nothing in the way. Any warnings come before you confirm.\n");
        saved.ifPresent(plan -> guided.screen()
                .paragraph(file + " is a plan for this cluster (plaintext: "
                        + plan.goal().plaintext().label() + ")."));
        if (saved.isPresent()
                && guided.prompts()
                        .choose("Use it, or answer anew?", "use", "new")
                        .equals("use")) {
            return saved;
        }
        if (!survey.membership().get().canSpareOne() && !checks.allowDowntime) {
            checks.allowDowntime = guided.prompts()
                    .typedYes(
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

    Preflight preflight() {
        return BaseCommand.preflight(live, checks.waivers(), guided.outputs());
    }

    Plan unsaved(Path file, Optional<Plan> saved) {
        return goal.plan(file, saved, live.survey(), connection, checks.allowDowntime);
    }

    Plan save(Plan plan) {
        PlanFile.save(plan, live.survey(), guided.outputs());
        guided.screen().line("Saved the plan as " + plan.file() + ".");
        return plan;
    }

    private void askCertificates(Path file, Optional<Plan> saved) {
        guided.screen().line(Screen.tone(Screen.Tone.STRONG, "Which certificates?"));
        guided.screen()
                .line("  1 issue  make a CA and certificates, in "
                        + PlanFile.usualFolder(file)
                        + "\n  2 mine   use a folder with ca.pem, and NAME.pem and NAME-key.pem per member");
        while (guided.prompts().choose("issue or mine?", "issue", "mine").equals("mine")) {
            String typed = guided.prompts()
                    .line("Folder (Tab completes):", true)
                    .replace("\\ ", " ")
                    .replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(System.getProperty("user.home")));
            if (typed.isEmpty() || typed.contains("\0") || !Files.isDirectory(Path.of(typed))) {
                guided.screen().line("  \"" + typed + "\" is not a folder.");
                continue;
            }
            goal.certs = Path.of(typed);
            Audit faults = Migrate.judge(preflight(), unsaved(file, saved), true)
                    .audit()
                    .only(finding -> finding.error() && finding.id().ofCertificates());
            if (!faults.failed()) {
                guided.screen().line("  These certificates are sound.");
                return;
            }
            guided.pager().show(page -> {
                AuditView.findings(
                        page, new Audit(faults.findings().stream().limit(4).toList()));
                page.line("These certificates would not work ("
                        + Words.count(faults.findings().size(), "error") + ").");
            });
            goal.certs = null;
        }
    }

    private void askPlaintext() {
        guided.screen().line(Screen.tone(Screen.Tone.STRONG, "\nWhat about clients that still speak plaintext?"));
        guided.screen().line("""
                  1 keep      serve https beside what is open now; no client is disturbed
                  2 loopback  http only from the member's own host
                  3 close     https only; looks for plaintext clients first, and stops at one\
                """);
        goal.plaintext = Goal.Plaintext.valueOf(guided.prompts()
                .choose("keep, loopback or close?", "keep", "loopback", "close")
                .toUpperCase(Locale.ROOT));
    }
}
