package io.etcdtls.report;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.operation.Proposal;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.Risks;
import io.etcdtls.plan.Schedule;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What a person agrees to, on one screen: the change, its steps and time, the risk and the way back. */
public final class SummaryView {
    private SummaryView() {}

    public static void show(Screen screen, Plan plan, Proposal.Start proposal, String what) {
        Schedule schedule = proposal.schedule();
        Survey survey = proposal.survey();
        Risks risks = Risks.of(survey, schedule);
        Duration restart = TimeLeft.restart(survey.nodes().stream()
                .mapToLong(node -> node.health().databaseBytes())
                .max()
                .orElse(0));
        screen.line(Screen.tone(
                Screen.Tone.STRONG,
                "\nThis " + what + " has " + AuditView.count(schedule.steps().size(), "step") + " and "
                        + AuditView.count(schedule.restarts(), "restart") + "."));
        screen.labelled(
                "Changes", changes(survey, proposal.certificates().folder().folder()));
        screen.labelled("Steps", steps(schedule.steps()));
        String time = TimeLeft.about(TimeLeft.expected(schedule.steps(), restart, plan.canary(), plan.settle()));
        screen.labelled(
                "Time",
                "It takes " + time
                        + (schedule.restarts() > 0 ? ", if a member restarts in " + restart.toSeconds() + " s." : "."));
        screen.labelled("Risk", String.join(" ", risks.risks()));
        screen.labelled("Way back", String.join(" ", risks.wayBack()));
    }

    private static String changes(Survey survey, Path folder) {
        Intent intent = survey.intent().orElseThrow();
        return switch (intent.kind()) {
            case REVERT -> "Peers and clients go back to plain HTTP.";
            case HANDOVER -> "Our drop-ins are removed, and your own files give the same settings.";
            case ENROLL -> "The new host gets its certificates and TLS settings. The members are not touched.";
            case MIGRATE -> migration(survey, intent.goal());
            case ROTATE -> "The members move to the certificates in " + folder + ".";
            case DROP_OLD_CA -> "The members stop trusting every CA but those in " + folder + ".";
            case RESCUE -> "The members get sound certificates, and listeners that match the member list.";
        };
    }

    private static String migration(Survey survey, Goal goal) {
        Predicate<Side> moves =
                side -> goal.secures(side) && survey.nodes().stream().anyMatch(node -> survey.toSecure(node, side));
        List<String> sentences = new ArrayList<>();
        if (moves.test(Side.PEER)) {
            sentences.add("Peers move to mutual TLS.");
        }
        if (moves.test(Side.CLIENT)) {
            sentences.add("The client port gets " + (goal.clientCertificates() ? "mutual TLS." : "TLS."));
        }
        if (goal.secures(Side.CLIENT)) {
            sentences.add(
                    switch (goal.plaintext()) {
                        case KEEP -> "Plaintext stays as it is, for clients that have yet to move.";
                        case OPEN -> "Plaintext is open to anyone who can reach the port, also where it was closed.";
                        case LOOPBACK -> "Plaintext is left on loopback only.";
                        case CLOSE -> "Plaintext closes: only https is served.";
                    });
        }
        return sentences.isEmpty() ? "The members' settings, as the diff shows." : String.join(" ", sentences);
    }

    /** In order, with the members that do the same one after another named together. */
    private static String steps(List<Step> steps) {
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < steps.size(); index++) {
            Step step = steps.get(index);
            boolean last = index + 1 == steps.size();
            text.append(step.member())
                    .append(
                            !last && steps.get(index + 1).title().equals(step.title())
                                    ? ", "
                                    : ": " + step.title() + (last ? "." : "; then "));
        }
        return text.toString();
    }
}
