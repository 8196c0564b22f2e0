package io.etcdtls.cli;

import static java.util.Objects.requireNonNull;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Lifecycle;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.report.Dialogue;
import io.etcdtls.report.HtmlReport;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.PlanView;
import io.etcdtls.report.TerminalReporter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What every command shares: the output format, and a failure shown without a stack trace. */
abstract class BaseCommand implements Callable<Integer> {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    String format = "text";

    @Spec
    @Nullable
    CommandSpec model;

    /** The report is saved when the command ends, whether it succeeds or fails. */
    HtmlReport page = HtmlReport.none();

    abstract Exit run(Outputs outputs);

    /** Refuses options that do not go together. It reads no file, so a command line can be judged by itself. */
    void checkUsage() {
        // Most commands take any mix that picocli accepts.
    }

    List<String> formats() {
        return List.of("text", "json");
    }

    /** Whether JSON output is a stream of events, which then ends with the exit code. */
    boolean emitsEvents() {
        return runOptions().isPresent();
    }

    Optional<Path> reportFile() {
        return runOptions().map(options -> options.report);
    }

    /** A command that changes a cluster mixes these in, and so has --report and emits events. */
    private Optional<RunOptions> runOptions() {
        return requireNonNull(model).mixins().values().stream()
                .map(CommandSpec::userObject)
                .filter(RunOptions.class::isInstance)
                .map(RunOptions.class::cast)
                .findFirst();
    }

    @Override
    public Integer call() {
        Outputs outputs = Outputs.standard(format.equals("json"));
        Exit exit = attempt(outputs);
        page.write(outputs, exit);
        if (emitsEvents()) {
            outputs.exit(exit);
        }
        return outputs.finish(exit).code;
    }

    /** For the commands that only look at a cluster, and may issue certificates. */
    static Preflight preflight(LiveCluster live, Waivers waivers, Outputs outputs) {
        return new Preflight(live, waivers, reporter(outputs));
    }

    /** One that keeps no page and asks no question. */
    static TerminalReporter reporter(Outputs outputs) {
        return new TerminalReporter(outputs, HtmlReport.none(), Optional.empty(), Interruption.requests(outputs.err()));
    }

    Exit perform(Operation operation, ConnectionOptions connection, Waivers waivers, Consent consent, Outputs outputs) {
        page.about(operation.plan(), waivers, consent.dryRun());
        PlanView.name(outputs.err(), operation.plan());
        Optional<Dialogue> dialogue =
                consent instanceof Guided guided ? Optional.of(guided.prompts()) : Optional.empty();
        Reporter reporter = new TerminalReporter(outputs, page, dialogue, Interruption.requests(outputs.err()));
        return new Lifecycle(connection::open, new LocalWorkspace(), Rules.STANDARD, waivers, consent, reporter)
                .run(operation);
    }

    static Exit verdict(Audit audit) {
        return audit.failed() ? Exit.REFUSED : Exit.DONE;
    }

    private Exit attempt(Outputs outputs) {
        try {
            if (!formats().contains(format)) {
                throw Failure.invalid(
                        "--output",
                        "\"" + format + "\" is not a format of this command.",
                        "Use " + String.join(" or ", formats()) + ".");
            }
            page = reportFile()
                    .map(file -> ReportRequest.of(requireNonNull(model), file))
                    .orElse(page);
            checkUsage();
            return run(outputs);
        } catch (Failure failure) {
            return fail(failure, outputs);
        } catch (Dialogue.Abandoned e) {
            outputs.err().line(outputs.changes().describe());
            return Exit.INTERRUPTED;
        } catch (UncheckedIOException e) {
            return fail(Failure.hostLost(e), outputs);
        }
    }

    private Exit fail(Failure failure, Outputs outputs) {
        page.failed(failure);
        outputs.failure(failure);
        return Exit.of(failure);
    }
}
