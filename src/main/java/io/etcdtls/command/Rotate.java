package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.Applications;
import io.etcdtls.certificates.CrossSignedCa;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.certificates.kubeadm.ApiServerTrust;
import io.etcdtls.certificates.kubeadm.KubeadmPairs;
import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.certificates.kubeadm.OldCaHolders;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.CaCopy;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Wanted;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Renews a cluster's certificates, moves it to a new CA, or drops the old one.
 *
 * @param supplied without any, the plan's folder is renewed, or for a drop is taken as it is
 * @param renewal how it is renewed
 */
public record Rotate(Plan plan, Optional<Plan.Certificates> supplied, boolean dropOldCa, Renewal renewal)
        implements Operation {
    public Rotate(Plan plan, Optional<Plan.Certificates> supplied, boolean dropOldCa) {
        this(plan, supplied, dropOldCa, Renewal.BY_HAND);
    }

    @Override
    public String command() {
        return "rotate";
    }

    @Override
    public List<CertificateFolder> folders() {
        return supplied.stream().map(Plan.Certificates::folder).toList();
    }

    @Override
    public Proposal propose(Session session) {
        Survey survey = session.cluster.survey();
        // Every other error would follow from the expiry, and none of their remedies would renew anything.
        if (!Rescue.isWhole(survey)) {
            Audit expired = new EndDates(plan, survey).expired();
            if (expired.failed()) {
                return new Proposal.Refuse(expired);
            }
        }
        session.requireNoneUnfinished();
        if (!survey.usesTls()) {
            throw Failure.refused(
                    plan.file().toString(),
                    "This cluster does not use TLS yet.",
                    "Run etcdtls migrate " + plan.options() + " first.");
        }
        if (supplied.isEmpty()) {
            return fromThePlan(session, survey);
        }
        if (renewal == Renewal.UNDER_A_NEW_CA) {
            requireAnotherCa(survey, session.preflight.supply(supplied.get()));
        }
        if (!dropOldCa && awaitsSigning(supplied.get(), survey)) {
            CertificateFolder signed = session.preflight.issue(
                    supplied.get().folder(), plan.addressing(), session.consent.dryRun(), false);
            return new Proposal.Delegate(
                    new Rotate(plan, Optional.of(new Plan.Certificates(signed, false, false)), false));
        }
        return rotate(session, supplied.get());
    }

    private Proposal fromThePlan(Session session, Survey survey) {
        CertificateFolder folder = plan.certificates().folder();
        OutdatedPlan outdated = new OutdatedPlan(plan, session.preflight, session.history(), session.workspace);
        // The members trust a new CA already, so the same command again goes on with that one and makes no third.
        if (renewal == Renewal.UNDER_A_NEW_CA && outdated.awaitsLeaves()) {
            return new Proposal.Delegate(new Rotate(plan, Optional.of(plan.certificates()), false));
        }
        // A renewal under the CA that the hosts sign with does not go by the plan's.
        if (dropOldCa || KubeadmSubjects.signer(survey, folder).isEmpty()) {
            if (renewal != Renewal.UNDER_A_NEW_CA) {
                requireAuthority();
            }
            outdated.refuse();
        }
        Plan.Certificates next = dropOldCa ? plan.certificates() : renewal.issue(plan, session);
        // The timer has asked this already, for its own span of time.
        if (!dropOldCa && renewal == Renewal.BY_HAND) {
            Audit inVain = new EndDates(plan, survey)
                    .inVain(session.preflight.supply(next), session.workspace.now())
                    .lowering(session.preflight.waivers().lowered());
            if (inVain.failed()) {
                return new Proposal.Refuse(inVain);
            }
        }
        return new Proposal.Delegate(new Rotate(plan, Optional.of(next), dropOldCa));
    }

    private void requireAnotherCa(Survey survey, Supply offered) {
        boolean same = survey.readable().stream()
                .allMatch(node -> Arrays.stream(Side.values())
                        .allMatch(side -> node.issuer(offered.orPresent(node, side))
                                .equals(node.issuer(node.runtime().credentials(side)))));
        if (same) {
            throw Failure.refused(
                    supplied.orElseThrow().folder().folder().toString(),
                    "--new-ca asks for another CA, and these certificates are from the one that the members use.",
                    "Leave out --certs to have a new CA made, or --new-ca to install these.");
        }
    }

    private Proposal rotate(Session session, Plan.Certificates certificates) {
        Preflight preflight = session.preflight;
        Survey found = session.cluster.survey();
        Supply offered = preflight.supply(certificates);
        CrossSignedCa crossSigned = dropOldCa
                ? CrossSignedCa.NONE
                : preflight.rules().crossSign(plan.certificates().folder(), found, offered);
        Wanted replaced = preflight.asObserved(plan).replacing(found, crossSigned.appliedTo(found, offered));
        Wanted wanted = Revocations.followingTrust(
                dropOldCa
                        ? replaced.droppingOldCas(found)
                        : replaced.addressed(found.readable(), plan.addressing().namesOnly()),
                found);
        ApiServerTrust apiServers = ApiServerTrust.of(found, wanted.brought(), session.cluster::apiServers);
        List<String> notices = new ArrayList<>(crossSigned.notice().stream().toList());
        Judgement judged = preflight.judge(
                wanted,
                (survey, end) -> {
                    KubeadmPairs kubeadm =
                            new KubeadmPairs(survey, end.brought(), certificates.folder(), session.workspace.now());
                    notices.addAll(kubeadm.notices());
                    return preflight.rules().plan(survey, kubeadm.appliedTo(end, apiServers.servers()));
                },
                Cure.NONE);
        if (!judged.audit().failed()) {
            Optional<Finding> apiServer =
                    apiServers.obstacle(!crossSigned.crossed().isEmpty(), dropOldCa);
            boolean strandsClients = judged.impact().loses(Caller.Kind.TRUSTING_ONE_CA)
                    && !dropOldCa
                    && !preflight.waivers().lowered().contains(FindingId.TLS_CLIENT.id());
            if (strandsClients || (apiServer.isPresent() && apiServers.awaitsTrustStage())) {
                return new Proposal.Delegate(new TrustFirst(this, strandsClients));
            }
            List<Step> steps = judged.schedule().steps();
            List<Finding> findings = new ArrayList<>(apiServer.stream().toList());
            if (!wanted.terms().allowDowntime()) {
                apiServers.downtime(steps).ifPresent(findings::add);
            }
            OldCaHolders holders = new OldCaHolders(judged.survey(), offered);
            if (holders.caChanges() && !steps.isEmpty()) {
                List<CaCopy> copies = session.cluster.caCopies();
                if (dropOldCa) {
                    findings.addAll(holders.againstTheDrop(copies, session.cluster.deployedClients(Optional.of(plan)))
                            .lowering(preflight.waivers().lowered())
                            .findings());
                } else {
                    notices.addAll(OldCaHolders.notices(copies));
                }
            }
            findings.addAll(notServed(session, judged));
            judged = judged.with(judged.audit().plus(findings));
        }
        if (!judged.audit().failed()) {
            notices.forEach(session.reporter::notice);
            // A real run lists these applications when it ends. A dry run or a drop has to list them now.
            if (!judged.schedule().steps().isEmpty() && (dropOldCa || session.consent.dryRun())) {
                leftBehind(session).ifPresent(session.reporter::result);
            }
        }
        Path folder = certificates.folder().folder();
        return session.propose(
                dropOldCa ? RunKind.DROP_OLD_CA : RunKind.ROTATE,
                (dropOldCa
                                ? "The members stop trusting every CA but those in "
                                : "The members move to the certificates in ")
                        + folder + ".",
                judged,
                certificates);
    }

    private static boolean awaitsSigning(Plan.Certificates certificates, Survey survey) {
        return certificates.issue()
                && certificates.folder().signer().isPresent()
                && survey.readable().stream()
                        .anyMatch(node -> !certificates.folder().has("cert", node.name()));
    }

    private Optional<String> leftBehind(Session session) {
        List<CertificateFolder> earlier =
                new ArrayList<>(EarlierFiles.of(plan.certificates().folder()).stream()
                        .map(EarlierFiles::before)
                        .toList());
        session.searchEarlierFolders(plan, "applications", earlier::add);
        return new Applications(plan, session.cluster.survey())
                .leftBehind(earlier, supplied.orElseThrow().folder(), dropOldCa);
    }

    /** A plan that adopted a cluster names a folder with nothing in it. */
    private void requireAuthority() {
        CertificateFolder folder = plan.certificates().folder();
        if (plan.certificates().issue() && !folder.has("ca", "")) {
            throw Failure.invalid(
                    folder.folder().toString(),
                    dropOldCa
                            ? "Nothing says which CA should stay: ca.pem does not exist."
                            : "There is no CA here to sign with: ca.pem does not exist.",
                    "Get the folder from whoever issued the cluster's certificates, or from a backup. Or name certificates with --certs, or have your own CA sign with --sign-command.");
        }
    }

    /** The gate proves each leaf that a step installs. One that is on disk already has to be seen served too. */
    private static List<Finding> notServed(Session session, Judgement judged) {
        List<Finding> findings = new ArrayList<>();
        for (Node node : judged.survey().nodes()) {
            List<Step> own = judged.schedule().steps().stream()
                    .filter(step -> step.member().equals(node.name()))
                    .toList();
            Map<Side, String> untouched = new EnumMap<>(Side.class);
            Arrays.stream(Side.values())
                    .filter(side -> own.stream()
                            .noneMatch(step -> step.restart() || step.serves().containsKey(side)))
                    .forEach(side -> judged.outlook()
                            .credentials(node, side)
                            .pair()
                            .flatMap(Pair::leaf)
                            .ifPresent(leaf -> untouched.put(side, leaf.fingerprint())));
            List<String> faults = session.cluster.notServed(node, untouched);
            if (!faults.isEmpty()) {
                findings.add(new Finding(
                        FindingId.CONFIG_PENDING,
                        Finding.Severity.ERROR,
                        node.name(),
                        node.location().host(),
                        "Its files hold these certificates already, but " + String.join(", and ", faults) + ".",
                        "Run etcdtls restart, and then this command again."));
            }
        }
        return findings;
    }

    @Override
    public Exit refusedPartWay() {
        return Exit.NEEDS_OPERATOR;
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        if (session.consent.dryRun()) {
            return;
        }

        Plan.Certificates certificates = supplied.orElseThrow();
        List<Difference> left = Status.after(plan, session);
        session.reporter.rotated(certificates.folder(), run, left);
        new Applications(Renewal.before(plan, run.stream().map(RunSummary::run)), session.cluster.survey())
                .toHandOut(certificates.folder())
                .ifPresent(session.reporter::result);
        if (!dropOldCa) {
            leftBehind(session).ifPresent(session.reporter::result);
        }
        session.reporter.differs(left);
    }
}
