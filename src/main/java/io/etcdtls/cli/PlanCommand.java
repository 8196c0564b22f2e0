package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.operation.Adoption;
import io.etcdtls.operation.Exit;
import io.etcdtls.operation.LiveCluster;
import io.etcdtls.operation.PlanMembers;
import io.etcdtls.operation.Preflight;
import io.etcdtls.operation.Waivers;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.plan.PlanWriter;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.PlanView;
import io.etcdtls.survey.Survey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        header = "Find the cluster from one host, and write a plan for it.",
        description =
                "It changes nothing on the hosts. Without --certs it issues certificates into pki/ beside the plan, or adopts a cluster that is on TLS already.",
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
        requireReplaceable(out);
        LocalFiles.requireWritable(out);
        Waivers waivers = checks.waivers();
        Optional<Plan> saved = goal.given() || checks.allowDowntime ? Optional.empty() : readable(out);
        if (saved.isPresent() && refresh(saved.get(), outputs)) {
            return Exit.DONE;
        }
        try (LiveCluster live = connection.open(
                hosts.locations(),
                List.of(goal.folder()
                        .orElse(CertificateFolder.at(Plan.folderOf(out).resolve("pki")))))) {
            live.requireEveryHost();
            Plan asked = goal.plan(out, live.survey(), connection.given(), checks.allowDowntime);
            Optional<Goal> adopted = Adoption.of(live.survey()).filter(found -> !goal.choosesAnOutcome());
            Plan plan = adopted.map(found -> asked.with(found, asked.allowDowntime()))
                    .orElse(asked);
            Preflight preflight = new Preflight(live, waivers, reporter(outputs));
            Survey survey = preflight.migration(plan, false);
            Audit audit = preflight.audit(survey);
            if (survey.membership().isEmpty()) {
                AuditView.refuse(outputs, audit);
                return Exit.REFUSED;
            }
            // A plan is written despite errors, since some are fixed in the plan itself. migrate checks again.
            save(plan, survey, outputs);
            PlanView.show(outputs, out, survey, audit, adopted.isPresent());
            return Exit.DONE;
        }
    }

    /** A plan that cannot be read is written anew, as the reader's own message advises. */
    private static Optional<Plan> readable(Path file) {
        try {
            return Optional.of(PlanReader.read(file));
        } catch (Failure unreadable) {
            return Optional.empty();
        }
    }

    /** Brings the members of a saved plan up to date. False if that plan is for another cluster. */
    private boolean refresh(Plan saved, Outputs outputs) {
        try (LiveCluster live = PlanMembers.reach(
                saved,
                hosts.locations(),
                from -> connection.connect(
                        saved.connection(), List.of(saved.certificates().folder()), from, true))) {
            if (!live.clusterIds().equals(Set.of(saved.clusterId()))) {
                return false;
            }
            live.requireEveryHost();
            PlanMembers.write(saved, PlanMembers.refreshed(live.survey()));
            outputs.changes().wrote(out);
            outputs.err()
                    .paragraph(
                            "",
                            "The members in " + out
                                    + " are up to date, and the rest of it is kept. For a new plan, remove it first or give --plaintext.");
            Survey survey = live.consider(Optional.empty());
            PlanView.show(
                    outputs,
                    out,
                    survey,
                    Audit.of(survey, checks.waivers().lowered()),
                    Adoption.of(survey).isPresent());
            return true;
        }
    }

    static void requireReplaceable(Path file) {
        try {
            if (Files.exists(file)
                    && (Files.isDirectory(file) || Files.size(file) > 0)
                    && !LocalFiles.text(LocalFiles.read(file)).contains("cluster-id")) {
                throw new IOException("it is not a plan");
            }
        } catch (IOException e) {
            throw Failure.invalid(
                    file.toString(),
                    "This file exists and will not be replaced: " + Failure.reason(e) + ".",
                    "Choose another name.");
        }
    }

    static void save(Plan plan, Survey survey, Outputs outputs) {
        Map<String, String> seen = new HashMap<>();
        survey.nodes()
                .forEach(node -> seen.put(
                        node.name(),
                        AuditView.role(survey, node) + ", etcd "
                                + node.version().map(Version::toString).orElse("unknown") + ", peers on "
                                + Url.join(node.settings().listeners(Side.PEER)) + " from "
                                + node.where(Side.PEER.listen())));
        LocalFiles.write(plan.file(), PlanWriter.write(plan, seen), false);
        outputs.changes().wrote(plan.file());
    }
}
