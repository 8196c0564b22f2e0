package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import java.io.UncheckedIOException;
import java.util.List;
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
            outputs.event("exit", line -> {
                line.writeNumberField("code", exit.code);
                line.writeStringField("meaning", exit.meaning);
            });
        }
        return exit.code;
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
            outputs.failure(failure, "Nothing was changed.");
            return Exit.of(failure);
        } catch (Prompts.Abandoned e) {
            outputs.err().line("Nothing was changed.");
            return Exit.INTERRUPTED;
        } catch (UncheckedIOException e) {
            outputs.failure(
                    Failure.refused(
                            "SSH",
                            "A host stopped answering: " + Failure.reason(e) + ".",
                            "Check the connection, and try again."),
                    "Nothing was changed.");
            return Exit.REFUSED;
        }
    }
}
