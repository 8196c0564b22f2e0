package io.etcdtls.plan;

import io.etcdtls.survey.Survey;

/** Plans the removal of our drop-ins. The operator's files give the same settings, so nothing restarts. */
public final class HandoverPlanner {
    private HandoverPlanner() {}

    public static Schedule plan(Survey survey) {
        ScheduleBuilder builder = new ScheduleBuilder(survey.intent().orElseThrow());
        survey.nodes()
                .forEach(node -> builder.change(node)
                        .dropOurFiles()
                        .add("remove our drop-in", 1, Step.Guard.FULL, false, Step.Canary.NONE));
        return builder.schedule();
    }
}
