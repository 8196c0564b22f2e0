package io.etcdtls.cli;

import io.etcdtls.operation.Consent;
import io.etcdtls.operation.Exit;
import io.etcdtls.operation.Rotate;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rotate",
        header = "Renew certificates, or move to a new CA, with no downtime.",
        description =
                "Under the same CA the leaves are swapped with no restart. With a new CA it trusts both, swaps the leaves and stops; --drop-old-ca finishes once clients have moved. Without --certs it renews from the CA in the plan's folder, or from kubeadm's on the hosts.",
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
    RunOptions confirmation;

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
        Consent consent = confirmation.consent(outputs, dryRun);
        Optional<Plan.Certificates> supplied =
                GoalOptions.existing(certs).map(folder -> new Plan.Certificates(folder, false, false));
        return perform(new Rotate(plan, supplied, dropOldCa), connection, checks.waivers(), consent, outputs);
    }
}
