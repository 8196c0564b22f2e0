package io.etcdtls.cli;

import io.etcdtls.command.Status;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.StatusView;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show where each member stands, who is connected, and what to run next.",
        description =
                "It holds the live cluster against the plan, names the command that ends each difference, and changes nothing.",
        footer = {"  etcdtls status -f plan.yaml", "  etcdtls status -f plan.yaml --check -o json"})
final class StatusCommand extends BaseCommand {
    @Mixin
    PlanOption planFile;

    @Option(
            names = {"-y", "--yes"},
            description = "Accepted as for resume and rollback. status never asks.")
    boolean yes;

    @Option(
            names = "--check",
            description = "Exit 3 unless the cluster is as the plan wants it, with nothing left to run.")
    boolean check;

    @Mixin
    ConnectionOptions connection;

    @Override
    Exit run(Outputs outputs) {
        Plan plan = planFile.read();
        try (LiveCluster cluster = connection.open(plan, List.of(), false)) {
            cluster.requireCluster(plan);
            Status status = Status.of(plan, cluster, new LocalWorkspace(), Rules.STANDARD);
            StatusView.show(outputs, status, cluster.clients(status.watch()));
            cluster.problems().forEach(problem -> outputs.err().paragraph("", String.valueOf(problem.getMessage())));
            return cluster.members().isEmpty()
                            || (check && !status.differences().isEmpty())
                    ? Exit.REFUSED
                    : Exit.DONE;
        }
    }
}
