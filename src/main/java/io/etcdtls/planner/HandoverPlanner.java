package io.etcdtls.planner;

import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;

/** Plans the removal of our drop-ins. The operator's files give the same settings, so nothing restarts. */
public final class HandoverPlanner {
    private HandoverPlanner() {}

    public static Schedule plan(Survey survey, Wanted wanted) {
        Planner.requirePlannable(survey, wanted);
        ScheduleBuilder builder = new ScheduleBuilder(wanted);
        survey.nodes()
                .forEach(node ->
                        builder.change(node).dropOurFiles().add("remove our drop-in", 1, Step.Guard.FULL, false));
        return builder.schedule();
    }
}
