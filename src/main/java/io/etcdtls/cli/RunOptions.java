package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.operation.Consent;
import io.etcdtls.report.Outputs;
import picocli.CommandLine.Option;

/** Consent to change a cluster. */
final class RunOptions {
    @Option(
            names = {"-y", "--yes"},
            description = "Go ahead without asking.")
    boolean yes;

    /** Checked before anything is connected to. */
    Consent consent(Outputs outputs, boolean dryRun) {
        if (yes && dryRun) {
            throw Failure.invalid("--yes", "--yes and --dry-run contradict each other.", "Give one of them.");
        }
        if (yes || dryRun) {
            return new Consent.Unattended(dryRun);
        }
        if (Prompts.inputIsTerminal()) {
            return new Guided(outputs, new Prompts(outputs.err()));
        }
        throw Failure.invalid(
                "--yes", "There is no terminal to ask for confirmation.", "Pass --yes to go ahead unattended.");
    }
}
