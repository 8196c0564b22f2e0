package io.etcdtls.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientRecordTest {
    private static final String RUN = "20300101-000000-000";
    private static final Path SAMPLE = Path.of("src/test/resources/formats/1/etcdtls-clients");

    @TempDir
    Path root;

    private final Instant now = Instant.now();
    private final Issuer issuer = new Issuer(Optional.empty(), now);
    private CertificateFolder folder;

    @BeforeEach
    void issue() {
        folder = CertificateFolder.at(root.resolve("pki"));
        FolderIssuer.fill(folder, issuer, false, next -> {
            next.issueAuthorities(false);
            next.issueOperator(Optional.empty());
            next.client("billing", "billing", false);
        });
    }

    private Certificate billing() {
        return Application.named(folder, "billing").leaf();
    }

    private EarlierFiles renew() {
        Application present = Application.named(folder, "billing");
        EarlierFiles run = new Replacement(
                        folder,
                        List.of(),
                        false,
                        true,
                        issuer,
                        false,
                        next -> next.renew(List.of(present), next.authority()))
                .save(RUN);
        run.switchOn();
        return run;
    }

    private ClientRecord toRevoke() {
        return ClientRecord.withFiles(folder).about("billing").revokedAt(now);
    }

    @Test
    void certificatesAreRememberedWhenTheirFilesAreGone() {
        Certificate first = billing();
        EarlierFiles run = renew();
        Certificate second = billing();
        LocalFiles.remove(run.path());
        LocalFiles.remove(folder.folder().resolve("billing.pem"));

        assertThat(toRevoke().revoked().serials())
                .containsExactlyInAnyOrder(
                        first.holder().getSerialNumber(), second.holder().getSerialNumber());
    }

    @Test
    void aRenewalThatWasRolledBackIsRemembered() {
        EarlierFiles run = renew();
        Certificate undone = billing();
        run.switchBack();

        assertThat(billing()).isNotEqualTo(undone);
        assertThat(toRevoke().revoked().has(undone)).isTrue();
    }

    @Test
    void aRevokedPairLeavesAtTheEndAndComesBackOnARollback() {
        Certificate leaked = billing();
        EarlierFiles run = new Replacement(folder, "billing", toRevoke(), issuer, false, next -> {}).save(RUN);
        assertThat(ClientRecord.of(folder).revoked().isEmpty()).isTrue();

        run.switchOn();
        assertThat(folder.leafNames()).containsExactly("client");
        assertThat(ClientRecord.of(folder).revoked().has(leaked)).isTrue();

        run.switchBack();
        assertThat(billing()).isEqualTo(leaked);
        assertThat(ClientRecord.withFiles(folder).revoked().isEmpty()).isTrue();
    }

    @Test
    void theFirstVersionOpensAlsoAfterAConflictInGit() throws IOException {
        Files.writeString(
                folder.folder().resolve(ClientRecord.FILE),
                Files.readString(SAMPLE)
                        + "<<<<<<< HEAD\nrevoked 5 2031-01-01T00:00:00Z a\n=======\nrevoked 6 2031-01-01T00:00:00Z b\n>>>>>>> theirs\n");
        ClientRecord read = ClientRecord.of(folder);

        assertThat(read.revoked().serials()).extracting(BigInteger::intValue).containsExactlyInAnyOrder(0x1f, 5, 6);
        Instant then = Instant.parse("2030-01-01T00:00:00Z");
        assertThat(read.about("billing").revokedAt(then).revoked().serials())
                .extracting(BigInteger::intValue)
                .containsExactlyInAnyOrder(0x1f, -0x2a);
        assertThat(read.about("nightly report").entries()).hasSize(1);
        assertThat(read.about("nightly report").revokedAt(then).revoked().isEmpty())
                .isTrue();
    }

    @Test
    void aLaterVersionIsRefused() throws IOException {
        Files.writeString(folder.folder().resolve(ClientRecord.FILE), "etcdtls clients 2\n");

        assertThatThrownBy(() -> ClientRecord.of(folder))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("later release");
    }
}
