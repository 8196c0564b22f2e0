package io.etcdtls.report;

import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Risks;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.List;

/** What a person agrees to, on one screen: the change, its steps and time, the risk and the way back. */
public final class SummaryView {
    private SummaryView() {}

    public static void show(Screen screen, Plan plan, Proposal.Start proposal, String what) {
        Schedule schedule = proposal.schedule();
        Survey survey = proposal.survey();
        Risks risks = proposal.risks();
        Duration restart = TimeLeft.restart(survey.nodes().stream()
                .mapToLong(node -> node.health().databaseBytes())
                .max()
                .orElse(0));
        screen.line(Screen.tone(
                Screen.Tone.STRONG,
                "\nThis " + what + " has " + Words.count(schedule.steps().size(), "step") + " and "
                        + Words.count(schedule.restarts(), "restart") + "."));
        screen.labelled("Changes", proposal.summary());
        screen.labelled("Steps", steps(schedule.steps()));
        String time = TimeLeft.about(TimeLeft.expected(schedule.steps(), restart, plan.canary(), plan.settle()));
        screen.labelled(
                "Time",
                "It takes " + time
                        + (schedule.restarts() > 0 ? ", if a member restarts in " + restart.toSeconds() + " s." : "."));
        screen.labelled("Risk", String.join(" ", risks.risks()));
        screen.labelled("Way back", String.join(" ", risks.wayBack()));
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
