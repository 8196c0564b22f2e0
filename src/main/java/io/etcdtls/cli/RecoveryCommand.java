package io.etcdtls.cli;

import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.rollout.Journal;
import io.etcdtls.survey.Intent;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
    RunOptions consent;

    @Mixin
    CheckOptions checks;

    @Mixin
    ConnectionOptions connection;

    @Override
    boolean emitsEvents() {
        return true;
    }

    Operation open(Plan plan, String command, Outputs outputs, Conduct conduct) {
        return Operation.open(plan, () -> Session.of(plan, connection, List.of()), command, outputs, conduct, checks);
    }

    @Command(
            name = "resume",
            header = "Finish a run that was stopped or killed.",
            description =
                    "It looks at the cluster to settle whatever the journal left open. A rollback that was cut short is finished as a rollback.",
            footer = "  etcdtls resume -f plan.yaml --yes")
    static final class Resume extends RecoveryCommand {
        @Override
        Exit run(Outputs outputs) {
            Plan plan = PlanReader.read(file);
            Conduct conduct = consent.conduct(outputs, false);
            try (Operation operation = open(plan, "resume", outputs, conduct)) {
                // A run that was killed before its first change is resumed too.
                Optional<Journal.Item> open = operation
                        .latest()
                        .filter(item -> !item.progress().closed())
                        .or(() -> operation.runs.begunOnly(plan.clusterId()))
                        .filter(item -> item.run().kind() != Intent.Kind.RESCUE);
                if (open.isEmpty()) {
                    outputs.text()
                            .line("No run is unfinished. etcdtls status -f " + file
                                    + " shows where the cluster stands.");
                    return Exit.DONE;
                }
                Journal.Item item = open.get();
                if (!conduct.confirm("Resume the " + (item.progress().forward() ? "" : "rollback of the ")
                        + item.run().label() + " " + item.run().id() + "?")) {
                    return Exit.REFUSED;
                }
                Operation.Outcome outcome = operation.takeUp(item, false);
                if (outcome.exit() == Exit.DONE
                        && outcome.view()
                                .filter(view -> view.progress.forward())
                                .isPresent()) {
                    ResultView.show(outputs, plan, operation.session, outcome.view());
                }
                return outcome.exit();
            }
        }
    }

    @Command(
            name = "rollback",
            header = "Undo the newest run, finished or not.",
            description =
                    "Every file and URL goes back to what it was, one member at a time. A file that somebody has edited since is never overwritten.",
            footer = "  etcdtls rollback -f plan.yaml --yes")
    static final class Rollback extends RecoveryCommand {
        @Override
        Exit run(Outputs outputs) {
            Plan plan = PlanReader.read(file);
            Conduct conduct = consent.conduct(outputs, false);
            try (Operation operation = open(plan, "rollback", outputs, conduct)) {
                // A run that changed nothing is still the newest, and must not let the one before it be undone by
                // mistake.
                Optional<Journal.Item> latest = operation
                        .runs
                        .begunOnly(plan.clusterId())
                        .or(operation::latest)
                        .filter(item -> item.run().kind() != Intent.Kind.RESCUE);
                if (latest.isEmpty()) {
                    outputs.text().line("There is no run to roll back.");
                    return Exit.DONE;
                }
                Journal.Item item = latest.get();
                boolean breaksClients = item.progress().closed() && item.run().kind() == Intent.Kind.MIGRATE;
                if (!conduct.confirm(
                        "Roll back the " + item.run().label() + " " + item.run().id() + "?"
                                + (breaksClients ? " Clients that depend on it will be cut off." : ""))) {
                    return Exit.REFUSED;
                }
                Exit exit = operation.takeUp(item, true).exit();
                if (exit == Exit.DONE) {
                    operation
                            .latest()
                            .filter(earlier -> earlier.run().kind() != Intent.Kind.RESCUE)
                            .ifPresent(earlier -> outputs.text()
                                    .line("The earlier " + earlier.run().label() + " "
                                            + earlier.run().id()
                                            + " is still in effect. Another rollback would undo that."));
                }
                return exit;
            }
        }
    }
}
