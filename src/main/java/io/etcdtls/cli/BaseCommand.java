package io.etcdtls.cli;

import io.etcdtls.audit.Audit;
import io.etcdtls.cluster.Failure;
import io.etcdtls.operation.Consent;
import io.etcdtls.operation.Exit;
import io.etcdtls.operation.Lifecycle;
import io.etcdtls.operation.LocalWorkspace;
import io.etcdtls.operation.Operation;
import io.etcdtls.operation.Reporter;
import io.etcdtls.operation.Rules;
import io.etcdtls.operation.Waivers;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Dialogue;
import io.etcdtls.report.HtmlReport;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.TerminalReporter;
import io.etcdtls.survey.Survey;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** What every command shares: the output format, and a failure shown without a stack trace. */
abstract class BaseCommand implements Callable<Integer> {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    String format = "text";

    abstract Exit run(Outputs outputs);

    List<String> formats() {
        return List.of("text", "json");
    }

    /** Whether JSON output is a stream of events, which then ends with the exit code. */
    boolean emitsEvents() {
        return false;
    }

    @Override
    public Integer call() {
        Outputs outputs = Outputs.standard(format.equals("json"));
        Exit exit = attempt(outputs);
        if (emitsEvents()) {
            outputs.exit(exit);
        }
        return outputs.finish(exit).code;
    }

    /** For the commands that only look at a cluster, and may issue certificates. */
    static Reporter reporter(Outputs outputs) {
        return new TerminalReporter(
                outputs, new HtmlReport(null), Optional.empty(), Interruption.requests(outputs.err()));
    }

    static Exit perform(
            Operation operation,
            ConnectionOptions connection,
            Waivers waivers,
            Consent consent,
            Outputs outputs,
            HtmlReport page) {
        Optional<Dialogue> dialogue =
                consent instanceof Guided guided ? Optional.of(guided.prompts()) : Optional.empty();
        Reporter reporter = new TerminalReporter(outputs, page, dialogue, Interruption.requests(outputs.err()));
        Exit exit = new Lifecycle(connection::open, new LocalWorkspace(), Rules.STANDARD, waivers, consent, reporter)
                .run(operation);
        return page.write(outputs, operation.command(), exit);
    }

    static Exit show(Outputs outputs, Optional<Survey> survey, Audit audit) {
        AuditView.show(outputs, survey, audit);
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
            return run(outputs);
        } catch (Failure failure) {
            outputs.failure(failure);
            return Exit.of(failure);
        } catch (Dialogue.Abandoned e) {
            outputs.err().line(outputs.changes().describe());
            return Exit.INTERRUPTED;
        } catch (UncheckedIOException e) {
            outputs.failure(Failure.hostLost(e));
            return Exit.REFUSED;
        }
    }
}
