package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.rollout.JsonLine;
import java.time.Instant;

/** Results go to stdout, and progress and errors to stderr. With JSON, stdout carries nothing else. */
record Outputs(Screen out, Screen err, boolean json) {
    static final int JSON_VERSION = 1;

    static Outputs standard(boolean json) {
        return new Outputs(Screen.of(System.out), Screen.of(System.err), json);
    }

    /** Where text for people goes. */
    Screen text() {
        return json ? err : out;
    }

    void document(JsonLine.Fields fields) {
        System.out.println(JsonLine.of(JSON_VERSION, fields));
    }

    void event(String name, JsonLine.Fields fields) {
        if (json) {
            document(line -> {
                line.writeStringField("event", name);
                line.writeStringField("time", Instant.now().toString());
                fields.write(line);
            });
        }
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
