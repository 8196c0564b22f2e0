package io.etcdtls.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalTest {
    private static final Path SAMPLES = Path.of("src/test/resources/formats/1");
    private static final List<Url> HTTP = Url.parseList("http://192.0.2.1:2380");
    private static final Run RUN = new Run(
            "20260101-120000-000",
            RunKind.MIGRATE,
            new Membership("c1", List.of(new Member("a1", "m1", HTTP, Url.parseList("http://192.0.2.1:2379"), false))),
            List.of(new Step(
                    "m1",
                    "trust and peer",
                    2,
                    Step.Guard.FULL,
                    true,
                    true,
                    Step.Canary.PLAINTEXT,
                    true,
                    new MemberState(
                            HTTP, List.of(new FileState("/etc/key.pem", "", "", "")), Map.of("peer-key-file", "")),
                    new MemberState(
                            Url.parseList("https://192.0.2.1:2380"),
                            List.of(new FileState("/etc/key.pem", "ab12", "600", "998:997")),
                            Map.of("peer-key-file", "/etc/key.pem")),
                    Map.of(),
                    Optional.empty())),
            true,
            List.of("cert-san", "quorum"));

    private static final RunStart START = new RunStart(
            RUN,
            "rotate",
            Optional.of(new Goal(Set.of(Side.PEER), Goal.Plaintext.LOOPBACK, false, true, 2400)),
            new RunStart.CertificateChange("certificates:\n  folder: pki", "certificates:\n  folder: next"));

    private Path file;
    private Journal journal;
    private String sample;

    @BeforeEach
    void copySample(@TempDir Path folder) throws IOException {
        file = Files.copy(SAMPLES.resolve("plan.yaml.journal"), folder.resolve("journal"));
        journal = new JournalFile(file);
        sample = Files.readString(file);
    }

    @Test
    void aJournalOfVersion1OpensWhole() {
        assertThat(journal.read())
                .containsExactly(new RecordedRun(
                        new RunStart(RUN, "migrate", Optional.empty(), RunStart.CertificateChange.NONE),
                        new Progress(
                                false,
                                Set.of(),
                                Set.of(0),
                                Set.of(0),
                                Progress.START.attempt(),
                                "a link fails",
                                false)));
    }

    @Test
    void aHostsRunRecordOfVersion1OpensWhole() throws IOException {
        assertThat(HostRecordFormat.read(Files.readString(SAMPLES.resolve("run.json")), false, "")
                        .start()
                        .run())
                .isEqualTo(RUN);
    }

    /** A host keeps the token of the files that its process started with, so its recipe is a stored format too. */
    @Test
    void theTokenOfVersion1IsKept() {
        assertThat(RUN.step(0).after().token()).isEqualTo("22e9b083c840d477");
    }

    @Test
    void whatIsWrittenReadsBack() throws IOException {
        Files.delete(file);
        assertThat(journal.read()).isEmpty();
        Event event = Event.of(Event.Type.ROLLING_BACK, "two\nlines, \"quotes\" and é\u2028");
        journal.begin(START);
        journal.append(RUN, event);
        assertThat(journal.read()).containsExactly(new RecordedRun(START, Progress.START.after(event)));
    }

    @Test
    void aTornLastLineIsDroppedAndWrittenOver() throws IOException {
        int last = sample.lastIndexOf('\n', sample.length() - 2) + 1;
        Files.writeString(file, sample.substring(0, last));
        List<RecordedRun> before = journal.read();
        for (int length = last; length < sample.length(); length += 7) {
            // A power cut can also leave zeros where the rest should be.
            Files.writeString(file, sample.substring(0, length) + "\0".repeat(length % 2 * 100));
            assertThat(journal.read()).isEqualTo(before);
            journal.append(RUN, new Event(Event.Type.PASSED, 0, "", ""));
            assertThat(journal.read().get(0).progress().undone()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "type":"INTENT"         | "type":"INTE      | 3
            "type":"INTENT"         | "type":"OTHER"    | 3
            "step":0                | "step":1          | 3
            "step":0                | "step":-1         | 3
            "step":0                | "step":"first"    | 3
            "member":"m1"           | "member":"m9"     | 1
            "guard":"FULL",         | ' '               | 1
            http://192.0.2.1:2380   | nowhere           | 1
            ["/etc/key.pem","","",""] | ' '             | 1
            """)
    void damageGetsItsLineAndAWayOn(String sound, String damaged, int line) throws IOException {
        Files.writeString(file, sample.replace(sound, damaged));
        assertThatThrownBy(journal::read)
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("journal:" + line + ":", "damaged", "Move it aside");
    }

    @Test
    void aLaterVersionIsRefused() throws IOException {
        Files.writeString(file, sample + "{\"version\":99}\n");
        assertThatThrownBy(journal::read).isInstanceOf(Failure.class).hasMessageContaining("newer etcdtls");
    }
}
