package io.etcdtls.cli;

import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.host.Parallel;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.report.ExpiryView;
import io.etcdtls.report.Outputs;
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
        footer = {"  etcdtls certs expiry -f plan.yaml --warn 30d", "  etcdtls certs expiry --host m1 -o prometheus"})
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

    @Mixin
    ClusterOptions cluster;

    @Override
    List<String> formats() {
        return List.of("text", "json", "prometheus");
    }

    @Override
    Exit run(Outputs outputs) {
        List<Expiry.Gap> gaps = new CopyOnWriteArrayList<>();
        List<Expiry> all = new ArrayList<>();
        Optional<CertificateFolder> folder = Optional.ofNullable(certs)
                .map(CertificateFolder::at)
                .or(() -> cluster.plan().map(plan -> plan.certificates().folder()));
        try (LiveCluster live = cluster.connect(folder.stream().toList())) {
            Parallel.map(live.members(), member -> Expiry.of(member, gaps::add)).forEach(all::addAll);
            folder.ifPresent(local -> all.addAll(Expiry.of(local, live.members(), gaps::add)));

            for (DeployedClient client : live.deployedClients(cluster.plan())) {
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
        }

        Instant limit = Instant.now().plus(warn);
        switch (format) {
            case "json" -> ExpiryView.json(outputs, all, gaps);
            case "prometheus" -> ExpiryView.prometheus(outputs.out(), all, gaps);
            default -> ExpiryView.text(outputs.out(), all, limit);
        }
        ExpiryView.unread(outputs.err(), gaps);
        // A listener that is down hides nothing that its files do not show.
        boolean blind = gaps.stream().anyMatch(gap -> !gap.place().startsWith("https://"));
        return blind
                        || all.stream()
                                .anyMatch(expiry -> expiry.limiting().notAfter().isBefore(limit))
                ? Exit.REFUSED
                : Exit.DONE;
    }
}
