package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.MemberTrust;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.certificates.kubeadm.ApiServerTrust;
import io.etcdtls.certificates.kubeadm.KubeadmPairs;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.PendingEdits;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.QuorumProof;
import io.etcdtls.planner.RescuePlanner;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Brings back a cluster that a change to TLS has broken.
 *
 * @param plan the operator's, or else one that names the hosts to start from and no cluster
 * @param certificates what the members get, and what the operator's plan names afterwards
 * @param runs those of the earlier rounds
 * @param ca what the operator has asked for in place of the CA that the members trust
 */
public record Rescue(Plan plan, Plan.Certificates certificates, Ca ca, int round, List<Run> runs) implements Operation {
    /** The CA that the members trust afterwards. */
    public enum Ca {
        /** The one that they trust now. */
        KEPT,
        /** That of the certificates. */
        GIVEN,
        /** One that is yet to be made, in the plan's folder. */
        NEW
    }

    // The first round may only make the member list readable, and the second may find members that disagree on it.
    private static final int MAX_ROUNDS = 3;
    // Restarted members open their ports a moment later.
    private static final Duration BETWEEN_ROUNDS = Duration.ofSeconds(3);

    /**
     * The first round.
     *
     * @param work the folder for the journal and any snapshot
     */
    public static Rescue of(
            List<MemberLocation> hosts, Plan.Certificates certificates, Path work, Plan.Connection connection) {
        return new Rescue(
                new Plan(
                        work.resolve("rescue"),
                        "",
                        hosts,
                        certificates,
                        Goal.of(Goal.Plaintext.KEEP),
                        Duration.ZERO,
                        Duration.ZERO,
                        true,
                        work,
                        "",
                        Plan.DEFAULT_STATE_FOLDER,
                        connection),
                certificates,
                Ca.KEPT,
                1,
                List.of());
    }

    /** The first round, for a cluster that has a plan. A rescue does not work towards the plan's goal. */
    public static Rescue of(Plan saved, Plan.Certificates certificates) {
        return new Rescue(saved.with(Goal.of(Goal.Plaintext.KEEP), true), certificates, Ca.KEPT, 1, List.of());
    }

    public Rescue with(Ca other) {
        return new Rescue(plan, certificates, other, round, runs);
    }

    boolean newCa() {
        return ca != Ca.KEPT;
    }

    @Override
    public List<CertificateFolder> folders() {
        return List.of(certificates.folder());
    }

    boolean hasPlanFile() {
        return !plan.clusterId().isEmpty();
    }

    private RescueAdvice advice() {
        return new RescueAdvice(plan, certificates, newCa(), hasPlanFile());
    }

    @Override
    public String command() {
        return "rescue";
    }

    @Override
    public boolean discovers() {
        return true;
    }

    @Override
    public boolean goesOnWithoutAHost() {
        return true;
    }

    @Override
    public Exit refusedPartWay() {
        return Exit.NEEDS_OPERATOR;
    }

    @Override
    public Proposal propose(Session session) {
        Judgement present = session.preflight.present();
        Survey now = present.survey();
        // Fewer than a quorum could be repaired and still not serve, so nothing would show that the repair was right.
        if (!reachesAQuorum(now)) {
            session.cluster.requireEveryHost();
        }
        Audit diagnosis = present.audit().only(Finding::isFault);
        if (round == 1) {
            session.reporter.diagnosed(now, diagnosis);
        }
        if (isWhole(now)
                && now.readable().stream().noneMatch(Node::expired)
                && diagnosis.findings().stream().noneMatch(finding -> finding.id() == FindingId.CERT_VALIDITY)) {
            if (!session.cluster.problems().isEmpty()) {
                session.reporter.result(advice().allButTheAbsent(now));
                return new Proposal.Stop(round == 1 ? Exit.REFUSED : Exit.NEEDS_OPERATOR);
            }
            if (round == 1 && new RescueRenewal(this, now, session.workspace.now()).leftToARotation()) {
                return new Proposal.Delegate(new Rotate(plan.with(plan.goal(), false), Optional.empty(), false));
            }
            if (round == 1) {
                session.reporter.result("Every member serves and every link works, so there is nothing to rescue.");
            } else {
                advice().reportRescued(session, runs);
            }
            return new Proposal.Stop(Exit.DONE);
        }
        if (round > MAX_ROUNDS) {
            session.reporter.notice("Certificates and listeners are repaired, and the cluster is still not whole:");
            return new Proposal.Refuse(diagnosis);
        }
        if (QuorumProof.of(now) == QuorumProof.NEITHER && !RescuePlanner.cutOffByExpiry(now)) {
            session.reporter.notice("\nThe cluster may be serving its clients, and a repair could stop it:");
            return new Proposal.Refuse(RescueAdvice.unproved(now));
        }
        return repair(session);
    }

    /** Whether a rescue of these expired certificates has to restart a cluster that may be serving, and so takes --allow-downtime. */
    public static boolean needsDowntime(Survey survey) {
        return restartTakesConsent(survey) && !RescuePlanner.swapsRenewedLeaves(survey);
    }

    /** One or two voters stop at any restart, and asking for a rescue is consent to that. */
    private static boolean restartTakesConsent(Survey survey) {
        return survey.voters() > 2 && RescuePlanner.cutOffByExpiry(survey);
    }

    /** Whether every member that was reached serves, and every link between those works. */
    static boolean isWhole(Survey survey) {
        Survey reached = survey.reached();
        return reached.nodes().stream().allMatch(node -> node.health().serving())
                && reached.links().stream().allMatch(Link::works);
    }

    private static boolean reachesAQuorum(Survey survey) {
        long voters = survey.reached().nodes().stream()
                .filter(node -> node.member().filter(Member::learner).isEmpty())
                .count();
        return voters
                >= survey.membership()
                        .map(Membership::quorum)
                        .orElse(survey.nodes().size() / 2 + 1);
    }

    private Proposal repair(Session session) {
        boolean dryRun = session.consent.dryRun();
        CertificateFolder named = certificates.folder();
        Survey found = session.cluster.survey();
        Optional<Renewal> renewal = new RescueRenewal(this, found, session.workspace.now()).needed();
        if (renewal.isPresent()) {
            Plan.Certificates renewed = renewal.get().issue(plan, session);
            return new Proposal.Delegate(new Rescue(
                    hasPlanFile() ? plan : plan.with(renewed), renewed, newCa() ? Ca.GIVEN : ca, round, runs));
        }
        CertificateFolder folder =
                certificates.issue() ? session.preflight.issue(named, plan.addressing(), dryRun, newCa()) : named;
        Supply offered = session.preflight.supply(new Plan.Certificates(folder, false, certificates.onHosts()));
        // During a change of CA, clients of the old one depend on the cross-signed CA that the members show.
        Supply kept = newCa() ? offered : MemberTrust.kept(found, offered, folder);
        Rules rules = session.preflight.rules();
        Supply supply = newCa() ? kept : rules.crossSign(folder, found, kept).appliedTo(found, kept);
        List<String> notices = new ArrayList<>();
        Judgement judged = session.preflight.judge(
                new Revocations(plan.certificates().folder(), found)
                        .upheldIn(session.preflight.asObserved(plan).repairing(found, supply)),
                (surveyed, wanted) -> {
                    KubeadmPairs kubeadm =
                            new KubeadmPairs(surveyed.reached(), wanted.brought(), folder, session.workspace.now());
                    notices.addAll(kubeadm.notices());
                    return rules.planRescue(surveyed, kubeadm.appliedTo(wanted, Map.of()));
                },
                Cure.REPAIR);
        Survey survey = judged.survey();
        // A host that was reached and then lost has a part in the run, unlike one that never answered.
        survey.nodes().stream()
                .flatMap(node -> node.problem().stream())
                .filter(problem -> !session.cluster.problems().contains(problem))
                .findFirst()
                .ifPresent(problem -> {
                    throw problem;
                });
        Audit blocking = judged.audit()
                .plus(PendingEdits.againstARescue(
                                survey, session.preflight.waivers().lowered())
                        .toList());
        if (blocking.failed()) {
            session.reporter.notice("\nThe repair would not work:");
            return new Proposal.Refuse(advice().withoutCircles(blocking, survey, supply, session.workspace.now()));
        }
        RescuePlanner.Order order = RescuePlanner.order(survey, judged.wanted());
        if (order == RescuePlanner.Order.ALL_AT_ONCE
                && restartTakesConsent(survey)
                && !session.preflight.waivers().allowDowntime()) {
            return new Proposal.Refuse(advice().downtime());
        }
        Schedule schedule = judged.schedule();
        notices.forEach(session.reporter::notice);
        ApiServerTrust.of(survey.reached(), judged.wanted().brought(), session.cluster::apiServers)
                .notice()
                .ifPresent(session.reporter::notice);
        session.reporter.result("\n" + RescueAdvice.describe(order, survey));
        if (!dryRun) {
            session.workspace.makeFolder(plan.snapshotFolder());
            session.reporter.wrote(plan.snapshotFolder());
            if (!session.consent.asks()) {
                session.reporter.announced(schedule);
            }
        }
        // A broken cluster shows few of its clients, and none is kept waiting for a look. The risk still names who is
        // lost.
        return new Proposal.Start(
                RunKind.RESCUE,
                order == RescuePlanner.Order.SWAP
                        ? "The members get new certificates in place of the expired ones."
                        : "The members get sound certificates, and listeners that match the member list.",
                judged.with(blocking),
                certificates);
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (session.consent.dryRun()) {
            return Optional.empty();
        }
        List<Run> all =
                Stream.concat(runs.stream(), run.stream().map(RunSummary::run)).toList();
        boolean verified = run.stream()
                .flatMap(summary -> summary.run().steps().stream())
                .anyMatch(step -> step.guard() == Step.Guard.FULL);
        if (!verified || !session.cluster.problems().isEmpty()) {
            session.workspace.pause(BETWEEN_ROUNDS);
            return Optional.of(new Rescue(plan, certificates, ca, round + 1, all));
        }
        advice().reportRescued(session, all);
        return Optional.empty();
    }
}
