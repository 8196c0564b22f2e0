package io.etcdtls.cli;

import io.etcdtls.command.Resume;
import io.etcdtls.command.Rollback;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** resume and rollback: both take up the newest run, from the journal or from the hosts. */
abstract class RecoveryCommand extends BaseCommand {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            required = true,
            description = "The plan that the run was started with.")
    Path file = Path.of("");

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

    abstract Operation operation(Plan plan);

    boolean dryRun() {
        return false;
    }

    @Override
    Exit run(Outputs outputs) {
        Plan plan = PlanReader.read(file);
        return perform(operation(plan), connection, checks.waivers(), confirmation.consent(outputs, dryRun()), outputs);
    }

    @Command(
            name = "resume",
            header = "Finish a run that was stopped or killed.",
            description =
                    "It looks at the cluster to settle whatever the journal left open. A rollback that was cut short is finished as a rollback.",
            footer = "  etcdtls resume -f plan.yaml --yes")
    static final class ResumeCommand extends RecoveryCommand {
        @Override
        Operation operation(Plan plan) {
            return new Resume(plan);
        }
    }

    @Command(
            name = "rollback",
            header = "Undo the newest run, finished or not.",
            description =
                    "Every file and URL goes back to what it was, one member at a time. A file that somebody has edited since is never overwritten.",
            footer = {"  etcdtls rollback -f plan.yaml --dry-run", "  etcdtls rollback -f plan.yaml --yes"})
    static final class RollbackCommand extends RecoveryCommand {
        @Option(
                names = "--dry-run",
                description = "Name the run that would be undone, print every step and diff, and change nothing.")
        boolean dryRun;

        @Override
        boolean dryRun() {
            return dryRun;
        }

        @Override
        Operation operation(Plan plan) {
            return new Rollback(plan);
        }
    }
}
