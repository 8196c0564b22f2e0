package io.etcdtls.cli;

import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The -f of a command that cannot do without a plan. */
final class PlanOption {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "PLAN",
            required = true,
            description = "The cluster's plan.")
    Path file = Path.of("");

    Plan read() {
        return PlanReader.read(file);
    }
}
