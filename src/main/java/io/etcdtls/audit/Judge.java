package io.etcdtls.audit;

import io.etcdtls.cluster.Membership;
import io.etcdtls.planner.Refusal;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Move;
import io.etcdtls.tls.Wanted;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides which errors stand in the way of some work. Every error does, unless its check has declared that this work
 * is excused. An excused error stays visible, with the reason.
 *
 * @param restarted the members that the steps restart
 * @param restored the members whose files get other settings with no restart, which are those that they run with
 * @param joiners the hosts that the work prepares, if it changes no member
 * @param endsWithTls whether any member has certificates at the end
 * @param stranded the member that has lost its address, and that the work moves to another
 */
public record Judge(
        Set<String> restarted,
        Set<String> restored,
        Set<String> joiners,
        boolean endsWithTls,
        Cure cure,
        Optional<String> stranded) {

    /**
     * The judge of a new run.
     *
     * @param steps empty if none could be planned, and then any member may have to restart
     */
    public static Judge of(Survey survey, Wanted wanted, Optional<List<Step>> steps, Cure cure) {
        Set<String> changed = wanted.changed();
        // A host that is enrolled for the second time has its TLS already, and only needs the new member list.
        Set<String> concerned = new HashSet<>(changed);
        concerned.addAll(wanted.brought().members().keySet());
        Optional<Membership> list = survey.membership();
        boolean onlyJoiners = cure == Cure.NONE
                && list.isPresent()
                && concerned.stream().map(list.get()::named).allMatch(Optional::isEmpty);
        Set<String> restored = steps.orElse(List.of()).stream()
                .filter(step -> !step.restart()
                        && !step.before().settings().equals(step.after().settings()))
                .map(Step::member)
                .collect(Collectors.toSet());
        return new Judge(
                steps.map(Judge::restarted).orElse(wanted.members().keySet()),
                restored,
                onlyJoiners ? concerned : Set.of(),
                // A cluster that stays on plain HTTP may still have certificates to judge, such as those of a folder.
                changed.isEmpty() || wanted.members().values().stream().anyMatch(MemberTls::hasTls),
                cure,
                Move.overdue(survey, wanted.terms().addressing()));
    }

    /** For the steps that are left of a recorded run. */
    public static Judge takingUp(List<Step> steps) {
        return new Judge(restarted(steps), Set.of(), Set.of(), true, Cure.TAKING_UP, Optional.empty());
    }

    private static Set<String> restarted(List<Step> steps) {
        return steps.stream().filter(Step::restart).map(Step::member).collect(Collectors.toSet());
    }

    public Audit excusing(Audit audit) {
        return new Audit(audit.findings().stream()
                .map(finding -> finding.error() ? judged(finding) : finding)
                .toList());
    }

    private Finding judged(Finding error) {
        boolean restarts = error.members().isEmpty()
                ? !restarted.isEmpty()
                : error.members().stream().anyMatch(restarted::contains);
        if (cure.cures(error.id().curedBy)) {
            return error.as(Finding.Severity.INFO, "It does not stop work that may cure it.");
        }
        if (error.id().curedByAMove()
                && stranded.filter(error.members()::contains).isPresent()) {
            return error.as(
                    Finding.Severity.WARNING,
                    "It does not stop this run, which first moves " + stranded.get() + " to its new address.");
        }
        if (error.matters() == Matters.UNTIL_RESTORED && restored.containsAll(error.members())) {
            return error.as(Finding.Severity.WARNING, "It does not stop this run, which puts the settings back first.");
        }
        if (!joiners.isEmpty() && error.members().stream().noneMatch(joiners::contains)) {
            return error.as(Finding.Severity.WARNING, "It does not concern the new host.");
        }
        if (!joiners.isEmpty() && error.matters() == Matters.TO_A_MEMBER) {
            return error.as(Finding.Severity.INFO, "That is to be expected until it has joined.");
        }
        // The way back must stay open, so a run that is taken up heeds only what would keep its own restarts from
        // working.
        if (!restarts && (error.matters() == Matters.TO_A_RESTART || cure == Cure.TAKING_UP)) {
            return error.as(Finding.Severity.WARNING, "It does not stop this run, which restarts nothing here.");
        }
        if (!endsWithTls && error.matters() == Matters.TO_CERTIFICATES) {
            return error.as(Finding.Severity.WARNING, "It does not stop this run, which takes the certificates away.");
        }
        return error;
    }

    /** No steps means no run, so this is no check that --ignore-check could lower. */
    public static Finding finding(Refusal refusal) {
        FindingId id = switch (refusal.reason) {
            case DEPLOYMENT -> FindingId.DEPLOYMENT_UNSUPPORTED;
            case DATA_LOSS -> FindingId.DATA_FOLDER;
            case CERTIFICATE -> FindingId.CERT_CHAIN;
            case LINK -> FindingId.PEER_LINK;
            case MEMBERSHIP -> FindingId.MEMBER_FOREIGN;
        };
        return new Finding(id, Finding.Severity.ERROR, refusal.member, refusal.where, refusal.problem, refusal.remedy);
    }
}
