package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.report.Outputs;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What every command that changes a cluster takes: consent, its report, lowered checks and the way to the hosts. */
final class RunOptions {
    @Option(names = "--dry-run", description = "Print every step and diff, and change nothing.")
    boolean dryRun;

    @Option(
            names = {"-y", "--yes"},
            description = "Go ahead without asking.")
    boolean yes;

    @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML page for a change ticket.")
    @Nullable
    Path report;

    @Mixin
    CheckOptions checks;

    @Mixin
    ConnectionOptions connection;

    /** How the command gets its go-ahead. This is settled before any host is connected to. */
    Consent consent(Outputs outputs) {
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
