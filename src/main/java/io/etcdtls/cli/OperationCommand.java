package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.command.Enroll;
import io.etcdtls.command.Handover;
import io.etcdtls.command.Restart;
import io.etcdtls.command.Resume;
import io.etcdtls.command.Revert;
import io.etcdtls.command.Rollback;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.Outputs;
import io.etcdtls.survey.MemberLocation;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The commands that need little more than a plan, and run one operation on its cluster. */
abstract class OperationCommand extends BaseCommand {
    @Mixin
    PlanOption planFile;

    @Mixin
    RunOptions options;

    // Any run may end by issuing an application's pair.
    @Mixin
    PassphraseOption passphrase;

    abstract Operation operation(Plan plan);

    @Override
    Exit run(Outputs outputs) {
        Plan plan = passphrase.unlock(planFile.read());
        Operation operation = operation(plan);
        return passphrase.encrypting(
                plan.certificates().folder(),
                options.dryRun,
                outputs,
                () -> perform(
                        operation, options.connection, options.checks.waivers(), options.consent(outputs), outputs));
    }

    @Command(
            name = "resume",
            header = "Finish a run that was stopped or killed.",
            description =
                    "It looks at the cluster to settle whatever the journal left open. A rollback that was cut short is finished as a rollback.",
            footer = {"  etcdtls resume -f plan.yaml --dry-run", "  etcdtls resume -f plan.yaml --yes"})
    static final class ResumeCommand extends OperationCommand {
        @Override
        Operation operation(Plan plan) {
            return new Resume(plan);
        }
    }

    @Command(
            name = "rollback",
            header = "Undo one run: the newest, finished or not.",
            description =
                    "Every file and URL goes back to what it was, one member at a time. A file that somebody has edited since is never overwritten. A dry run names the run that would be undone. To take TLS off whatever the runs were, use revert.",
            footer = {"  etcdtls rollback -f plan.yaml --dry-run", "  etcdtls rollback -f plan.yaml --yes"})
    static final class RollbackCommand extends OperationCommand {
        @Override
        Operation operation(Plan plan) {
            return new Rollback(plan);
        }
    }

    @Command(
            name = "revert",
            header = "Take TLS off: back to plain HTTP, from any state.",
            description =
                    "It goes one member at a time, and needs no journal. Clients that use TLS are cut off, and it names those that it sees. To undo only the newest run, a revert included, use rollback.",
            footer = {"  etcdtls revert -f plan.yaml --dry-run", "  etcdtls revert -f plan.yaml --yes"})
    static final class RevertCommand extends OperationCommand {
        @Override
        Operation operation(Plan plan) {
            return new Revert(plan);
        }
    }

    @Command(
            name = "restart",
            header = "Apply your own edits, or an upgraded etcd, one member at a time.",
            description =
                    "It audits each member as its files would start it, then restarts each once through the gate, the leader last. It only goes forward. Run it again to finish one that was cut short.",
            footer = {"  etcdtls restart -f plan.yaml --dry-run", "  etcdtls restart -f plan.yaml --yes"})
    static final class RestartCommand extends OperationCommand {
        @Override
        Operation operation(Plan plan) {
            return new Restart(plan);
        }
    }

    @Command(
            name = "handover",
            header = "Remove our drop-ins, once your own files give the same settings.",
            description =
                    "Nothing restarts. It exits 3 while any member's files would give other settings; export writes files that do not.",
            footer = "  etcdtls handover -f plan.yaml --yes")
    static final class HandoverCommand extends OperationCommand {
        @Override
        Operation operation(Plan plan) {
            return new Handover(plan);
        }
    }

    @Command(
            name = "enroll",
            header = "Prepare a new or replaced member's host, and add it to the plan.",
            description =
                    "The host has etcd set up and stopped, and its files may still say http. It gets certificates and settings, and you get the \"member add\" command.",
            footer = "  etcdtls enroll -f plan.yaml --host m4 --yes")
    static final class EnrollCommand extends OperationCommand {
        @Mixin
        HostOptions hosts;

        @Override
        Operation operation(Plan plan) {
            List<MemberLocation> named = hosts.locations();
            if (named.size() > 1) {
                throw Failure.invalid(
                        "--host",
                        "Members join one at a time.",
                        "Name one host, and the next once that one has joined.");
            }
            return new Enroll(plan, named.get(0));
        }
    }
}
