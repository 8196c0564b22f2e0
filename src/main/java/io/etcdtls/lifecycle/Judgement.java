package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.FindingId;
import io.etcdtls.audit.Judge;
import io.etcdtls.audit.Outlook;
import io.etcdtls.planner.Refusal;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.Wanted;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What is wanted of a cluster, the steps that lead there, and what stands in their way.
 *
 * @param schedule empty also where none could be planned, and then the audit has failed
 * @param impact who is let in and shut out from the present to the end
 */
public record Judgement(Outlook outlook, Audit audit, Schedule schedule, Impact impact) {
    /** For what is only looked at. */
    static Judgement withoutSteps(Outlook outlook, Audit audit) {
        return new Judgement(outlook, audit, Schedule.EMPTY, Impact.NONE);
    }

    /** A refusal mostly follows from an error that a check has explained better, so it is shown only where there is none. */
    public static Judgement refused(Outlook outlook, Audit audit, Refusal refusal) {
        return withoutSteps(outlook, audit.failed() ? audit : audit.plus(List.of(Judge.finding(refusal))));
    }

    public Survey survey() {
        return outlook.survey();
    }

    public Wanted wanted() {
        return outlook.wanted().orElseThrow();
    }

    /** The members whose log a canary will read. A finding about that log, even a lowered one, says that it shows nothing. */
    Set<String> watched() {
        return schedule.steps().stream()
                .filter(step -> step.canary() != Step.Canary.NONE)
                .map(Step::member)
                .filter(member -> audit.findings().stream()
                        .noneMatch(finding -> finding.id() == FindingId.CANARY_LOG
                                && finding.member().equals(member)))
                .collect(Collectors.toSet());
    }

    public Judgement with(Audit other) {
        return new Judgement(outlook, other, schedule, impact);
    }
}
