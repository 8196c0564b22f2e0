package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Pair;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.RotationPlanner;
import io.etcdtls.plan.Schedule;
import io.etcdtls.plan.Step;
import io.etcdtls.rollout.RunStart;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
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
 */
public record Rotate(Plan plan, Optional<Plan.Certificates> supplied, boolean dropOldCa) implements Operation {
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
        session.unfinished().ifPresent(run -> {
            throw session.inTheWay(run);
        });
        if (!session.preflight.usesTls()) {
            throw Failure.refused(
                    plan.file().toString(),
                    "This cluster does not use TLS yet.",
                    "Run etcdtls migrate " + plan.options() + " first.");
        }
        if (supplied.isEmpty()) {
            // A renewal under the CA that the hosts sign with does not go by the plan's.
            if (dropOldCa
                    || Successors.signer(
                                    session.cluster.survey(),
                                    plan.certificates().folder())
                            .isEmpty()) {
                requireAuthority();
                OutdatedPlan.refuse(plan, session);
            }
            return new Proposal.Delegate(new Rotate(
                    plan, Optional.of(dropOldCa ? plan.certificates() : Renewal.issue(plan, session)), dropOldCa));
        }
        if (!dropOldCa && awaitsSigning(supplied.get(), session.cluster.survey())) {
            CertificateFolder signed = session.preflight.issue(supplied.get().folder(), session.consent.dryRun());
            return new Proposal.Delegate(
                    new Rotate(plan, Optional.of(new Plan.Certificates(signed, false, false)), false));
        }
        Survey survey = session.preflight.consider(
                dropOldCa ? Intent.Kind.DROP_OLD_CA : Intent.Kind.ROTATE, plan, supplied.get());
        Audit audit = session.preflight.audit(survey);
        session.reporter.audited(survey, audit);
        if (audit.failed()) {
            return new Proposal.Refuse(audit);
        }
        Preflight.requirePlannable(survey);
        Rules rules = session.preflight.rules();
        CrossSignedCa crossSigned = rules.crossSign(plan.certificates().folder(), survey);
        KeptCompanions kept = new KeptCompanions(survey, supplied.get().folder(), session.workspace.now());
        ApiServerTrust apiServers = ApiServerTrust.of(survey, session.cluster);
        Schedule schedule =
                rules.plan(kept.appliedTo(dropOldCa ? survey : crossSigned.appliedTo(survey), apiServers.servers()));
        requireServed(session, survey, schedule);
        Membership membership = survey.membership().orElseThrow();
        if (schedule.restarts() > 0
                && !membership.canSpareOne()
                && !survey.intent().orElseThrow().allowDowntime()) {
            throw Failure.refused(
                    "cluster " + membership.clusterId(),
                    "This rotation needs restarts, and with fewer than three voters each stops the cluster for a moment.",
                    "Accept that with --allow-downtime.");
        }
        Optional<Finding> downtime = apiServers.downtime(schedule.steps());
        if (downtime.isPresent() && !survey.intent().orElseThrow().allowDowntime()) {
            return new Proposal.Refuse(new Audit(List.of(downtime.get())));
        }
        Optional<Failure> obstacle = apiServers.obstacle(!crossSigned.crossed().isEmpty());
        if (obstacle.isPresent()) {
            if (!apiServers.awaitsTrustStage()) {
                throw obstacle.get();
            }
            return new Proposal.Delegate(new TrustFirst(this, survey, audit));
        }
        crossSigned.notice().ifPresent(session.reporter::notice);
        kept.notices().forEach(session.reporter::notice);
        // Otherwise the conclusion says it. A drop is the last moment at which it can help.
        if (!schedule.steps().isEmpty() && (dropOldCa || session.consent.dryRun())) {
            leftBehind(session).ifPresent(session.reporter::result);
        }
        RemainingClients.beforeDroppingACa(session, plan, schedule);
        return new Proposal.Start(survey, audit, schedule, supplied.get());
    }

    private static boolean awaitsSigning(Plan.Certificates certificates, Survey survey) {
        return certificates.issue()
                && certificates.folder().signer().isPresent()
                && survey.readable().stream()
                        .anyMatch(node -> !certificates.folder().has("cert", node.name()));
    }

    private Optional<String> leftBehind(Session session) {
        List<CertificateFolder> earlier = new ArrayList<>();
        for (RunStart start : session.history().starts()) {
            try {
                if (start.certificates().changes()) {
                    earlier.add(session.workspace
                            .certificatesIn(plan, start.certificates().before())
                            .folder());
                }
            } catch (Failure unreadable) {
                session.reporter.notice("An earlier folder was not searched for applications: " + unreadable.problem());
            }
        }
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
                    "Name certificates with --certs. \"etcdtls certs issue " + plan.options()
                            + " --out DIR\" makes them under a new CA, and with --csr asks your own.");
        }
    }

    /** The gate proves each leaf that a step installs. One that is on disk already has to be seen served too. */
    private static void requireServed(Session session, Survey survey, Schedule schedule) {
        for (Node node : survey.nodes()) {
            List<Step> own = schedule.steps().stream()
                    .filter(step -> step.member().equals(node.name()))
                    .toList();
            Map<Side, String> untouched = new EnumMap<>(Side.class);
            Arrays.stream(Side.values())
                    .filter(side -> own.stream()
                            .noneMatch(step -> step.restart() || step.serves().containsKey(side)))
                    .forEach(side -> survey.credentials(node, side)
                            .pair()
                            .flatMap(Pair::leaf)
                            .ifPresent(leaf -> untouched.put(side, leaf.fingerprint())));
            List<String> faults = session.cluster.notServed(node, untouched);
            if (!faults.isEmpty()) {
                throw Failure.refused(
                        node.name(),
                        "Its files hold these certificates already, but " + String.join(", and ", faults) + ".",
                        "Restart the member, and run this command again.");
            }
        }
    }

    @Override
    public Exit refusedPartWay() {
        return Exit.NEEDS_OPERATOR;
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (!session.consent.dryRun() && run.map(RunSummary::finished).orElse(true)) {
            Plan.Certificates certificates = supplied.orElseThrow();
            // The next renewal needs it too.
            if (certificates.folder().signer().isPresent()
                    && PlanCertificates.writeSigner(
                            plan, certificates.folder().signer().get())) {
                session.reporter.wrote(plan.file());
            }
            boolean trustsOldCa = !dropOldCa
                    && RotationPlanner.trustsOldCa(session.preflight.intended(Intent.Kind.ROTATE, plan, certificates));
            session.reporter.rotated(plan, certificates.folder(), trustsOldCa, run);
            new Applications(plan, session.cluster.survey())
                    .toHandOut(certificates.folder())
                    .ifPresent(session.reporter::result);
            if (!dropOldCa) {
                leftBehind(session).ifPresent(session.reporter::result);
            }
        }
        return Optional.empty();
    }
}
