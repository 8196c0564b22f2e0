package io.etcdtls.planner;

import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.Stops;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Impact;
import java.util.ArrayList;
import java.util.List;

/**
 * What can go wrong in a run, and how to get back, in sentences for whoever approves it.
 *
 * @param risks most likely first; empty if there is nothing to do
 */
public record Risks(List<String> risks, List<String> wayBack) {
    public static final Risks NONE = new Risks(List.of(), List.of());

    /**
     * The risks of these steps on this cluster.
     *
     * @param reversible whether the run has an undo
     */
    public static Risks of(Survey survey, Schedule schedule, Impact impact, Stop stop, boolean reversible) {
        if (schedule.steps().isEmpty()) {
            return NONE;
        }
        List<String> risks = new ArrayList<>(impact.losses());
        if (impact.loses(Caller.Kind.PLAINTEXT)) {
            risks.add(
                    "One that is idle during the run goes unnoticed, such as a scraper of /metrics on the client port.");
        }
        if (impact.letsStrangersIn()) {
            risks.add("Anyone who can reach the client port gets in without a certificate.");
        }
        if (!impact.exposedMetrics().isEmpty()) {
            risks.add("Anyone who can reach " + Url.join(impact.exposedMetrics())
                    + " reads the metrics, without TLS. No key is served there.");
        }
        if (schedule.restarts() > 0) {
            risks.addAll(0, ofRestarts(survey, schedule, stop));
        } else {
            risks.add(
                    0,
                    schedule.steps().stream().allMatch(step -> step.serves().isEmpty())
                            ? "No member restarts, and no connection is affected."
                            : "No member restarts. New connections get the new files, and open ones stay.");
        }
        if (schedule.steps().stream().anyMatch(step -> step.apiServer().isPresent())) {
            risks.add("Each kube-apiserver beside a member restarts, to read the CA again.");
        }
        return new Risks(List.copyOf(risks), wayBack(reversible));
    }

    private static List<String> ofRestarts(Survey survey, Schedule schedule, Stop stop) {
        List<String> risks = new ArrayList<>();
        boolean gated = schedule.steps().stream().noneMatch(step -> step.guard() == Step.Guard.NONE);
        risks.add("A request in flight on a member as it stops can fail, because etcd cannot be drained first."
                + " It may have been applied all the same. No acknowledged write is lost.");
        risks.add(gated ? quorum(survey) : "No quorum can be shown, so members restart together, ungated.");
        Stops stops = Stops.of(survey, stop);
        if (gated && !stops.killed().isEmpty()) {
            risks.add("So that Patroni's lease renewals do not fail, etcd is stopped with SIGKILL on "
                    + String.join(", ", stops.killed()) + ". It recovers from its write-ahead log.");
        }
        if (!stops.obstacles().isEmpty()) {
            risks.add("Unless Patroni is paused, it can restart its primary when etcd stops on "
                    + String.join(", ", stops.obstacles().keySet()) + ".");
        }
        return risks;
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

    private static List<String> wayBack(boolean reversible) {
        return !reversible
                ? List.of("This run only goes forward. The original of any file that it replaces stays on its host.")
                : List.of(
                        "A failed check undoes the run, to the same files and peer URLs.",
                        "\"etcdtls rollback\" undoes it later, and \"etcdtls resume\" finishes one that was cut short.",
                        "A snapshot is taken before the first change.");
    }
}
