package io.etcdtls.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Membership;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Replacement;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrunableFilesTest {
    @TempDir
    Path root;

    private static RunStart run(int day) {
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
                RunStart.CertificateChange.NONE);
    }

    private List<String> removable(Plan plan, Instant now, List<RunStart> standing, List<RunStart> known) {
        return new PrunableFiles(plan, now, standing, known)
                .list().stream()
                        .filter(item -> item.kept().isEmpty())
                        .map(item -> root.relativize(item.path()).toString())
                        .toList();
    }

    @Test
    void onlyWhatIsOursAndNeededByNothingMayGo() throws IOException {
        Plan plan = PlanReader.read(Files.writeString(
                root.resolve("plan.yaml"),
                "version: 1\ncluster-id: \"1\"\nmembers: [{name: a, host: a}]\ncertificates: {folder: pki}"));
        CertificateFolder folder = plan.certificates().folder();
        Issuer issuer = new Issuer(Optional.empty(), Instant.now());
        List<FolderIssuer.Names> members = List.of(new FolderIssuer.Names("a", List.of(), List.of("192.0.2.1")));
        new FolderIssuer(folder, issuer).issueMembers(members);
        for (int day : List.of(2, 3, 5)) {
            EarlierFiles files = new Replacement(folder, List.of("a"), false, day != 3, issuer, false, next -> {
                        next.issueAuthorities(true);
                        next.issueMembers(members);
                    })
                    .save(run(day).run().id());
            if (day != 5) {
                files.switchOn();
            }
        }
        List<RunStart> standing = List.of(run(3), run(2));
        List<RunStart> known = List.of(run(3), run(2), run(5), run(10));
        for (int day : List.of(2, 3, 4, 5, 10)) {
            Files.createFile(root.resolve("snapshot-" + run(day).run().id() + ".db"));
        }

        assertThat(removable(plan, Instant.now(), standing, known))
                .containsExactly(
                        "snapshot-20300102-000001-000.db",
                        "snapshot-20300105-000001-000.db",
                        "pki/earlier/20300105-000001-000");
        assertThat(removable(plan, Instant.now().plus(Duration.ofDays(800)), standing, known))
                .contains("pki/earlier/20300102-000001-000")
                .doesNotContain("pki/earlier/20300103-000001-000");
    }
}
