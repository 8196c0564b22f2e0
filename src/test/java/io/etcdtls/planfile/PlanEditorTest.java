package io.etcdtls.planfile;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.survey.MemberLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanEditorTest {
    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void onlyTheEntriesThatChangeAreTouched(String newline, @TempDir Path folder) throws IOException {
        String head = "version: 1\ncluster-id: a\nmembers:\n  # rack 1\n  - name: m1\n    host: h1\n    log-file: /l\n";
        String tail = "\n# agreed with the board\nplaintext: close\n";
        Path file = Files.writeString(
                folder.resolve("plan.yaml"), (head + "  - name: m2\n    host: h2\n" + tail).replace("\n", newline));
        StartedBy unit = StartedBy.service("etcd");

        PlanEditor.save(PlanReader.read(file)
                .with(List.of(
                        MemberLocation.on("h1", unit).found("m1", unit),
                        MemberLocation.on("h9", unit).found("m2: #", unit))));

        assertThat(Files.readString(file))
                .isEqualTo((head + "  - {name: \"m2: #\", host: \"h9\", unit: \"etcd.service\"}\n" + tail)
                        .replace("\n", newline));
    }

    private static final String PLAN = """
            version: 1
            cluster-id: "e159b165f83c8f4b"
            members:
              - {name: m1, host: m1}  # plaintext: keep
            settle: 47s
            """;

    @Test
    void onlyTheKeyThatDiffersChanges(@TempDir Path folder) throws IOException {
        String saved = "\uFEFF" + (PLAN + "plaintext: \"keep\"  # for now\ncanary: 3s").replace("\n", "\r\n");
        Plan plan = PlanReader.read(Files.writeString(folder.resolve("plan.yaml"), saved));

        assertThat(PlanEditor.save(plan)).isFalse();
        assertThat(PlanEditor.save(plan.with(plan.goal().with(Goal.Plaintext.CLOSE), false)))
                .isTrue();

        assertThat(Files.readString(plan.file())).isEqualTo(saved.replace("\"keep\"", "close"));
    }

    @Test
    void aKeyThatWasLeftToItsDefaultIsAdded(@TempDir Path folder) throws IOException {
        Plan plan = PlanReader.read(Files.writeString(folder.resolve("plan.yaml"), PLAN));

        PlanEditor.save(plan.with(plan.goal().with(Goal.Plaintext.CLOSE), false));

        assertThat(Files.readString(plan.file())).isEqualTo(PLAN + "plaintext: close\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "certificates: {folder: pki, issue: true} # ours\n",
                "certificates:\n# ours\n  issue: true # ours\n",
                "certificates:\n  ca: root.pem\n  folder: old # ours\n"
            })
    void otherCertificatesAreNamedInAnyLayout(String section, @TempDir Path folder) throws IOException {
        Plan plan = PlanReader.read(Files.writeString(folder.resolve("plan.yaml"), PLAN + section));
        Plan.Certificates next = new Plan.Certificates(CertificateFolder.at(folder.resolve("next")), false, false);

        PlanEditor.save(plan.with(next));

        Plan.Certificates read = PlanReader.read(plan.file()).certificates();
        assertThat(read.folder().path("ca", "")).isEqualTo(folder.resolve("next/ca.pem"));
        assertThat(read.issue()).isFalse();
        assertThat(Files.readString(plan.file())).startsWith(PLAN);
        assertThat(Files.readString(plan.file()).split("# ours", -1)).hasSameSizeAs(section.split("# ours", -1));
    }
}
