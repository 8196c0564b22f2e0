package io.etcdtls.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.cluster.Failure;
import io.etcdtls.migration.Event;
import io.etcdtls.migration.Progress;
import io.etcdtls.migration.Run;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The append-only record of runs, one JSON object a line, synced before the action that each line announces. */
public final class Journal {
    /** A run and how far it got. */
    public record Item(Run run, Progress progress) {}

    private final Path file;

    public Journal(Path file) {
        this.file = file;
    }

    public Path file() {
        return file;
    }

    /** A last line with no end was cut off by a crash, so its action never began. */
    public List<Item> read() {
        Map<String, Item> runs = new LinkedHashMap<>();
        int number = 0;
        try {
            String text = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
            List<String> lines =
                    text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
            ObjectMapper mapper = lines.isEmpty() ? null : new ObjectMapper();
            for (String line : lines) {
                number++;
                if (!line.isBlank()) {
                    apply(requireVersion(requireNonNull(mapper).readTree(line), file + ":" + number), runs);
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

    static JsonNode requireVersion(JsonNode line, String where) {
        if (line.required("version").asInt() != RunFormat.VERSION) {
            throw Failure.invalid(
                    where,
                    "This record has version " + line.get("version") + ", and this release reads version "
                            + RunFormat.VERSION + ".",
                    "Use the newer etcdtls that wrote it.");
        }
        return line;
    }

    private static void apply(JsonNode line, Map<String, Item> runs) {
        String id = RunFormat.text(line, "run");
        if (RunFormat.text(line, "type").equals("BEGUN")) {
            runs.put(id, new Item(RunFormat.read(line), Progress.START));
            return;
        }
        Item item = runs.get(id);
        Event event = new Event(
                Event.Type.valueOf(RunFormat.text(line, "type")),
                line.required("step").asInt(-1),
                RunFormat.text(line, "action"),
                RunFormat.text(line, "detail"));
        if (item == null
                || event.step() >= item.run().steps().size()
                || (event.step() < 0 && event.type().needsStep())) {
            throw new IllegalArgumentException("this line belongs to no run or step above it");
        }
        runs.put(id, new Item(item.run(), item.progress().after(event)));
    }

    static String definition(Run run) {
        return JsonLine.of(RunFormat.VERSION, json -> {
            json.writeStringField("run", run.id());
            json.writeStringField("type", "BEGUN");
            RunFormat.write(json, run);
        });
    }

    public void begin(Run run) {
        append(definition(run));
    }

    public void append(Run run, Event event) {
        append(JsonLine.of(RunFormat.VERSION, json -> {
            json.writeStringField("run", run.id());
            json.writeStringField("type", event.type().name());
            json.writeStringField("at", Instant.now().toString());
            json.writeNumberField("step", event.step());
            json.writeStringField("action", event.action());
            json.writeStringField("detail", event.detail());
        }));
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
