package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Issuer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The audit tells a CA file that changed under etcd from one that was only written again. */
class LoadedCasTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final Instant EARLIER = START.minusSeconds(60);
    private static final Instant LATER = START.plusSeconds(60);
    private static final Certificate OLD = authority("old");
    private static final Certificate NEW = authority("new");

    @TempDir
    Path folder;

    private static Certificate authority(String name) {
        return new Issuer(Optional.empty(), START).authority(name).chain().get(0);
    }

    private static Node running(Instant written, Certificate... inFile) {
        HostFiles unit = MemoryHosts.files(Map.of(
                "/etc/systemd/system/etcd.service", "[Service]\nExecStart=/usr/bin/etcd --trusted-ca-file=/ca.pem\n"));
        HostFile ca = new HostFile(
                HostFile.Kind.FILE,
                "/ca.pem",
                "644",
                "0:0",
                written,
                Blob.of(Certificate.pem(List.of(inFile))),
                List.of(),
                "");
        HostFiles files = path -> path.equals("/ca.pem") ? ca : unit.get(path);
        return MemoryHosts.host("m1", files, MemoryHosts.deployment(files).command(), START);
    }

    private static LoadedCas noteOf(Node node) {
        return LoadedCas.of(node.runtime(), node.files()::get);
    }

    private static List<String> warnings(Node node, LoadedCas note) {
        Node noted = MemoryHosts.having(node, List.of(), note);
        return Audit.of(TlsMembers.cluster("c1", Optional.empty(), noted), Set.of()).findings().stream()
                .filter(finding -> finding.id() == FindingId.CA_NEWER)
                .map(Finding::message)
                .toList();
    }

    private static Output run(Script script) throws IOException, InterruptedException {
        Process shell = new ProcessBuilder("sh", "-c", script.text()).start();
        String out = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Output(shell.waitFor(), out, "");
    }

    @Test
    void theSameCasInAnotherOrderAreNoChange() {
        assertThat(warnings(running(LATER, NEW, OLD), noteOf(running(EARLIER, OLD, NEW))))
                .isEmpty();
    }

    @Test
    void otherCasAreAChangeWhateverTheDate() {
        assertThat(warnings(running(EARLIER, NEW), noteOf(running(EARLIER, OLD))))
                .singleElement()
                .asString()
                .contains("holds other CAs");
    }

    @Test
    void withNoNoteOnThisProcessTheDateIsOnlyAHint() {
        LoadedCas ofAnother = new LoadedCas("7-7", noteOf(running(EARLIER, OLD)).fingerprints());

        assertThat(warnings(running(EARLIER, NEW), ofAnother)).isEmpty();
        assertThat(warnings(running(LATER, OLD), ofAnother))
                .singleElement()
                .asString()
                .contains("may trust");
        assertThat(noteOf(running(LATER, OLD))).isEqualTo(LoadedCas.UNKNOWN);
    }

    @Test
    void aHostKeepsTheFirstNoteOnEachProcess() throws IOException, InterruptedException {
        LoadedCas first = noteOf(running(EARLIER, OLD));
        LoadedCas second = noteOf(running(EARLIER, NEW));
        LoadedCas restarted = new LoadedCas("7-7", second.fingerprints());
        Script read = LoadedCas.script(folder.toString());
        assertThat(LoadedCas.read(run(read))).isEqualTo(LoadedCas.UNKNOWN);

        run(first.save(folder.toString()).then(second.save(folder.toString())));
        assertThat(LoadedCas.read(run(read))).isEqualTo(first);
        run(restarted.save(folder.toString()));
        assertThat(LoadedCas.read(run(read))).isEqualTo(restarted);
        assertThat(run(first.save(folder + "/missing")).ok()).isTrue();
    }

    @Test
    void theStoredSampleOpens() throws IOException {
        String sample = Files.readString(Path.of("src/test/resources/formats/1/loaded-cas"));

        assertThat(LoadedCas.parse(sample).process()).isEqualTo("812-40417");
        assertThat(LoadedCas.parse(sample).fingerprints().get(Side.CLIENT)).hasSize(2);
        assertThat(LoadedCas.parse(sample.replace("version 1", "version 2"))).isEqualTo(LoadedCas.UNKNOWN);
    }
}
