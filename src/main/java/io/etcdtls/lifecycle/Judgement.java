package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Outlook;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.Wanted;

/**
 * What is wanted of a cluster, the steps that lead there, and what stands in their way.
 *
 * @param schedule empty also where none could be planned, and then the audit has failed
 * @param impact who is let in and shut out from the present to the end
 */
public record Judgement(Outlook outlook, Audit audit, Schedule schedule, Impact impact) {
    public Survey survey() {
        return outlook.survey();
    }

    public Wanted wanted() {
        return outlook.wanted().orElseThrow();
    }

    public Judgement with(Audit other) {
        return new Judgement(outlook, other, schedule, impact);
    }
}
