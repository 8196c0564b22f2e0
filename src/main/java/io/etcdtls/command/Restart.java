package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.FindingId;
import io.etcdtls.audit.Judge;
import io.etcdtls.audit.Outlook;
import io.etcdtls.audit.OwnEditRules;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Parallel;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Refusal;
import io.etcdtls.planner.RestartPlanner;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.survey.KubeadmChanges;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Wanted;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Applies the operator's own edits, or a new binary or image, to one member at a time. It has no undo, since the files
 * are not ours. One that was cut short is finished by planning again from the present.
 */
public record Restart(Plan plan) implements Operation {
    private static final String FORWARD =
            "A restart only goes forward. To take an edit back, undo it in your files and restart again.";

    @Override
    public String command() {
        return "restart";
    }

    @Override
    public Proposal propose(Session session) {
        session.requireNoneUnfinished();
        session.reporter.notice(FORWARD);
        List<NextStart> starts = starts(session.cluster);
        for (NextStart start : starts) {
            List<String> edits = start.edits();
            session.reporter.result("  " + start.now().name() + ": "
                    + (start.down()
                            ? "down, and starts with its files as they are"
                            : edits.isEmpty() ? "no edit of etcd's settings" : String.join(", ", edits)));
        }
        return session.propose(
                RunKind.RESTART,
                "Each member restarts once, with its files as they are. " + FORWARD,
                judge(session.preflight, plan, starts, session.history()),
                plan.certificates());
    }

    static List<NextStart> starts(ConnectedCluster cluster) {
        return Parallel.map(cluster.survey().readable(), cluster::nextStart);
    }

    /** Judges the cluster as its files would start it, and the way there. */
    static Judgement judge(Preflight preflight, Plan plan, List<NextStart> starts, RunHistory history) {
        Survey present = preflight.cluster().survey();
        Wanted wanted = preflight.asObserved(plan);
        for (NextStart start : starts) {
            wanted = wanted.with(start.now(), MemberTls.of(start.node()));
        }

        // Without quorum nothing can be gated, and then the errors about these members stay and name a rescue.
        Set<String> down = starts.stream()
                .filter(start -> start.down() && present.leader().isPresent())
                .map(start -> start.now().name())
                .collect(Collectors.toSet());
        Survey next = preflight.cluster().considerRestarted(present.restarted(starts, down));
        // A member that refused our own client pair could not pass the gate.
        Optional<Pair> client = Optional.of(plan.certificates().folder().client())
                .filter(pair -> present.usesTls() && pair.key().present());
        Wanted asEdited = Wanted.asObserved(next, wanted.terms())
                .supplying(new Supply(Map.of(), client, false, KubeadmChanges.NONE));
        Outlook outlook = new Outlook(present, Optional.of(wanted));
        Set<String> lowered = preflight.waivers().lowered();
        Audit audit = preflight
                .rules()
                .audit(new Outlook(next, Optional.of(asEdited)), lowered)
                .only(finding -> finding.id() != FindingId.CONFIG_PENDING
                        && !(finding.id() == FindingId.QUORUM && down.contains(finding.member())))
                .plus(new Audit(OwnEditRules.releases(starts))
                        .plus(OwnEditRules.addresses(starts))
                        .lowering(lowered)
                        .findings())
                .plus(OwnEditRules.forbidden(starts, plan.goal()));
        try {
            Schedule schedule = RestartPlanner.plan(present, starts, restarted(starts, history), wanted);
            return new Judgement(
                    outlook,
                    Judge.of(present, wanted, Optional.of(schedule.steps()), Cure.NONE)
                            .excusing(audit),
                    schedule,
                    preflight.rules().impact(wanted).plus(ofDroppedCas(starts)));
        } catch (Refusal refusal) {
            return Judgement.refused(outlook, audit, refusal);
        }
    }

    /** A CA file that was changed in place looks the same before and after, although the process holds what it read. */
    private static Impact ofDroppedCas(List<NextStart> starts) {
        return new Impact(
                starts.stream()
                        .filter(start -> start.mayDropCa(Side.CLIENT))
                        .flatMap(start -> start.now().settings().allListeners(Side.CLIENT).stream()
                                .filter(Url::secure)
                                .map(url -> new Caller(start.now().name(), url, Caller.Kind.CERTIFIED_BY_ONE_CA)))
                        .collect(Collectors.toSet()),
                Set.of());
    }

    /** Those that have a new process since the unfinished restart began, serve, and have not been edited again. */
    private static Set<String> restarted(List<NextStart> starts, RunHistory history) {
        return history.unfinishedRestart().stream()
                .flatMap(run -> run.steps().stream())
                .filter(step -> starts.stream()
                        .anyMatch(start -> start.now().name().equals(step.member())
                                && start.now().health().serving()
                                && start.edits().isEmpty()
                                && start.now()
                                        .runtime()
                                        .process()
                                        .filter(process -> step.after()
                                                .ownEdits()
                                                .filter(edits -> edits.process().equals(process.identity()))
                                                .isEmpty())
                                        .isPresent()))
                .map(Step::member)
                .collect(Collectors.toSet());
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        List<Difference> left = Status.after(plan, session);
        session.reporter.result("\n" + (left.isEmpty() ? "Done" : "The run finished")
                + ": every member has restarted and passed its gate.");
        session.reporter.differs(left);
    }
}
