package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.command.Migrate;
import io.etcdtls.command.PlanMembers;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanEditor;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.PlanView;
import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        header = "Find the cluster from one host, and write a plan for it.",
        description =
                "It changes nothing on the hosts. Without --certs it issues certificates into pki/ beside the plan, or adopts a cluster that is on TLS already. In a plan that exists, it changes only the members and what you give as options.",
        footer = {
            "  etcdtls plan --host m1 --out plan.yaml",
            "  etcdtls plan --host m1 --certs pki --plaintext close --out plan.yaml"
        })
final class PlanCommand extends BaseCommand {
    @Option(names = "--out", paramLabel = "PLAN", required = true, description = "Where to write the plan.")
    Path out = Path.of("");

    @Mixin
    HostOptions hosts;

    @Mixin
    GoalOptions goal;

    @Mixin
    CheckOptions checks;

    @Mixin
    ConnectionOptions connection;

    @Override
    Exit run(Outputs outputs) {
        Optional<Plan> saved = PlanFile.saved(out);
        LocalFiles.requireWritable(out);
        Waivers waivers = checks.waivers();
        try (LiveCluster live = connect(saved)) {
            saved.ifPresent(plan -> PlanFile.requireSameCluster(plan, live));
            live.requireEveryHost();
            Plan asked = goal.plan(out, saved, live.survey(), connection.given(), checks.allowDowntime);
            Plan plan = saved.isEmpty() ? asked : asked.with(PlanMembers.refreshed(asked, live, new LocalWorkspace()));
            if (saved.isPresent()) {
                PlanEditor.requireEditable(plan);
            }
            return goal.passphrase.encrypting(
                    plan.certificates().folder(),
                    false,
                    outputs,
                    () -> write(plan, saved, preflight(live, waivers, outputs), outputs));
        }
    }

    private Exit write(Plan plan, Optional<Plan> saved, Preflight preflight, Outputs outputs) {
        boolean membersOnly = saved.isPresent() && !goal.given();
        Judgement judged = membersOnly ? preflight.present() : Migrate.judge(preflight, plan, false);
        Survey survey = judged.survey();
        Audit audit = judged.audit();
        if (survey.membership().isEmpty()) {
            AuditView.refuse(outputs, audit);
            return Exit.REFUSED;
        }
        preflight.issued().save();
        // A plan is written despite errors, since some are fixed in the plan itself. migrate checks again.
        PlanFile.save(plan, survey, outputs);
        if (saved.isPresent()) {
            outputs.err()
                    .paragraph("The members in " + out
                            + " are up to date, and it says what you gave as options. The rest of it is kept.");
        }
        PlanView.show(outputs, plan, survey, audit, FoundGoal.onTls(survey) && !goal.choosesAnOutcome());
        return Exit.DONE;
    }

    private LiveCluster connect(Optional<Plan> saved) {
        List<CertificateFolder> folders = Stream.concat(
                        goal.folder().stream(), Stream.of(PlanFile.certificates(out, saved)))
                .toList();
        return saved.map(plan -> PlanMembers.reach(
                        plan, hosts.locations(), from -> connection.connect(plan.connection(), folders, from, true)))
                .orElseGet(() -> connection.open(hosts.locations(), folders));
    }
}
