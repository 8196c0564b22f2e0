package io.etcdtls.plan;

import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Stops;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.List;

/**
 * What can go wrong in a run, and how to get back, in sentences for whoever approves it.
 *
 * @param risks most likely first; empty if there is nothing to do
 */
public record Risks(List<String> risks, List<String> wayBack) {
    public static Risks of(Survey survey, Schedule schedule) {
        if (schedule.steps().isEmpty()) {
            return new Risks(List.of(), List.of());
        }
        List<String> risks = new ArrayList<>();
        boolean gated = schedule.steps().stream().noneMatch(step -> step.guard() == Step.Guard.NONE);
        if (schedule.restarts() > 0) {
            risks.add("A request in flight on a member as it stops can fail, because etcd cannot be drained first."
                    + " It may have been applied all the same. No acknowledged write is lost.");
            risks.add(gated ? quorum(survey) : "The cluster has no quorum, so members restart together, ungated.");
            Stops stops = Stops.of(survey);
            if (gated && !stops.killed().isEmpty()) {
                risks.add("So that Patroni's lease renewals do not fail, etcd is stopped with SIGKILL on "
                        + String.join(", ", stops.killed()) + ". It recovers from its write-ahead log.");
            }
            if (!stops.obstacles().isEmpty()) {
                risks.add("Unless Patroni is paused, it can restart its primary when etcd stops on "
                        + String.join(", ", stops.obstacles().keySet()) + ".");
            }
        } else {
            risks.add(
                    survey.intends(Intent.Kind.HANDOVER) || survey.intends(Intent.Kind.ENROLL)
                            ? "No member restarts, and no connection is affected."
                            : "No member restarts. New connections get the new files, and open ones stay.");
        }
        if (survey.intends(Intent.Kind.REVERT)) {
            risks.add("Every client that uses TLS is cut off, and anyone who can reach the ports gets in.");
        }
        if (survey.intent().filter(Intent::loosens).isPresent()) {
            risks.add("Anyone who can reach the client port gets in without a certificate.");
        }
        if (watches(schedule, Step.Canary.PLAINTEXT)) {
            risks.add("A client that still uses http is locked out. One that is idle during the run goes unnoticed.");
        }
        if (watches(schedule, Step.Canary.OLD_CA)) {
            risks.add("A client with a certificate of the old CA is locked out.");
        }
        if (watches(schedule, Step.Canary.ANY)) {
            risks.add("A client that does not trust the CA, or lacks a certificate of it, can be locked out.");
        }
        if (schedule.steps().stream().anyMatch(step -> step.apiServer().isPresent())) {
            risks.add("Each kube-apiserver beside a member restarts, to read the CA again.");
        }
        return new Risks(List.copyOf(risks), wayBack(survey));
    }

    private static String quorum(Survey survey) {
        long spare = (survey.voters() - 1) / 2 - 1;
        if (spare < 0) {
            return "The cluster cannot spare a voter, so it serves nothing during each restart.";
        }
        return "Members restart one at a time. While one is away, "
                + (spare == 0
                        ? "the failure of another stops the cluster until one is back."
                        : "the cluster survives the failure of " + spare + " more.");
    }

    private static List<String> wayBack(Survey survey) {
        return survey.intends(Intent.Kind.RESCUE)
                ? List.of("A rescue only goes forward. The original files stay on each host.")
                : List.of(
                        "A failed check undoes the run, to the same files and peer URLs.",
                        "\"etcdtls rollback\" undoes it later, and \"etcdtls resume\" finishes one that was cut short.",
                        "A snapshot is taken before the first change.");
    }

    private static boolean watches(Schedule schedule, Step.Canary canary) {
        return schedule.steps().stream().anyMatch(step -> step.canary() == canary);
    }
}
