package io.etcdtls.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.certificates.FolderOwner;
import io.etcdtls.cluster.Membership;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.Issuer;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrunableFilesTest {
    @TempDir
    Path root;

    private static RunStart run(int day, String before, String after) {
        return new RunStart(
                new Run(
                        "203001%02d-000001-000".formatted(day),
                        RunKind.ROTATE,
                        new Membership("1", List.of()),
                        List.of(),
                        false,
                        List.of()),
                "rotate",
                Optional.empty(),
                new RunStart.CertificateChange(section(before), section(after)));
    }

    private static String section(String folder) {
        return "certificates:\n  folder: \"" + folder + "\"\n  issue: true";
    }

    private static String pki(int day) {
        return "pki-203001%02d-000000".formatted(day);
    }

    private Path folder(int day, String cluster) throws IOException {
        Path folder = Files.createDirectory(root.resolve(pki(day)));
        if (!cluster.isEmpty()) {
            Files.writeString(folder.resolve(FolderOwner.RENEWAL_MARK), cluster);
        }
        return folder;
    }

    @Test
    void onlyWhatIsOursAndNeededByNothingMayGo() throws IOException {
        Issuer issuer = new Issuer(Optional.empty(), Instant.now());
        Path key = Files.writeString(
                folder(1, "1").resolve("ca-key.pem"),
                issuer.authority("ca").key().key().orElseThrow().pem());
        folder(2, "1");
        Files.createSymbolicLink(folder(3, "1").resolve("ca-key.pem"), key);
        Files.createSymbolicLink(folder(4, "1").resolve("ca-key.pem"), key);
        Files.copy(key, folder(5, "").resolve("ca-key.pem"));
        folder(6, "");
        folder(7, "2");
        Files.createFile(folder(8, "1").resolve("notes.txt"));
        Files.writeString(
                folder(9, "1").resolve("ca-key.pem"),
                issuer.authority("old").key().key().orElseThrow().pem());
        folder(11, "1");
        List<RunStart> standing = List.of(run(3, pki(2), pki(3)), run(2, "pki", pki(2)));
        List<RunStart> known = Stream.concat(standing.stream(), Stream.of(run(5, pki(3), pki(5)), run(10, pki(3), "x")))
                .toList();
        for (RunStart start : Stream.concat(known.stream(), Stream.of(run(4, "another", "cluster")))
                .toList()) {
            Files.createFile(root.resolve("snapshot-" + start.run().id() + ".db"));
        }
        Plan plan = PlanReader.read(Files.writeString(
                root.resolve("plan.yaml"),
                "version: 1\ncluster-id: \"1\"\nmembers: [{name: a, host: a}]\n" + section(pki(3))));

        List<Path> removable = new PrunableFiles(plan, new LocalWorkspace(), standing, known)
                .list().stream()
                        .filter(item -> item.kept().isEmpty())
                        .map(PrunableFiles.Item::path)
                        .toList();

        assertThat(removable)
                .map(path -> path.getFileName().toString())
                .containsExactly("snapshot-20300102-000001-000.db", "snapshot-20300105-000001-000.db", pki(4), pki(5));
        removable.forEach(Prune::remove);
        assertThat(removable).noneMatch(Files::exists);
        assertThat(key).exists();
    }
}
