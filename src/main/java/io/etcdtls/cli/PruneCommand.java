package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.command.Prune;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.report.Outputs;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "prune",
        header = "List old snapshots and certificate folders, and remove those not needed.",
        description =
                "Without --yes it only lists. It keeps what the plan, a CA's key or a rollback needs, and whatever it did not make.",
        footer = {"  etcdtls prune -f plan.yaml", "  etcdtls prune -f plan.yaml --yes"})
final class PruneCommand extends BaseCommand {
    @Mixin
    PlanOption planFile;

    @Option(
            names = {"-y", "--yes"},
            description = "Remove them.")
    boolean yes;

    @Option(names = "--dry-run", description = "Only list them, which is the default.")
    boolean dryRun;

    @Mixin
    ConnectionOptions connection;

    @Override
    List<String> formats() {
        return List.of("text");
    }

    @Override
    Exit run(Outputs outputs) {
        if (yes && dryRun) {
            throw Failure.invalid("--yes", "--yes and --dry-run contradict each other.", "Give one of them.");
        }
        return perform(new Prune(planFile.read()), connection, Waivers.NONE, new Consent.Unattended(!yes), outputs);
    }
}
