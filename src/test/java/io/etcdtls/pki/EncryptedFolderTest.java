package io.etcdtls.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Whoami;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CA keys under a passphrase, as git and openssl see them. */
class EncryptedFolderTest {
    private static final String PHRASE = "correct hörse";
    private final Issuer signer = new Issuer(Optional.empty(), Instant.now());

    @TempDir
    Path work;

    private CertificateFolder folder(String name) {
        return CertificateFolder.at(work.resolve(name));
    }

    private CertificateFolder under(CertificateFolder folder, String passphrase) throws IOException {
        Path file = Files.writeString(work.resolve("phrase [1]"), passphrase);
        return folder.under(CaPassphrase.forSigning(Optional.of(file), question -> Optional.empty()));
    }

    private CertificateFolder issued(CertificateFolder folder) {
        FolderIssuer.fill(folder, signer, false, issuer -> {
            issuer.issueAuthorities(false);
            issuer.issueOperator(Optional.empty());
            CaMaker.record(folder, issuer);
        });
        return folder;
    }

    private void client(CertificateFolder folder, String name) {
        FolderIssuer.fill(folder, signer, false, issuer -> issuer.client(name, name, false));
    }

    private String run(String... command) throws IOException {
        Process process = new ProcessBuilder(command)
                .directory(work.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        return output;
    }

    private List<String> inGit() throws IOException {
        run("git", "init", "-q");
        return run("git", "ls-files", "--others", "--exclude-standard").lines().toList();
    }

    @Test
    void gitHoldsOnlyTheEncryptedKeyAndOpensslOpensIt() throws IOException {
        issued(under(folder("pki"), PHRASE + "\n"));

        assertThat(inGit()).contains("pki/ca-key.pem").doesNotContain("pki/client-key.pem", "phrase [1]");
        assertThat(run("openssl", "asn1parse", "-in", "pki/ca-key.pem")).contains("PBES2", "aes-256-cbc");
        assertThat(run("openssl", "pkey", "-in", "pki/ca-key.pem", "-passin", "file:phrase [1]", "-pubout"))
                .isEqualTo(run("openssl", "x509", "-in", "pki/ca.pem", "-noout", "-pubkey"));
    }

    /** As openssl encrypts it, which is also much quicker to open. */
    private CertificateFolder encryptedByOpenssl() throws IOException {
        issued(folder("pki"));
        Files.writeString(work.resolve("own"), PHRASE);
        Files.writeString(
                work.resolve("pki/ca-key.pem"),
                run("openssl", "pkey", "-in", "pki/ca-key.pem", "-aes256", "-passout", "file:own"));
        return folder("pki");
    }

    @ParameterizedTest
    @ValueSource(strings = {PHRASE, PHRASE + "\n", "\uFEFF" + PHRASE + "\r\n"})
    void thePassphraseFileIsReadAsEditorsSaveIt(String text) throws IOException {
        CertificateFolder folder = under(encryptedByOpenssl(), text);

        client(folder, "app");

        assertThat(Application.named(folder, "app")
                        .isUnder(folder.authority(Side.CLIENT).chain()))
                .isTrue();
    }

    @Test
    void aLockedKeyIsSoundToLookAtAndSignsOnlyWithItsPassphrase() throws IOException {
        CertificateFolder locked = encryptedByOpenssl();

        assertThat(locked.authority(Side.CLIENT).defects()).isEmpty();
        CertificateFolder preview = FolderIssuer.fill(
                        locked, signer, true, issuer -> issuer.client("app", "app", false))
                .folder();
        assertThat(Application.named(preview, "app")
                        .isUnder(locked.authority(Side.CLIENT).chain()))
                .isTrue();
        assertThatThrownBy(() -> client(locked, "app"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("--ca-passphrase-file");
        assertThatThrownBy(() -> client(under(locked, "wrong"), "app"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("does not open");
        assertThat(work.resolve("pki/app-key.pem")).doesNotExist();

        client(
                locked.under(CaPassphrase.forSigning(
                        Optional.of(work.resolve("a colleague's")), question -> Optional.of(PHRASE))),
                "app");
        assertThat(work.resolve("pki/app.pem")).exists();
    }

    @Test
    void anotherCasKeySignsNothing() throws IOException {
        CertificateFolder folder = under(encryptedByOpenssl(), PHRASE);
        Files.copy(issued(folder("other")).path("ca", ""), folder.path("ca", ""), StandardCopyOption.REPLACE_EXISTING);

        assertThatThrownBy(() -> client(folder, "app")).hasMessageContaining("does not belong");
    }

    @Test
    void aFolderHasOnePassphraseAndNeverGetsAPlainCaKey() throws IOException {
        CertificateFolder locked = encryptedByOpenssl();
        String key = signer.authority("next").key().key().orElseThrow().pem();
        Path next = work.resolve("pki/earlier/20300101-000000-1/.next/ca-key.pem");

        assertThatThrownBy(() -> locked.store().write(next, key, true)).hasMessageContaining("no passphrase");
        assertThatThrownBy(() -> under(locked, "wrong").store().write(next, key, true))
                .hasMessageContaining("does not open");

        // git goes on taking the file after the key is lost.
        assertThat(((EncryptingStore) under(locked, PHRASE).store()).encryptKeys())
                .isEmpty();
        Files.delete(locked.authorityKey(Side.CLIENT));
        assertThatThrownBy(() -> locked.store().write(next, key, true)).hasMessageContaining("has to be encrypted");
        assertThat(next).doesNotExist();
    }

    @Test
    void plainKeysAreEncryptedBehindALinkAndWhereARollbackKeepsThem() throws IOException {
        Path first = issued(folder("pki")).authorityKey(Side.CLIENT);
        Path earlier = Files.createDirectories(work.resolve("pki-2/earlier/20300101-000000-1"))
                .resolve("ca-key.pem");
        Files.copy(first, earlier);
        Files.copy(work.resolve("pki/ca.pem"), work.resolve("pki-2/ca.pem"));
        Files.writeString(work.resolve("pki-2/.gitignore"), "/*-key.pem");
        Path link = Files.createSymbolicLink(work.resolve("pki-2/ca-key.pem"), Path.of("../pki/ca-key.pem"));
        CertificateFolder folder = under(folder("pki-2"), PHRASE);

        assertThat(((EncryptingStore) folder.store()).encryptKeys()).containsExactly(link, earlier);

        assertThat(List.of(first, link, earlier))
                .allSatisfy(key -> assertThat(key).content().startsWith("-----BEGIN ENCRYPTED"));
        assertThat(Files.isSymbolicLink(link)).isFalse();
        assertThat(inGit()).contains("pki-2/ca-key.pem");
        client(folder, "app");
    }

    @Test
    void aMissingKeyNamesWhoMadeTheCa() throws IOException {
        CertificateFolder folder = issued(folder("pki"));
        assertThat(inGit()).contains("pki/.etcdtls-ca-maker").doesNotContain("pki/ca-key.pem");
        Files.delete(folder.authorityKey(Side.CLIENT));

        assertThatThrownBy(() -> client(folder, "app")).hasMessageContaining(Whoami.user() + " on " + Whoami.machine());
    }

    @Test
    void aKeyThatAPullLeavesBehindCountsAsMissing() throws IOException {
        CertificateFolder folder = under(encryptedByOpenssl(), PHRASE);
        client(folder, "renewed");
        Files.copy(
                work.resolve("pki/renewed.pem"), folder.path("client-cert", ""), StandardCopyOption.REPLACE_EXISTING);
        assertThat(folder.client().defects()).extracting(Defect::kind).containsExactly(Defect.Kind.KEY);

        ((EncryptingStore) folder.store()).encryptKeys();

        assertThat(folder.client().key().present()).isFalse();
    }

    @Test
    void onlyTheSameKeyCompletesACertificate() {
        Pair own = signer.authority("own");
        Pair other = signer.authority("other");
        Pair cloned = new Pair(own.certificate(), PemFile.local(work.resolve("absent-key.pem")));

        assertThat(cloned.completedBy(List.of(other, own)).defects()).isEmpty();
        assertThat(cloned.completedBy(List.of(other)).usable()).isFalse();
    }
}
