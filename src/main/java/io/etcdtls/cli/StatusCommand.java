package io.etcdtls.cli;

import io.etcdtls.command.Status;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.report.FleetRow;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.StatusView;
import io.etcdtls.survey.ClientList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show where each member stands, who is connected, and what to run next.",
        description =
                "It holds the live cluster against the plan, names the command that ends each difference, and changes nothing.",
        footer = {
            "  etcdtls status -f plan.yaml",
            "  etcdtls status -f plan.yaml --check -o json",
            "  etcdtls status -f east/plan.yaml west/plan.yaml"
        })
final class StatusCommand extends BaseCommand {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            arity = "1..*",
            required = true,
            description = "The cluster's plan. Several plans give one row a cluster.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = {"-y", "--yes"},
            description = "Accepted as for resume and rollback. status never asks.")
    boolean yes;

    @Option(
            names = "--check",
            description = "Exit 3 unless every cluster is as its plan wants it, with nothing left to run.")
    boolean check;

    @Mixin
    ConnectionOptions connection;

    @Override
    Exit run(Outputs outputs) {
        if (files.size() == 1) {
            StatusView.Look look = look(PlanReader.read(files.get(0)), true);
            StatusView.show(outputs, look);
            return verdict(look);
        }
        connection.forSeveralClusters();
        // The table has no column for clients, so it does not wait to watch them.
        List<FleetRow<StatusView.Look>> rows = Fleet.look(files, plan -> look(plan, outputs.json()), this::verdict);
        StatusView.fleet(outputs, rows);
        return FleetRow.worst(rows);
    }

    private StatusView.Look look(Plan plan, boolean withClients) {
        try (LiveCluster cluster = connection.open(plan, List.of())) {
            Status status = Status.of(plan, cluster, new LocalWorkspace(), Rules.STANDARD);
            return new StatusView.Look(
                    status,
                    withClients ? cluster.clients(status.watch()) : ClientList.NONE,
                    !cluster.members().isEmpty(),
                    cluster.problems());
        }
    }

    private Exit verdict(StatusView.Look look) {
        return !look.reached() || (check && !look.status().differences().isEmpty()) ? Exit.REFUSED : Exit.DONE;
    }
}
