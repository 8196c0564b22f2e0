package io.etcdtls.report;

import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Parallel;
import io.etcdtls.operation.Exit;
import io.etcdtls.report.JsonDocument.AuditDocument;
import io.etcdtls.report.JsonEvent.ErrorEvent;
import io.etcdtls.report.JsonEvent.ExitEvent;
import java.time.Instant;
import java.util.List;

/** Results go to stdout, and progress and errors to stderr. With JSON, stdout carries nothing else. */
public record Outputs(Screen out, Screen err, boolean json, Changes changes) {
    public static Outputs standard(boolean json) {
        return new Outputs(Screen.of(System.out), Screen.of(System.err), json, new Changes());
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
        System.out.println(document.line());
    }

    void event(JsonEvent event) {
        if (json) {
            System.out.println(event.line(Instant.now()));
        }
    }

    /** The last line of a stream of events. */
    public void exit(Exit exit) {
        event(new ExitEvent(exit.code, exit.meaning));
    }

    public void failure(Failure failure) {
        failure(failure, changes.describe());
    }

    void failure(Failure failure, String state) {
        err.line(Screen.tone(Screen.Tone.BAD, "error") + "  " + failure.where());
        err.paragraph("  ", failure.problem());
        err.paragraph("  ", failure.remedy());
        err.line(state);
        event(new ErrorEvent(failure.where(), failure.problem(), failure.remedy()));
    }
}
