package io.etcdtls.cli;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Failure;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "migrate",
        header = "Move a running cluster to TLS, one member at a time.",
        description =
                "With --host it guides you through the whole job. With a plan it can run unattended. A failed check rolls the run back.",
        footer = {
            "  etcdtls migrate --host m1",
            "  etcdtls migrate -f plan.yaml --dry-run",
            "  etcdtls migrate -f plan.yaml --yes --report change.html"
        })
final class MigrateCommand extends BaseCommand {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            description = "The plan to run.")
    @Nullable
    Path file;

    @Option(names = "--dry-run", description = "Print every step and diff, and change nothing.")
    boolean dryRun;

    @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML page for a change ticket.")
    @Nullable
    Path reportFile;

    @Mixin
    HostOptions hosts;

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
        if (hosts.given() == (file != null)) {
            throw Failure.invalid(
                    "migrate", "It takes either --host, to be guided, or -f with a plan.", "Give one of them.");
        }
        HtmlReport report = new HtmlReport(reportFile);
        Plan plan = PlanReader.read(requireNonNull(file));
        return report.write(
                outputs,
                "migrate",
                new Migration(plan, connection, checks, consent.conduct(outputs, dryRun, connection), outputs)
                        .run(report));
    }
}
