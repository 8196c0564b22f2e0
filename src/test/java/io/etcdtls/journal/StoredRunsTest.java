package io.etcdtls.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Json;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planner.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each sample was written by a real run of the release that introduced its format. */
class StoredRunsTest {
    private static final Path FORMATS = Path.of("src/test/resources/formats");

    private static List<RecordedRun> journal(String sample) {
        return new JournalFile(FORMATS.resolve(sample).resolve("plan.yaml.journal")).read();
    }

    private static List<HostRecord> records(String sample, String host) throws IOException {
        List<HostRecord> records = new ArrayList<>();
        try (Stream<Path> files = Files.list(
                FORMATS.resolve(sample).resolve("hosts").resolve(host).resolve("runs"))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".json"))
                    .sorted()
                    .toList()) {
                boolean sideFile = Files.exists(Path.of(file.toString().replaceFirst("json$", "finished")));
                records.add(HostRecordFormat.read(Files.readString(file), sideFile, file.toString()));
            }
        }
        return records;
    }

    @ParameterizedTest
    @CsvSource({
        "1/finished, migrate rotate, true",
        "1/unfinished-migration, migrate, false",
        "1/unfinished-rotation, migrate rotate, false",
        "2/unfinished-rotation, migrate rotate, false",
        "3/unfinished-rotation, migrate rotate, false"
    })
    void theJournalAndEveryHostTellOfTheSameRuns(String sample, String commands, boolean finished) throws IOException {
        List<RecordedRun> runs = journal(sample);
        assertThat(runs).extracting(run -> run.start().command()).containsExactly(commands.split(" "));
        assertThat(runs.get(runs.size() - 1).progress().closed()).isEqualTo(finished);
        for (String host : List.of("m1", "m2", "m3")) {
            assertThat(records(sample, host))
                    .isEqualTo(runs.stream()
                            .map(run -> new HostRecord(
                                    run.start().forHosts(), run.progress().closed(), false))
                            .toList());
        }
    }

    @Test
    void aKilledMigrationOfFormat1StandsWhereItWasKilled() {
        Progress progress = journal("1/unfinished-migration").get(0).progress();
        assertThat(progress.done()).containsExactlyInAnyOrder(0, 1, 2);
        assertThat(progress.touched()).containsExactlyInAnyOrder(0, 1, 2, 3);
    }

    @Test
    void theLinkOfFormat1SaysWhichFilesItsProcessStartedWith() throws IOException {
        String link = Files.readString(FORMATS.resolve("1/unfinished-migration/hosts/m1/started-with.link"))
                .strip();
        String process = link.substring(0, link.indexOf(':'));
        Step held = journal("1/unfinished-migration").get(0).run().step(3);
        assertThat(HostRecordFormat.startedWith(process, "", link))
                .contains(held.before().token());
        assertThat(HostRecordFormat.startedWith("1-1", "", link)).isEmpty();
    }

    @Test
    void aJournalOfFormat1IsCarriedOnInFormat2(@TempDir Path folder) throws IOException {
        Journal journal = new JournalFile(
                Files.copy(FORMATS.resolve("1/unfinished-migration/plan.yaml.journal"), folder.resolve("journal")));
        journal.append(journal.read().get(0).run(), new Event(Event.Type.PASSED, 3, "", ""));
        assertThat(journal.read().get(0).progress().done()).containsExactlyInAnyOrder(0, 1, 2, 3);
    }

    @Test
    void aNoteThatAFullDiskToreSpoilsNoOther() throws IOException {
        RunStart start = journal("1/finished").get(0).start();
        String note = RunFormat.processLine("7-9", "abc");
        String notes = "\n" + note.substring(0, 20) + "\n" + note + "\n"
                + RunFormat.line(start.run().id(), Event.of(Event.Type.ENDED, "FINISHED"));
        assertThat(HostRecordFormat.read(RunFormat.line(start) + notes, false, ""))
                .isEqualTo(new HostRecord(start, true, false));
        assertThat(HostRecordFormat.startedWith("7-9", notes, "")).contains("abc");
    }

    @Test
    void aRestartHasFormat4AndKeepsWhatWasAudited() throws IOException {
        List<RecordedRun> runs = journal("4/unfinished-restart");
        RunStart restart = runs.get(runs.size() - 1).start();

        assertThat(restart.run().step(0).after().ownEdits().orElseThrow().digests())
                .containsKey("peer-cert-file");
        assertThat(Json.parse(RunFormat.line(restart)).get("version").asInt()).isEqualTo(4);
        assertThat(records("4/unfinished-restart", "m1")).contains(new HostRecord(restart, false, false));
    }

    @Test
    void aRunOfFormat2DescribesItself() throws IOException {
        RunStart rotation = journal("2/unfinished-rotation").get(1).start();
        Path record = FORMATS.resolve(
                "2/unfinished-rotation/hosts/m1/runs/" + rotation.run().id() + ".json");

        assertThat(rotation.goal().orElseThrow().plaintext()).isEqualTo(Goal.Plaintext.CLOSE);
        assertThat(rotation.certificates().before()).contains("pki");
        assertThat(rotation.certificates().after()).contains("next");
        assertThat(HostRecordFormat.baseline(Files.readString(record)).orElseThrow())
                .containsKey("peer-cert-file");
    }

    @Test
    void onlyARunThatAnEarlierReleaseWouldGetWrongHasFormat3AndNoHostLearnsItsSignCommand() throws IOException {
        List<RecordedRun> runs = journal("3/unfinished-rotation");
        RunStart rotation = runs.get(1).start();

        assertThat(rotation.run().kind()).isEqualTo(RunKind.TRUST_NEW_CA);
        assertThat(rotation.certificates().signer()).contains(new RunStart.SignerChange("", "./sign"));
        assertThat(runs)
                .extracting(run ->
                        Json.parse(RunFormat.line(run.start())).get("version").asInt())
                .containsExactly(2, 3);
        assertThat(HostRecordFormat.read(RunFormat.line(rotation), false, "")
                        .start()
                        .certificates()
                        .signer())
                .isEmpty();
        assertThat(RunFormat.line(rotation.forHosts())).doesNotContain("./sign");
    }
}
