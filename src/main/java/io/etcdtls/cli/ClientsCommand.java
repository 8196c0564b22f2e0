package io.etcdtls.cli;

import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.report.ClientsView;
import io.etcdtls.report.Outputs;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.ClientWatch;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "clients",
        header = "Show who is connected, and who is still on plaintext.",
        description =
                "It watches every member's client port, restarts nothing and keeps no payload. Short connections, and the scheme on a port that serves both, need tcpdump on the hosts. For a kube-apiserver, Patroni or APISIX on a member's host, it prints the recipe that moves it to TLS.",
        footer = {"  etcdtls clients -f plan.yaml", "  etcdtls clients --host m1 --watch 2m -o json"})
final class ClientsCommand extends BaseCommand {
    @Option(names = "--watch", paramLabel = "TIME", description = "How long to watch, up to 1h. Default: 10s.")
    Duration watch = Duration.ofSeconds(10);

    @Mixin
    ClusterOptions cluster;

    @Override
    Exit run(Outputs outputs) {
        if (watch.compareTo(ClientWatch.LONGEST) > 0) {
            throw Failure.invalid(
                    "--watch",
                    "A watch lasts at most 1h.",
                    "Give a shorter time, and run it again when the rare client is due.");
        }
        try (LiveCluster live = cluster.connect(List.of())) {
            if (live.members().isEmpty()) {
                live.requireEveryHost();
            }
            outputs.err().line("Watching the client ports for " + Durations.format(watch) + ".");
            ClientList seen = live.clients(watch);

            ClientsView.show(outputs, seen, live.changesFor(seen, cluster.plan()));
            // A list that lacks a member must not pass for the whole.
            live.requireEveryHost();
            return Exit.DONE;
        }
    }
}
