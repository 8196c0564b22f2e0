package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.MemberTrust;
import io.etcdtls.certificates.kubeadm.ApiServerTrust;
import io.etcdtls.certificates.kubeadm.KubeadmPairs;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.PendingEdits;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.QuorumProof;
import io.etcdtls.planner.RescuePlanner;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.ClientUrls;
import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Brings back a cluster that a change to TLS has broken.
 *
 * @param plan the operator's, or else one that names the hosts to start from and no cluster
 * @param certificates what the members get, and what the operator's plan names afterwards
 * @param newCa whether the operator has asked to replace the CA that the members trust
 */
public record Rescue(Plan plan, Plan.Certificates certificates, boolean newCa, int round) implements Operation {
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
                false,
                1);
    }

    /** The first round, for a cluster that has a plan. A rescue does not work towards the plan's goal. */
    public static Rescue of(Plan saved, Plan.Certificates certificates) {
        return new Rescue(saved.with(Goal.of(Goal.Plaintext.KEEP), true), certificates, false, 1);
    }

    public Rescue replacingTheCa() {
        return new Rescue(plan, certificates, true, round);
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
        if (now.reached().nodes().stream().allMatch(node -> node.health().serving())
                && now.reached().links().stream().allMatch(Link::works)
                && diagnosis.findings().stream().noneMatch(finding -> finding.id() == FindingId.CERT_VALIDITY)) {
            if (!session.cluster.problems().isEmpty()) {
                session.reporter.result(allButTheAbsent(now));
                return new Proposal.Stop(round == 1 ? Exit.REFUSED : Exit.NEEDS_OPERATOR);
            }
            session.reporter.result(
                    round == 1
                            ? "Every member serves and every link works, so there is nothing to rescue."
                            : rescued());
            return new Proposal.Stop(Exit.DONE);
        }
        if (round > MAX_ROUNDS) {
            session.reporter.notice("Certificates and listeners are repaired, and the cluster is still not whole:");
            return new Proposal.Refuse(diagnosis);
        }
        if (QuorumProof.of(now) == QuorumProof.NEITHER) {
            session.reporter.notice("\nThe cluster may be serving its clients, and a repair could stop it:");
            return new Proposal.Refuse(unproved(now));
        }
        return repair(session);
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
                + certificates.folder().folder() + (newCa ? " --new-ca" : "");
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
        if (!newCa && needsRenewal(session)) {
            Plan.Certificates renewed = Renewal.issue(plan, session);
            return new Proposal.Delegate(new Rescue(hasPlanFile() ? plan : plan.with(renewed), renewed, false, round));
        }
        CertificateFolder folder = certificates.issue() ? session.preflight.issue(named, dryRun, newCa) : named;
        Survey found = session.cluster.survey();
        Supply offered = session.preflight.supply(new Plan.Certificates(folder, false, certificates.onHosts()));
        // During a change of CA, clients of the old one depend on the cross-signed CA that the members show.
        Supply kept = newCa ? offered : MemberTrust.kept(found, offered, folder);
        Rules rules = session.preflight.rules();
        Supply supply = newCa ? kept : rules.crossSign(folder, found, kept).appliedTo(found, kept);
        List<String> notices = new ArrayList<>();
        Judgement judged = session.preflight.judge(
                repaired(session.preflight.asObserved(plan), found, supply),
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
            return new Proposal.Refuse(blocking);
        }
        Schedule schedule = judged.schedule();
        notices.forEach(session.reporter::notice);
        ApiServerTrust.of(survey.reached(), judged.wanted().brought(), session.cluster::apiServers)
                .notice()
                .ifPresent(session.reporter::notice);
        session.reporter.result(
                RescuePlanner.hasQuorum(survey)
                        ? "\nQuorum stands, so members are repaired one at a time."
                        : survey.membership().isPresent()
                                ? "\nQuorum is lost, so every member is repaired at once."
                                : "\nQuorum is lost and no peer port can be read. Every member gets sound certificates first; listeners are matched to the member list after that.");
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
                "The members get sound certificates, and listeners that match the member list.",
                judged.with(blocking),
                certificates);
    }

    /** One open member gives away every key, so one whose files went back to http must not rejoin with them. */
    private static Wanted repaired(Wanted observed, Survey survey, Supply supply) {
        Survey reached = survey.reached();
        Wanted wanted = observed.replacing(
                survey,
                supply,
                (node, side) -> side == Side.PEER
                        || FoundGoal.closedByOthers(reached, node).isPresent());
        // Before etcd 3.4 a CA file alone lets any stranger in on the peer port.
        boolean peersDemand = survey.readable().stream()
                .anyMatch(node -> observed.from(node).peer().admits() == Port.Admission.CERTIFIED);
        for (Node node : survey.readable()) {
            MemberTls end = wanted.to(node);
            if (peersDemand && end.peer().admits() == Port.Admission.ANYONE) {
                end = end.with(Side.PEER, end.peer().with(end.peer().credentials(), Port.Admission.CERTIFIED));
            }
            Optional<Goal> closed = FoundGoal.closedByOthers(reached, node);
            if (closed.isPresent()) {
                end = Wanted.clientAt(end, ClientUrls.of(reached, node, closed.get(), false));
                if (closed.get().clientCertificates() && end.client().admits() == Port.Admission.ANYONE) {
                    end = end.with(
                            Side.CLIENT,
                            end.client().with(wanted.credentials(node, Side.CLIENT), Port.Admission.CERTIFIED));
                }
            }
            wanted = wanted.with(node, end);
        }
        return wanted;
    }

    /** Whether the folder's own leaves have expired under a CA that can still sign. One named with --certs is taken as it is. */
    private boolean needsRenewal(Session session) {
        CertificateFolder folder = certificates.folder();
        Instant now = session.workspace.now();
        Pair authority = folder.authority(Side.CLIENT);
        return certificates.equals(plan.certificates())
                && (certificates.issue() || hasPlanFile())
                && !certificates.onHosts()
                && (folder.signer().isPresent() || authority.defects().isEmpty())
                && Arrays.stream(Side.values())
                        .flatMap(side -> folder.authority(side).leaf().stream())
                        .allMatch(ca -> ca.notAfter().isAfter(now))
                && session.cluster.survey().readable().stream()
                        .flatMap(node -> Arrays.stream(Side.values())
                                .flatMap(side -> folder.credentials(node.name(), side).chain().stream()
                                        .limit(1)))
                        .anyMatch(leaf -> leaf.notAfter().isBefore(now));
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (session.consent.dryRun()) {
            return Optional.empty();
        }
        if (session.cluster.survey().membership().isEmpty()
                || !session.cluster.problems().isEmpty()) {
            session.workspace.pause(BETWEEN_ROUNDS);
            return Optional.of(new Rescue(plan, certificates, newCa, round + 1));
        }
        session.reporter.result(rescued());
        return Optional.empty();
    }

    private String rescued() {
        return "\nThe cluster is whole again: every member serves and every link works.\nAny data folders that were copied aside are on the hosts, under "
                + plan.stateFolder() + (newCa ? ".\nEvery client needs the new CA and a pair from it" : "")
                + ".\nNext: etcdtls "
                + (hasPlanFile()
                        ? "status " + plan.options()
                        : "plan " + plan.members().get(0).option() + " --certs "
                                + certificates.folder().folder() + " --out plan.yaml");
    }
}
