package io.etcdtls.journal;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Json;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Event;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A run's record on a host: its start line, and below it notes in the journal's format. Format 1 had the start line
 * alone, with a ".finished" file and a "started-with" link beside it. Those are still read.
 */
public final class HostRecordFormat {
    /** In place of a token of files, it says that the process has to be replaced whatever it started with. */
    public static final String LOST = "lost-race";

    private HostRecordFormat() {}

    /**
     * Reads a host's record of one run.
     *
     * @param finishedFile whether format 1's file lies beside the record
     */
    public static HostRecord read(String text, boolean finishedFile, String where) throws IOException {
        RunStart start = RunFormat.start(
                        RunFormat.parse(text.lines().findFirst().orElse(""), where))
                .forHosts();
        List<Event> events = notes(text.lines().skip(1), where)
                .filter(line -> line.has("run"))
                .flatMap(line -> bind(line, RunFormat.EventLine.class))
                .map(RunFormat.EventLine::event)
                .toList();
        return new HostRecord(
                start,
                finishedFile || events.contains(Event.of(Event.Type.ENDED, Ending.FINISHED.name())),
                events.stream().anyMatch(event -> event.type() == Event.Type.ROLLING_BACK));
    }

    /**
     * The token of the files that a process started with, if they have been replaced under it.
     *
     * @param link where format 1's link points, as "PROCESS:TOKEN"
     */
    public static Optional<String> startedWith(String process, String notes, String link) {
        Optional<String> linked = Optional.of(link)
                .filter(target -> target.startsWith(process + ":"))
                .map(target -> target.substring(process.length() + 1));
        // The oldest note on a process is the true one, unless a later note says that the process has to be replaced.
        List<String> tokens = Stream.concat(
                        linked.stream(),
                        notes(notes.lines(), "")
                                .filter(line -> line.path("type").asText().equals(RunFormat.STARTED_WITH))
                                .flatMap(line -> bind(line, RunFormat.ProcessLine.class))
                                .filter(note -> note.process().equals(process))
                                .map(RunFormat.ProcessLine::files))
                .toList();
        return tokens.contains(LOST) ? Optional.of(LOST) : tokens.stream().findFirst();
    }

    /** The newest baseline of settings in the record. Format 1 stored none. */
    public static Optional<Map<String, String>> baseline(String notes) {
        return notes(notes.lines(), "")
                .filter(line -> line.path("type").asText().equals(RunFormat.BASELINE))
                .flatMap(line -> bind(line, RunFormat.BaselineLine.class))
                .map(RunFormat.BaselineLine::settings)
                .reduce((earlier, later) -> later);
    }

    /** A full disk can tear a note. It is skipped, since the script that wrote it went no further. */
    private static Stream<JsonNode> notes(Stream<String> lines, String where) {
        return lines.flatMap(text -> {
            try {
                return Stream.of(RunFormat.parse(text, where));
            } catch (IOException | IllegalArgumentException e) {
                return Stream.empty();
            }
        });
    }

    private static <T> Stream<T> bind(JsonNode line, Class<T> type) {
        try {
            return Stream.of(Json.read(line, type));
        } catch (IOException e) {
            return Stream.empty();
        }
    }
}
