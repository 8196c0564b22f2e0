package io.etcdtls.cli;

import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Parallel;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.report.ExpiryView;
import io.etcdtls.report.FleetRow;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.PlanView;
import io.etcdtls.survey.Expiry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "expiry",
        header = "List when every certificate expires, on disk and as served.",
        description =
                "Each date is the earliest on the chain. It reads the files of the plan's applications on their hosts, and those of a kube-apiserver, Patroni or APISIX on a member's host. It works with the cluster down. It exits 3 if one has expired, is within --warn, or a host cannot be read. -o prometheus suits node_exporter's textfile collector.",
        footer = {
            "  etcdtls certs expiry -f plan.yaml --warn 30d",
            "  etcdtls certs expiry -f east/plan.yaml west/plan.yaml",
            "  etcdtls certs expiry --host m1 -o prometheus"
        })
final class ExpiryCommand extends BaseCommand {
    @Option(
            names = "--warn",
            paramLabel = "TIME",
            description = "Exit 3 if anything expires within this time, such as 30d.")
    Duration warn = Duration.ZERO;

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            description = "Also list this folder's client and application certificates. Default: the plan's.")
    @Nullable
    Path certs;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            arity = "1..*",
            description = "The cluster's plan. Several plans give one row a cluster.")
    @Nullable
    List<Path> files;

    @Mixin
    HostOptions hosts;

    @Mixin
    ConnectionOptions connection;

    @Override
    List<String> formats() {
        return List.of("text", "json", "prometheus");
    }

    @Override
    Exit run(Outputs outputs) {
        hosts.requireEither(files != null);
        boolean metrics = format.equals("prometheus");
        if (files == null || files.size() == 1) {
            Optional<Plan> plan = Optional.ofNullable(files).map(one -> PlanReader.read(one.get(0)));
            ExpiryView.Look look = look(plan);
            if (format.equals("text")) {
                plan.ifPresent(found -> PlanView.name(outputs.out(), found));
            }
            ExpiryView.show(outputs, metrics, look);
            return verdict(look);
        }
        if (certs != null) {
            throw Failure.invalid(
                    "--certs", "A certificate folder belongs to one cluster.", "Leave it out, or give one plan.");
        }
        connection.forSeveralClusters();
        List<FleetRow<ExpiryView.Look>> rows =
                Fleet.look(files, plan -> look(Optional.of(plan)), ExpiryCommand::verdict);
        ExpiryView.fleet(outputs, metrics, rows);
        return FleetRow.worst(rows);
    }

    private static Exit verdict(ExpiryView.Look look) {
        return look.blind() || look.due() ? Exit.REFUSED : Exit.DONE;
    }

    private ExpiryView.Look look(Optional<Plan> plan) {
        List<Expiry.Gap> gaps = new CopyOnWriteArrayList<>();
        List<Expiry> all = new ArrayList<>();
        Optional<CertificateFolder> folder = Optional.ofNullable(certs)
                .map(CertificateFolder::at)
                .or(() -> plan.map(found -> found.certificates().folder()));
        try (LiveCluster live = hosts.open(plan, connection, folder.stream().toList())) {
            Parallel.map(live.members(), member -> Expiry.of(member, gaps::add)).forEach(all::addAll);
            folder.ifPresent(local -> all.addAll(Expiry.of(local, live.members(), gaps::add)));

            for (DeployedClient client : live.deployedClients(plan)) {
                all.addAll(client.expiries(live.clientAuthorities()));
                gaps.addAll(client.gaps());
            }
            live.unplanned()
                    .forEach(member -> gaps.add(new Expiry.Gap(
                            member.label(),
                            "its host",
                            "this member is not in the plan, so write the plan again with etcdtls plan")));
            live.problems()
                    .forEach(problem -> gaps.add(new Expiry.Gap(
                            "", problem.where(), problem.problem().replaceFirst("\\.$", ""))));
            String name = plan.map(Plan::name)
                    .orElseGet(() ->
                            live.clusterIds().stream().sorted().findFirst().orElse(""));
            return new ExpiryView.Look(name, all, gaps, Instant.now().plus(warn));
        }
    }
}
