package io.etcdtls.report;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.etcdtls.cluster.Json;
import io.etcdtls.report.JsonDocument.FindingItem;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The lines that a command which changes a cluster prints with -o json. The names are released: see docs/automation.md. */
sealed interface JsonEvent {
    record AuditEvent(List<FindingItem> findings) implements JsonEvent {}

    record StepsEvent(List<StepItem> steps) implements JsonEvent {}

    record SnapshotEvent(String file) implements JsonEvent {}

    /** An entry of the journal, under that entry's name. */
    record JournalEvent(
            @JsonIgnore String name,
            String run,
            String direction,
            @JsonUnwrapped @Nullable Position position,
            String action,
            String detail)
            implements JsonEvent {}

    record WaitingEvent(String member, String detail) implements JsonEvent {}

    record OutcomeEvent(String ending, String reason, List<String> log) implements JsonEvent {}

    record ResultEvent(boolean changed, int restarts, int handOvers, String endpoints, boolean plaintextOpen)
            implements JsonEvent {}

    record ErrorEvent(String where, String message, String remedy) implements JsonEvent {}

    record ExitEvent(int code, String meaning) implements JsonEvent {}

    record StepItem(
            String member,
            String title,
            boolean restart,
            String peerUrls,
            @JsonInclude(NON_NULL) @Nullable String diff) {}

    /** Steps are counted from 1. */
    record Position(int step, int steps, String member) {}

    record Envelope(
            int version,
            String event,
            String time,
            @JsonUnwrapped JsonEvent fields) {}

    /** AuditEvent is "audit", and so on. */
    default String name() {
        return getClass().getSimpleName().replace("Event", "").toLowerCase(Locale.ROOT);
    }

    default String line(Instant time) {
        return Json.show(new Envelope(JsonDocument.VERSION, name(), time.toString(), this));
    }
}
