package io.etcdtls.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.journal.RunStart;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanCertificatesTest {
    private static final Path SAMPLE = Path.of("src/test/resources/formats/1/unfinished-rotation");
    private static final String RUN = "20261226-043038-366";

    private final Workspace workspace = new LocalWorkspace();
    private Plan plan;

    @BeforeEach
    void copySample(@TempDir Path folder) throws IOException {
        String sideFile = ".plan.yaml." + RUN + ".certificates";
        Files.copy(SAMPLE.resolve(sideFile), folder.resolve(sideFile));
        plan = PlanReader.read(Files.copy(SAMPLE.resolve("plan.yaml"), folder.resolve("plan.yaml")));
    }

    @Test
    void theSideFileOfFormat1FinishesAndUndoesItsRotation() throws IOException {
        RunStart.CertificateChange change = workspace.certificateChangeOfFormat1(plan, RUN);
        workspace.setCertificates(plan, change.after());
        assertThat(PlanReader.read(plan.file()).certificates().folder().folder())
                .isEqualTo(plan.file().resolveSibling("next"));
        workspace.setCertificates(plan, change.before());
        assertThat(Files.readString(plan.file())).isEqualTo(Files.readString(SAMPLE.resolve("plan.yaml")));
    }

    @Test
    void theOperatorsCommentsOutlastARotationAndItsRollback() throws IOException {
        String mine = Files.readString(plan.file())
                .replaceFirst(
                        "certificates:\n(  folder: .*)", "certificates:\n  # Ann's, see \"ticket 7\"\n$1 # not in git");
        Files.writeString(plan.file(), mine);
        RunStart.CertificateChange change = workspace.certificateChange(
                plan, new Plan.Certificates(CertificateFolder.at(plan.file().resolveSibling("a #b")), false, false));

        workspace.setCertificates(plan, change.after());
        assertThat(Files.readString(plan.file()))
                .contains("# Ann's, see \"ticket 7\"\n", "# not in git\n")
                .doesNotContain("etcdtls issues");
        workspace.setCertificates(plan, change.before());
        assertThat(Files.readString(plan.file())).isEqualTo(mine);
    }

    @Test
    void aRunWithNoSideFileLeavesThePlanAlone() {
        assertThat(workspace
                        .certificateChangeOfFormat1(plan, "20261226-043026-951")
                        .changes())
                .isFalse();
        assertThat(workspace.certificateChange(plan, plan.certificates()).changes())
                .isFalse();
    }

    @Test
    void aChangeNamesTheFolderAgainForAResume() {
        Plan.Certificates renewed =
                new Plan.Certificates(CertificateFolder.at(plan.file().resolveSibling("pki-2")), true, false);
        assertThat(workspace.certificatesIn(
                        plan, workspace.certificateChange(plan, renewed).after()))
                .isEqualTo(renewed);
    }

    @Test
    void theSignCommandOutlastsARotationAndNoRecordCanChangeIt() {
        SignCommand signer = new SignCommand("sign \"$ETCDTLS_NAME\" # it's: ours", Plan.folderOf(plan.file()));
        RunStart.SignerChange change = workspace
                .certificateChange(plan, plan.certificates().signedBy(Optional.of(signer)))
                .signer()
                .orElseThrow();
        assertThat(change).isEqualTo(new RunStart.SignerChange("", signer.command()));
        workspace.setSigner(plan, change.after());

        for (String section :
                List.of("certificates:\n  folder: next", "certificates: {folder: next, sign-command: other}")) {
            workspace.setCertificates(plan, section);
            assertThat(PlanReader.read(plan.file()).certificates().folder())
                    .isEqualTo(CertificateFolder.at(plan.file().resolveSibling("next"))
                            .signedBy(Optional.of(signer)));
        }
    }
}
