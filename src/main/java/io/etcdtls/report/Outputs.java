package io.etcdtls.report;

import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Parallel;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.JsonDocument.AuditDocument;
import io.etcdtls.report.JsonEvent.ErrorEvent;
import io.etcdtls.report.JsonEvent.ExitEvent;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;

/** Results go to stdout, and progress and errors to stderr. With JSON, stdout carries nothing else. */
public final class Outputs {
    private final PrintStream stdout;
    private final Screen out;
    private final Screen err;
    private final boolean json;
    private final Changes changes = new Changes();
    private boolean reportLost;
    private Runnable lastQuestion = () -> {};

    Outputs(PrintStream stdout, PrintStream stderr, boolean json) {
        this.stdout = stdout;
        this.out = Screen.of(stdout);
        this.err = Screen.of(stderr);
        this.json = json;
    }

    public static Outputs standard(boolean json) {
        return new Outputs(System.out, System.err, json);
    }

    public Screen out() {
        return out;
    }

    public Screen err() {
        return err;
    }

    public boolean json() {
        return json;
    }

    public Changes changes() {
        return changes;
    }

    /** Where text for people goes. */
    public Screen text() {
        return json ? err : out;
    }

    /** Builds the mapper on another core, because that takes as long as a short command. */
    public static void warmUpJson() {
        Parallel.background(() -> new AuditDocument(List.of(), null, List.of(), List.of()).line());
    }

    void document(JsonDocument document) {
        stdout.println(document.line());
    }

    void event(JsonEvent event) {
        if (json) {
            stdout.println(event.line(Instant.now()));
        }
    }

    /** A write that fails never throws, so that no run stops half-way for it. */
    public boolean stdoutFailed() {
        return stdout.checkError();
    }

    void reportLost(Failure failure) {
        reportLost = true;
        failure(failure, "The report is lost; the rest stands.");
    }

    /** The last line of a stream of events. */
    public void exit(Exit exit) {
        Exit last = allowingForLoss(exit);
        event(new ExitEvent(last.code, last.meaning));
    }

    /** For a question that may wait for ever, and so must not hold the hosts' lock or delay the report. */
    void askLast(Runnable question) {
        lastQuestion = question;
    }

    /** The code to exit with, once all has been written. */
    public Exit finish(Exit exit) {
        lastQuestion.run();
        if (stdoutFailed()) {
            err.error(
                    "standard output",
                    "It is full or closed, so output was lost. That did not stop the command, which ended with: "
                            + exit.meaning + ".",
                    "Make room there, or send the output elsewhere.");
            err.line(changes.describe());
        }
        return allowingForLoss(exit);
    }

    /** Exit 0 vouches for the output, and 2 promises that nothing changed. Any other code says more than the loss does. */
    private Exit allowingForLoss(Exit exit) {
        if (exit != Exit.DONE || !(reportLost || stdoutFailed())) {
            return exit;
        }
        return changes.any() ? Exit.NEEDS_OPERATOR : Exit.INVALID;
    }

    public void failure(Failure failure) {
        failure(failure, changes.describe());
    }

    private void failure(Failure failure, String state) {
        err.error(failure.where(), failure.problem(), failure.remedy());
        err.line(state);
        event(new ErrorEvent(failure.where(), failure.problem(), failure.remedy()));
    }
}
