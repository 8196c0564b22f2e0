package io.etcdtls.cli;

import io.etcdtls.command.Export;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.WrittenView;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        header = "Write your own files as they would be with our settings in them.",
        description =
                "They go to DIR/MEMBER/PATH, for your configuration management. No key is among them, and nothing changes on the hosts.",
        footer = "  etcdtls export -f plan.yaml --out exported")
final class ExportCommand extends BaseCommand {
    @Mixin
    PlanOption planFile;

    @Option(names = "--out", paramLabel = "DIR", required = true, description = "Where to write the files.")
    Path out = Path.of("");

    @Mixin
    ConnectionOptions connection;

    @Override
    Exit run(Outputs outputs) {
        Plan plan = planFile.read();
        List<Path> written = new ArrayList<>();
        try (LiveCluster cluster = connection.open(plan, List.of())) {
            Export.write(plan, cluster, out, written::add);
        } finally {
            written.forEach(outputs.changes()::wrote);
        }
        WrittenView.exported(outputs, plan, written);
        return Exit.DONE;
    }
}
