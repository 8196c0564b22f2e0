package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Member;
import io.etcdtls.migration.HostView;
import io.etcdtls.migration.Progress;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.Plan;
import io.etcdtls.rollout.RecordedRun;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What must be true of the cluster before a recorded run goes on, or back. */
final class TakeUpCheck {
    private TakeUpCheck() {}

    static Proposal propose(Plan plan, Session session, RecordedRun recorded, boolean undo) {
        Run run = recorded.run();
        Progress progress = recorded.progress();
        Survey survey = session.cluster.survey();
        for (Member member : run.membership().members()) {
            if (survey.node(member.name()).isEmpty()) {
                throw Failure.refused(
                        member.name(),
                        "The plan does not list this member.",
                        "Use the plan that the run was started with.");
            }
        }
        List<String> edited =
                (undo || !progress.forward()) && !progress.inFlight() ? edited(session, recorded) : List.of();
        if (!edited.isEmpty()) {
            session.reporter.failed(Failure.refused(
                    edited.get(0),
                    "Somebody has edited " + String.join(" and ", edited) + " since the " + run.label()
                            + ", and a rollback does not overwrite that.",
                    "Undo the edit and roll back again. Every version that we wrote is on the host, under "
                            + plan.stateFolder() + "."));
            return new Proposal.Stop(Exit.NEEDS_OPERATOR);
        }
        Set<String> inFlight = progress.touched().stream()
                .filter(step -> !progress.done().contains(step))
                .map(step -> run.step(step).member())
                .collect(Collectors.toSet());
        session.waive(run.ignoredChecks());
        Audit audit = session.preflight
                .audit(survey)
                .only(FindingFilter.AGAINST_TAKING_UP)
                .only(finding -> finding.id() != FindingId.CONFIG_PENDING || !inFlight.contains(finding.member()));
        return audit.failed() ? new Proposal.Refuse(audit) : new Proposal.TakeUp(recorded, undo);
    }

    /** The files that a rollback would have to overwrite although somebody has edited them. */
    private static List<String> edited(Session session, RecordedRun recorded) {
        Run run = recorded.run();
        Map<String, Integer> last = new TreeMap<>();
        recorded.progress().touched().stream()
                .sorted()
                .forEach(index -> last.put(run.step(index).member(), index));
        List<HostView> views = session.hosts.views(run);
        return last.values().stream()
                .filter(index -> views.get(index).problem().isEmpty())
                .flatMap(index -> views.get(index).edited(run.step(index)).stream()
                        .map(path -> run.step(index).member() + ":" + path))
                .toList();
    }
}
