package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.command.Migrate;
import io.etcdtls.demo.DemoCluster;
import io.etcdtls.demo.EtcdBinary;
import io.etcdtls.demo.WriteLoad;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Lifecycle;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.report.ClusterView;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.Screen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        header = "Migrate a throw-away cluster on this machine, under write load.",
        description =
                "It starts three real etcd processes on loopback behind a real SSH server, migrates them as it would any cluster, and cleans up. It needs Linux, and no root.",
        footer = "  etcdtls demo")
final class DemoCommand extends BaseCommand {
    @Override
    List<String> formats() {
        return List.of("text");
    }

    @Override
    Exit run(Outputs outputs) {
        if (!Files.isDirectory(Path.of("/proc/self"))) {
            throw Failure.refused(
                    "demo", "The demo's hosts are this machine, and hosts must run Linux.", "Run it on Linux.");
        }
        Path etcd = EtcdBinary.find(outputs.err()::line, outputs.changes()::wrote);
        // What happens to the throw-away cluster is no change that lasts, so it is left out of what the command says
        // that it changed.
        Outputs throwAway = Outputs.standard(false);
        Interruption.guard(outputs.err());
        try (DemoCluster cluster = new DemoCluster()) {
            outputs.err().line("Starting three etcd members and an SSH server on loopback.");
            cluster.start(etcd);
            try (WriteLoad load = new WriteLoad(cluster.clientPorts())) {
                ConnectionOptions connection = new ConnectionOptions();
                connection.resolver = cluster.resolver();
                Plan plan = plan(cluster, connection, throwAway);
                Exit exit = new Lifecycle(
                                connection::open,
                                new LocalWorkspace(),
                                Rules.STANDARD,
                                Waivers.NONE,
                                new Consent.Unattended(false),
                                reporter(throwAway).withoutAdvice())
                        .run(new Migrate(plan));
                WriteLoad.Tally tally = load.finish();
                outputs.out()
                        .line(Screen.tone(
                                Screen.Tone.STRONG,
                                "\nWrites acknowledged: " + tally.acknowledged() + ". Writes lost: " + tally.lost()
                                        + "."));
                outputs.out()
                        .line(
                                "The demo cluster and its files are now removed. For your own:\n  etcdtls migrate --host HOST");
                return tally.lost() > 0 ? Exit.BUG : exit;
            }
        } catch (IOException e) {
            throw Failure.refused(
                    "demo",
                    "The demo cluster failed: " + Failure.reason(e) + ".",
                    "Check that " + etcd + " runs, and that the temporary folder has room.");
        }
    }

    /** Written and read back, so that the demo runs from a plan file as a user does. */
    private static Plan plan(DemoCluster cluster, ConnectionOptions connection, Outputs outputs) {
        Path file = cluster.folder().resolve("plan.yaml");
        try (LiveCluster live = connection.connect(Plan.Connection.DEFAULT, List.of(), cluster.locations(), false)) {
            live.requireEveryHost();
            ClusterView.show(outputs.out(), live.survey());
            Plan usual = new GoalOptions().plan(file, Optional.empty(), live.survey(), Plan.Connection.DEFAULT, false);
            PlanFile.save(
                    new Plan(
                            file,
                            usual.clusterId(),
                            usual.members(),
                            usual.certificates(),
                            new Goal(usual.goal().sides(), Goal.Plaintext.KEEP, true, false, cluster.sparePort()),
                            usual.canary(),
                            usual.settle(),
                            false,
                            usual.snapshotFolder(),
                            cluster.folder().resolve("tls").toString(),
                            cluster.folder().resolve("state").toString(),
                            usual.connection()),
                    live.survey(),
                    outputs);
        }
        return PlanReader.read(file);
    }
}
