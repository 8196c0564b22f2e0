package io.etcdtls.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Json;
import io.etcdtls.cluster.OutputKind;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The journal as an append-only file, one JSON object a line. */
public final class JournalFile implements Journal {
    private static final String LINE_START = "{\"version\":";
    // Whole lines are judged when they are read. Text with no end would be taken for a line that a crash cut short, and
    // be overwritten, so it has to begin like one of ours. A power cut can leave zeros in its place.
    private static final OutputKind JOURNAL = new OutputKind("the journal", text -> {
        String start = text.replace("\0", "").stripLeading();
        return text.contains("\n") || start.startsWith(LINE_START) || LINE_START.startsWith(start);
    });

    private final Path file;

    public JournalFile(Path file) {
        this.file = file;
    }

    /** A last line with no end was cut off by a crash, so its action never began. */
    @Override
    public List<RecordedRun> read() {
        Map<String, RecordedRun> runs = new LinkedHashMap<>();
        int number = 0;
        JOURNAL.requireRoomAt(file);
        try {
            String text = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
            List<String> lines =
                    text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();

            for (String line : lines) {
                number++;
                if (!line.isBlank()) {
                    apply(RunFormat.parse(line, file + ":" + number), runs);
                }
            }
            return List.copyOf(runs.values());
        } catch (IOException | IllegalArgumentException e) {
            throw Failure.invalid(
                    file + ":" + number,
                    "The journal is damaged: "
                            + Failure.reason(e).lines().findFirst().orElse("") + ".",
                    "Move it aside. The hosts keep a copy of each run, so migrate, resume and rollback work without it.");
        }
    }

    private static void apply(JsonNode line, Map<String, RecordedRun> runs) throws IOException {
        if (RunFormat.type(line).equals(RunFormat.BEGUN)) {
            RunStart start = RunFormat.start(line);
            runs.put(start.run().id(), new RecordedRun(start, Progress.START));
            return;
        }
        RunFormat.EventLine stored = Json.read(line, RunFormat.EventLine.class);
        RecordedRun run = runs.get(stored.run());
        if (run == null
                || stored.step() >= run.run().steps().size()
                || (stored.step() < 0 && stored.type().needsStep())) {
            throw new IllegalArgumentException("this line belongs to no run or step above it");
        }
        runs.put(stored.run(), run.after(stored.event()));
    }

    @Override
    public void begin(RunStart start, List<Event> history) {
        JOURNAL.requireRoomAt(file);
        append(Stream.concat(
                        Stream.of(RunFormat.line(start)),
                        history.stream().map(event -> RunFormat.line(start.run().id(), event)))
                .collect(Collectors.joining("\n")));
    }

    @Override
    public void append(Run run, Event event) {
        append(RunFormat.line(run.id(), event));
    }

    private void append(String line) {
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            long end = channel.size();
            ByteBuffer last = ByteBuffer.allocate(1);
            while (end > 0 && channel.read(last.clear(), end - 1) == 1 && last.get(0) != '\n') {
                end--;
            }
            channel.truncate(end).position(end);
            Channels.newOutputStream(channel).write((line + "\n").getBytes(UTF_8));
            channel.force(false);
        } catch (IOException e) {
            throw Failure.refused(
                    file.toString(),
                    "The journal cannot be written: " + Failure.reason(e) + ".",
                    "Make room there, or move the plan to a folder that you can write to.");
        }
    }
}
