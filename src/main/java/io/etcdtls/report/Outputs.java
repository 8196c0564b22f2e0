package io.etcdtls.report;

import io.etcdtls.cluster.Failure;
import java.time.Instant;

/** Results go to stdout, and progress and errors to stderr. With JSON, stdout carries nothing else. */
public record Outputs(Screen out, Screen err, boolean json, Changes changes) {
    static final int JSON_VERSION = 1;

    public static Outputs standard(boolean json) {
        return new Outputs(Screen.of(System.out), Screen.of(System.err), json, new Changes());
    }

    /** Where text for people goes. */
    public Screen text() {
        return json ? err : out;
    }

    public void document(JsonLine.Fields fields) {
        System.out.println(JsonLine.of(JSON_VERSION, fields));
    }

    public void event(String name, JsonLine.Fields fields) {
        if (json) {
            document(line -> {
                line.writeStringField("event", name);
                line.writeStringField("time", Instant.now().toString());
                fields.write(line);
            });
        }
    }

    public void failure(Failure failure) {
        failure(failure, changes.describe());
    }

    void failure(Failure failure, String state) {
        err.line(Screen.tone(Screen.Tone.BAD, "error") + "  " + failure.where());
        err.paragraph("  ", failure.problem());
        err.paragraph("  ", failure.remedy());
        err.line(state);
        event("error", line -> {
            line.writeStringField("where", failure.where());
            line.writeStringField("message", failure.problem());
            line.writeStringField("remedy", failure.remedy());
        });
    }
}
