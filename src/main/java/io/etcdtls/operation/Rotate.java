package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.RotationPlanner;
import io.etcdtls.plan.Schedule;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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
                    "Run etcdtls migrate -f " + plan.file() + " first.");
        }
        if (supplied.isEmpty()) {
            OutdatedPlan.refuse(plan, session);
            return new Proposal.Delegate(
                    new Rotate(plan, Optional.of(dropOldCa ? plan.certificates() : renew(session)), dropOldCa));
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
        Schedule schedule = rules.plan(dropOldCa ? survey : crossSigned.appliedTo(survey));
        Membership membership = survey.membership().orElseThrow();
        if (schedule.restarts() > 0
                && !membership.canSpareOne()
                && !survey.intent().orElseThrow().allowDowntime()) {
            throw Failure.refused(
                    "cluster " + membership.clusterId(),
                    "This rotation needs restarts, and with fewer than three voters each stops the cluster for a moment.",
                    "Accept that with --allow-downtime.");
        }
        crossSigned.notice().ifPresent(session.reporter::notice);
        return new Proposal.Start(survey, audit, schedule, supplied.get());
    }

    /** Into a new folder, so that the present one stays whole for a rollback. */
    private Plan.Certificates renew(Session session) {
        CertificateFolder present = plan.certificates().folder();
        CertificateFolder next = new CertificateFolder(
                plan.file().resolveSibling("pki-" + session.workspace.newRunId().substring(0, 15)),
                Map.of(),
                present.store());
        CertificateFolder target = session.consent.dryRun() ? next.unsaved() : next;
        Survey survey = session.cluster.survey();
        FolderIssuer issuer = new FolderIssuer(target, new Issuer(Optional.empty(), session.workspace.now()));
        try {
            issuer.adoptAuthorities(present);
        } finally {
            if (!session.consent.dryRun() && !issuer.written().isEmpty()) {
                session.reporter.wrote(target.folder());
            }
        }
        issuer.issueMembers(survey.readable().stream()
                .map(node -> new FolderIssuer.Names(
                        node.name(),
                        withPresent(survey.names(node).server(), node, Side.CLIENT),
                        withPresent(survey.names(node).peer(), node, Side.PEER)))
                .toList());
        return new Plan.Certificates(target, true, false);
    }

    /** Clients may use a name that only the present certificate tells of. */
    private static List<String> withPresent(Collection<String> names, Node node, Side side) {
        return Stream.concat(
                        names.stream(),
                        node.runtime().credentials(side).chain().stream()
                                .limit(1)
                                .flatMap(leaf -> leaf.names().stream()))
                .toList();
    }

    @Override
    public Optional<Operation> conclude(Session session, Optional<RunSummary> run) {
        if (!session.consent.dryRun() && run.map(RunSummary::finished).orElse(true)) {
            Plan.Certificates certificates = supplied.orElseThrow();
            boolean trustsOldCa = !dropOldCa
                    && RotationPlanner.trustsOldCa(session.preflight.intended(Intent.Kind.ROTATE, plan, certificates));
            session.reporter.rotated(plan, certificates.folder(), trustsOldCa, run);
        }
        return Optional.empty();
    }
}
