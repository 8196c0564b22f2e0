package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.Applications;
import io.etcdtls.certificates.CertificateTerm;
import io.etcdtls.certificates.MemberTrust;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.certificates.kubeadm.ApiServerTrust;
import io.etcdtls.certificates.kubeadm.KubeadmPairs;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.Difference;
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
import io.etcdtls.pki.CaMaker;
import io.etcdtls.pki.Certificate;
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
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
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

    private boolean newCa() {
        return ca != Ca.KEPT;
    }

    @Override
    public List<CertificateFolder> folders() {
        return List.of(certificates.folder());
    }

    private boolean hasPlanFile() {
        return !plan.clusterId().isEmpty();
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
                session.reporter.result(allButTheAbsent(now));
                return new Proposal.Stop(round == 1 ? Exit.REFUSED : Exit.NEEDS_OPERATOR);
            }
            // With the members sound, the clients' pairs that have expired take only an ordinary renewal.
            if (round == 1
                    && !newCa()
                    && hasPlanFile()
                    && mayRenew(now)
                    && new EndDates(plan, now)
                            .all().stream().anyMatch(term -> term.end().isBefore(session.workspace.now()))) {
                return new Proposal.Delegate(new Rotate(plan.with(plan.goal(), false), Optional.empty(), false));
            }
            if (round == 1) {
                session.reporter.result("Every member serves and every link works, so there is nothing to rescue.");
            } else {
                reportRescued(session, runs);
            }
            return new Proposal.Stop(Exit.DONE);
        }
        if (round > MAX_ROUNDS) {
            session.reporter.notice("Certificates and listeners are repaired, and the cluster is still not whole:");
            return new Proposal.Refuse(diagnosis);
        }
        if (QuorumProof.of(now) == QuorumProof.NEITHER && !RescuePlanner.cutOffByExpiry(now)) {
            session.reporter.notice("\nThe cluster may be serving its clients, and a repair could stop it:");
            return new Proposal.Refuse(unproved(now));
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

    private String allButTheAbsent(Survey survey) {
        Survey reached = survey.reached();
        String hosts = survey.nodes().stream()
                .map(node -> " " + node.location().option())
                .collect(Collectors.joining());
        return "\n" + reached.nodes().stream().map(Node::name).collect(Collectors.joining(" and "))
                + " serve, and the links between them work."
                + survey.membership().stream()
                        .flatMap(list -> list.members().stream())
                        .filter(member -> reached.node(member.name()).isEmpty())
                        .map(member -> "\n" + member.label()
                                + " was not reached, and is still a member. If it is gone for good: etcdctl member remove "
                                + member.id())
                        .collect(Collectors.joining())
                + "\nOnce every host answers: etcdtls rescue" + hosts + " --certs "
                + certificates.folder().folder() + (newCa() ? " --new-ca" : "");
    }

    /** Not one of the audit's checks, so that --ignore-check cannot lower it. */
    private static Audit unproved(Survey survey) {
        return new Audit(survey.nodes().stream()
                .filter(node -> !node.health().serving())
                .map(
                        node -> new Finding(
                                FindingId.QUORUM,
                                Finding.Severity.ERROR,
                                node.name(),
                                node.location().host(),
                                "Nothing proves that quorum stands, or that it is lost. Of this member: "
                                        + node.health().problem().replaceFirst("\\.$", "") + ".",
                                node.problem()
                                        .map(Failure::remedy)
                                        .orElse(
                                                "Pass what it accepts: --cert and --key, or --user and --password-file. If the cluster is of no use as it is, stop etcd on its hosts and run rescue again.")))
                .toList());
    }

    private Proposal repair(Session session) {
        boolean dryRun = session.consent.dryRun();
        CertificateFolder named = certificates.folder();
        if (ca == Ca.NEW || (ca == Ca.KEPT && needsRenewal(session))) {
            Renewal renewal = ca == Ca.KEPT
                    ? Renewal.BY_HAND
                    : caHasEnded(session.cluster.survey()) ? Renewal.UNDER_A_NEW_CA : Renewal.AFRESH;
            Plan.Certificates renewed = renewal.issue(plan, session);
            return new Proposal.Delegate(new Rescue(
                    hasPlanFile() ? plan : plan.with(renewed), renewed, newCa() ? Ca.GIVEN : ca, round, runs));
        }
        CertificateFolder folder =
                certificates.issue() ? session.preflight.issue(named, plan.addressing(), dryRun, newCa()) : named;
        Survey found = session.cluster.survey();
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
            return new Proposal.Refuse(withoutCircles(blocking, survey, supply, session.workspace.now()));
        }
        RescuePlanner.Order order = RescuePlanner.order(survey, judged.wanted());
        if (order == RescuePlanner.Order.ALL_AT_ONCE
                && restartTakesConsent(survey)
                && !session.preflight.waivers().allowDowntime()) {
            return new Proposal.Refuse(downtime());
        }
        Schedule schedule = judged.schedule();
        notices.forEach(session.reporter::notice);
        ApiServerTrust.of(survey.reached(), judged.wanted().brought(), session.cluster::apiServers)
                .notice()
                .ifPresent(session.reporter::notice);
        session.reporter.result("\n" + describe(order, survey));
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

    private static String describe(RescuePlanner.Order order, Survey survey) {
        return switch (order) {
            case SWAP ->
                "Certificates have expired. The running members get new ones with no restart, and are checked after that.";
            case ONE_AT_A_TIME -> "Quorum stands, so members are repaired one at a time.";
            case ALL_AT_ONCE ->
                RescuePlanner.hasQuorum(survey)
                        ? "Certificates have expired and etcd has to restart, so every member is repaired at once."
                        : survey.membership().isPresent()
                                ? "Quorum is lost, so every member is repaired at once."
                                : "Quorum is lost and no peer port can be read. Every member gets sound certificates first; listeners are matched to the member list after that.";
        };
    }

    /** Not one of the audit's checks either, so that only --allow-downtime gives this consent. */
    private Audit downtime() {
        return new Audit(List.of(new Finding(
                FindingId.QUORUM,
                Finding.Severity.ERROR,
                "",
                "--allow-downtime",
                "Certificates have expired, and the cluster may still serve on its open connections. "
                        + (newCa() ? "etcd reads a new CA" : "These members read the new files")
                        + " only at start, so all of them have to restart together, which stops the cluster until they are back.",
                "Accept that by running this command again with --allow-downtime.")));
    }

    /** The usual remedy for an expired certificate is this very command, so here it has to say what the command lacks. */
    private Audit withoutCircles(Audit audit, Survey survey, Supply supply, Instant now) {
        List<CertificateTerm> terms = new ArrayList<>(new EndDates(plan, survey).ofMembers(supply));
        supply.client()
                .flatMap(pair -> CertificateTerm.of("client", pair, supply.clientAuthorities()))
                .ifPresent(terms::add);
        if (terms.stream().noneMatch(term -> term.end().isBefore(now))) {
            return audit;
        }
        boolean caEnded = terms.stream()
                .flatMap(term -> term.authority().stream())
                .anyMatch(ca -> ca.notAfter().isBefore(now));
        String remedy = !certificates.equals(plan.certificates()) || newCa()
                ? "Name a folder of valid certificates with --certs. Or leave --certs out, and the rescue issues them."
                : caEnded
                        ? "Replace the CA: run this command again with --new-ca --allow-downtime."
                        : "The rescue cannot renew it here. "
                                + CaMaker.whereToGetTheKey(certificates.folder().folder())
                                + " Or name valid certificates from the same CA with --certs, or have that CA sign with --sign-command.";
        return new Audit(audit.findings().stream()
                .map(finding -> finding.error() && finding.id() == FindingId.CERT_VALIDITY
                        ? new Finding(
                                finding.id(),
                                finding.severity(),
                                finding.member(),
                                finding.where(),
                                finding.message(),
                                remedy)
                        : finding)
                .toList());
    }

    /** Whether the folder's own leaves have expired under a CA that can still sign. */
    private boolean needsRenewal(Session session) {
        CertificateFolder folder = certificates.folder();
        Survey survey = session.cluster.survey();
        Instant now = session.workspace.now();
        Stream<Certificate> members = survey.readable().stream()
                .flatMap(node -> Arrays.stream(Side.values())
                        .flatMap(side -> folder.credentials(node.name(), side).chain().stream()
                                .limit(1)));
        return mayRenew(survey)
                && Stream.of(Renewal.authority(plan, survey), folder.authority(Side.PEER))
                        .flatMap(ca -> ca.leaf().stream())
                        .allMatch(ca -> ca.notAfter().isAfter(now))
                && Stream.concat(members, folder.client().leaf().stream())
                        .anyMatch(leaf -> leaf.notAfter().isBefore(now));
    }

    /** A folder that is named with --certs is taken as it is, and so are certificates that lie on the hosts. */
    private boolean mayRenew(Survey survey) {
        return certificates.equals(plan.certificates())
                && (certificates.issue() || hasPlanFile())
                && !certificates.onHosts()
                && Renewal.canSign(plan, survey);
    }

    /** Certificates that worked until their CA ended are a good model for the new ones. Those of a change by hand may be its fault. */
    private boolean caHasEnded(Survey survey) {
        return hasPlanFile()
                && survey.readable().stream()
                        .anyMatch(node -> Arrays.stream(Side.values())
                                .map(node.runtime()::credentials)
                                .anyMatch(
                                        own -> node.verifier(own.authorities()).caHasExpired(own.chain())));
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
        reportRescued(session, all);
        return Optional.empty();
    }

    private void reportRescued(Session session, List<Run> all) {
        new Applications(Renewal.before(plan, all.stream()), session.cluster.survey())
                .toHandOut(certificates.folder())
                .ifPresent(session.reporter::result);
        List<Difference> left = hasPlanFile() ? Status.after(plan, session) : List.of();
        session.reporter.result(rescued()
                + (left.isEmpty() ? "\nNext: etcdtls " + (hasPlanFile() ? "status " + plan.options() : toPlan()) : ""));
        session.reporter.differs(left);
    }

    private String toPlan() {
        return "plan " + plan.members().get(0).option() + " --certs "
                + Script.word(certificates.folder().folder().toString()) + " --out plan.yaml";
    }

    private String rescued() {
        return "\nThe cluster is whole again: every member serves and every link works.\nAny data folders that were copied aside are on the hosts, under "
                + plan.stateFolder()
                + (newCa()
                        ? (plan.applications().isEmpty()
                                        ? ".\nEvery client"
                                        : ".\nAny client that the plan does not list")
                                + " needs the new CA and a pair from it"
                        : "")
                + ".";
    }
}
