package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.command.Migrate;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.report.JourneyView;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "migrate",
        header = "Move a running cluster to TLS, one member at a time.",
        description =
                "With --host it guides you, and run again it picks up at the next stage: the clients, then closing plaintext. With a plan it can run unattended. A failed check rolls the run back.",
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

    @Option(
            names = "--out",
            paramLabel = "PLAN",
            description = "With --host: where to save the plan. Default: etcdtls-plan.yaml.")
    @Nullable
    Path out;

    @Mixin
    HostOptions hosts;

    @Mixin
    GoalOptions goal;

    @Mixin
    RunOptions options;

    @Override
    void checkUsage() {
        if (hosts.given() == (file != null)) {
            throw Failure.invalid(
                    "migrate",
                    "It takes either --host or --local, to be guided, or -f with a plan.",
                    "Give one of them.");
        }
        if (file != null && (goal.given() || out != null)) {
            throw Failure.invalid(
                    "migrate",
                    "With -f, the plan says which certificates to use and what happens to plaintext.",
                    "Edit the plan, or give those options to etcdtls plan.");
        }
    }

    @Override
    Exit run(Outputs outputs) {
        Waivers waivers = options.checks.waivers();

        Optional<Plan> given = Optional.ofNullable(file).map(PlanReader::read);
        Consent consent = options.consent(outputs);
        Journey.Next next = given.isPresent() ? new Journey.Next.Run(given.get(), consent) : discover(consent, outputs);
        if (next instanceof Journey.Next.Run run) {
            Plan plan = goal.passphrase.unlock(run.plan());
            return goal.passphrase.encrypting(
                    plan.certificates().folder(),
                    options.dryRun,
                    outputs,
                    () -> perform(new Migrate(plan), options.connection, waivers, run.consent(), outputs));
        }
        return ((Journey.Next.End) next).exit();
    }

    private Journey.Next discover(Consent consent, Outputs outputs) {
        Path target = out != null ? out : JourneyView.DEFAULT_PLAN;
        Optional<Plan> saved = PlanFile.saved(target);
        CertificateFolder folder = goal.folder().orElseGet(() -> PlanFile.certificates(target, saved));
        try (LiveCluster live = options.connection.open(hosts.locations(), List.of(folder))) {
            live.requireEveryHost();
            saved.ifPresent(plan -> PlanFile.requireSameCluster(plan, live));
            if (consent instanceof Guided guided) {
                return new Journey(live, goal, options.checks, options.connection.given(), guided)
                        .pickUp(target, saved);
            }
            Plan plan =
                    goal.plan(target, saved, live.survey(), options.connection.given(), options.checks.allowDowntime);
            if (!options.dryRun
                    && (saved.isEmpty() || goal.given())
                    && live.survey().membership().isPresent()) {
                PlanFile.save(plan, live.survey(), outputs);
            }
            return new Journey.Next.Run(plan, consent);
        }
    }
}
