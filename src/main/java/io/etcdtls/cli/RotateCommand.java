package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.plan.RotationPlanner;
import io.etcdtls.plan.Schedule;
import io.etcdtls.rollout.Runs;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rotate",
        header = "Renew certificates, or move to a new CA, with no downtime.",
        description =
                "Under the same CA the leaves are swapped with no restart. With a new CA it trusts both, swaps the leaves and stops; --drop-old-ca finishes once clients have moved. Without --certs it renews from the CA in the plan's folder.",
        footer = {
            "  etcdtls rotate -f plan.yaml --yes",
            "  etcdtls rotate -f plan.yaml --certs pki-new --dry-run",
            "  etcdtls rotate -f plan.yaml --certs pki-new --drop-old-ca --yes"
        })
final class RotateCommand extends BaseCommand {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            required = true,
            description = "The cluster's plan. It records the new folder afterwards.")
    Path file = Path.of("");

    @Option(names = "--certs", paramLabel = "DIR", description = "The new certificates.")
    @Nullable
    Path certs;

    @Option(names = "--drop-old-ca", description = "Stop trusting every other CA.")
    boolean dropOldCa;

    @Option(names = "--dry-run", description = "Print every step and diff, and change nothing.")
    boolean dryRun;

    @Mixin
    RunOptions consent;

    @Mixin
    CheckOptions checks;

    @Mixin
    ConnectionOptions connection;

    @Override
    boolean emitsEvents() {
        return true;
    }

    @Override
    Exit run(Outputs outputs) {
        Plan plan = PlanReader.read(file);
        Conduct conduct = consent.conduct(outputs, dryRun);
        GoalOptions supplied = new GoalOptions();
        supplied.certs = certs;
        try (Operation operation = Operation.open(
                plan,
                () -> Session.of(plan, connection, supplied.folder().stream().toList()),
                "rotate",
                outputs,
                conduct,
                checks)) {
            operation
                    .latest()
                    .filter(item -> !item.progress().closed() && item.run().kind() != Intent.Kind.RESCUE)
                    .ifPresent(item -> {
                        throw operation.unfinished(item);
                    });
            if (operation.session.survey().nodes().stream()
                    .noneMatch(node -> Arrays.stream(Side.values())
                            .anyMatch(side -> operation.session.survey().inUse(node, side)))) {
                throw Failure.refused(
                        file.toString(),
                        "This cluster does not use TLS yet.",
                        "Run etcdtls migrate -f " + file + " first.");
            }
            if (certs != null || dropOldCa) {
                return rotate(
                        operation,
                        supplied.folder()
                                .map(folder -> new Plan.Certificates(folder, false, false))
                                .orElse(plan.certificates()),
                        outputs);
            }
            Path renewed = plan.file().resolveSibling("pki-" + Runs.newId().substring(0, 15));
            return dryRun
                    ? Scratch.with(renewed, copy -> rotate(operation, renew(operation, copy), outputs))
                    : rotate(operation, renew(operation, renewed), outputs);
        }
    }

    /** Into a new folder, so that the present one stays whole for a rollback. Names that the present leaves have are kept. */
    private static Plan.Certificates renew(Operation operation, Path target) {
        CertificateFolder present = operation.plan.certificates().folder();
        Survey survey = operation.session.survey();
        FolderIssuer issuer =
                new FolderIssuer(CertificateFolder.at(target), new Issuer(Optional.empty(), Instant.now()));
        issuer.adoptAuthorities(present);
        issuer.issueMembers(survey.readable().stream()
                .map(node -> {
                    BiFunction<Collection<String>, Side, List<String>> kept = (names, side) -> Stream.concat(
                                    names.stream(),
                                    node.runtime().credentials(side).chain().stream()
                                            .limit(1)
                                            .flatMap(leaf -> leaf.names().stream()))
                            .toList();
                    return new FolderIssuer.Names(
                            node.name(),
                            kept.apply(survey.names(node).server(), Side.CLIENT),
                            kept.apply(survey.names(node).peer(), Side.PEER));
                })
                .toList());
        return new Plan.Certificates(CertificateFolder.at(target), true, false);
    }

    private Exit rotate(Operation operation, Plan.Certificates certificates, Outputs outputs) {
        Session session = operation.session;
        Intent intent = session.intent(
                dropOldCa ? Intent.Kind.DROP_OLD_CA : Intent.Kind.ROTATE,
                operation.plan,
                certificates,
                checks.allowDowntime);
        Survey survey = session.consider(Optional.of(intent));
        Audit audit = operation.audit(survey);
        if (audit.failed()) {
            return AuditView.refuse(outputs, audit);
        }
        Migration.requirePlannable(survey);
        CrossSignedCa bridge =
                CrossSignedCa.between(operation.plan.certificates().folder(), survey);
        Schedule schedule = RotationPlanner.plan(dropOldCa ? survey : bridge.appliedTo(survey));
        Membership membership = survey.membership().orElseThrow();
        if (schedule.restarts() > 0 && !membership.canSpareOne() && !intent.allowDowntime()) {
            throw Failure.refused(
                    "cluster " + membership.clusterId(),
                    "This rotation needs restarts, and with fewer than three voters each stops the cluster for a moment.",
                    "Accept that with --allow-downtime.");
        }
        bridge.notice().ifPresent(notice -> outputs.err().paragraph("", notice));
        operation.certificatesAfter(certificates);
        Operation.Outcome outcome = operation.start(survey, audit, schedule);
        if (dryRun
                || outcome.exit() != Exit.DONE
                || outcome.view().filter(view -> !view.progress.forward()).isPresent()) {
            return outcome.exit();
        }
        PlanCertificates.record(operation.plan, certificates);
        Screen out = outputs.text();
        out.line(outcome.view()
                .map(view -> "\nDone in " + RunView.seconds(view.elapsed()) + ", with "
                        + AuditView.count(view.restarts, "restart") + ". New connections get the certificates from "
                        + certificates.folder().folder() + ".")
                .orElse("Nothing to do: the members already have these certificates."));
        if (!dropOldCa && RotationPlanner.trustsOldCa(survey)) {
            out.paragraph(
                    "",
                    "The members trust both CAs. Give every client "
                            + certificates.folder().path("ca", "") + " and a pair from the new CA. Then finish with:");
            out.line("  etcdtls rotate -f " + file + " --drop-old-ca");
        }
        return Exit.DONE;
    }
}
