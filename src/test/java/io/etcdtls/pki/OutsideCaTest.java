package io.etcdtls.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutsideCaTest {
    private static final String SIGN = "openssl x509 -req -CA ca/ca.pem -CAkey ca/ca-key.pem -days 9";
    private static final String SOUND = SIGN + " -copy_extensions copy";
    private static final List<FolderIssuer.Names> M1 =
            List.of(new FolderIssuer.Names("m1", List.of("m1.example.test"), List.of("192.0.2.1")));

    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());

    @TempDir
    Path root;

    @BeforeEach
    void makeTheCa() throws IOException {
        new FolderIssuer(CertificateFolder.at(root.resolve("ca")), issuer).issueMembers(M1);
        Files.copy(
                root.resolve("ca/ca.pem"),
                Files.createDirectory(root.resolve("pki")).resolve("ca.pem"));
    }

    private CertificateFolder fill(String command, boolean dryRun) {
        CertificateFolder folder =
                CertificateFolder.at(root.resolve("pki")).signedBy(Optional.of(new SignCommand(command, root)));
        return FolderIssuer.fill(folder, issuer, dryRun, filling -> filling.issueMembers(M1))
                .folder();
    }

    private static void assertSound(CertificateFolder folder) {
        Credentials member = folder.credentials("m1", Side.PEER);
        assertThat(member.defects()).isEmpty();
        assertThat(new Verifier(member.authorities(), Instant.now(), GoRelease.NEWEST)
                        .judge("", member.chain(), Set.of(Usage.values())))
                .isEmpty();
        assertThat(member.chain()).singleElement().matches(leaf -> leaf.isFor("192.0.2.1"));
    }

    @Test
    void signsEachRequestAndLeavesTheRootOut() {
        assertSound(fill("echo $ETCDTLS_NAME $ETCDTLS_PROFILE >>asked; " + SOUND + "; cat ca/ca.pem", false));
        assertThat(root.resolve("asked")).hasContent("m1 server\nclient client");
        assertThat(root.resolve("pki/ca-key.pem")).doesNotExist();
    }

    @Test
    void aDryRunAsksNobodyAndWritesNothing() {
        assertSound(fill("touch asked", true));
        assertThat(root.resolve("asked")).doesNotExist();
        assertThat(root.resolve("pki").toFile().list()).containsExactly("ca.pem");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "echo sealed >&2; exit 7 # exited with 7. It said: sealed",
                "true # printed no PEM certificate",
                "yes # more than 1 MiB",
                "cat ca/m1.pem # not for the key of the request",
                SIGN + " # lacks m1.example.test, 192.0.2.1",
                SOUND + " -CA ca/peer-ca.pem -CAkey ca/peer-ca-key.pem # leads to no trusted CA",
                "[ $ETCDTLS_NAME = m1 ] && " + SOUND + " # did not sign for client",
                "echo extendedKeyUsage=serverAuth >usage; " + SOUND + " -extfile usage # does not allow clientAuth"
            })
    void aBadSignerLeavesNothing(String command, String complaint) {
        assertThatThrownBy(() -> fill(command, false))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(complaint);
        assertThat(root.resolve("pki").toFile().list()).containsExactly("ca.pem");
    }

    @Test
    void aKeyThatAFailedSignerPrintsIsNotRepeated() throws IOException {
        List<String> lines = Files.readAllLines(root.resolve("ca/ca-key.pem"));
        assertThatThrownBy(() -> fill("cat ca/ca-key.pem >&2; echo sealed >&2; exit 1", false))
                .hasMessageContaining("It said: (hidden) sealed")
                .hasMessageNotContaining(lines.get(1));
    }

    @Test
    void aSignerThatHangsIsKilledWithItsChildren() throws Exception {
        SignCommand hanging = new SignCommand("sleep 600 & echo $! >child; wait", root);
        assertThatThrownBy(() -> hanging.run("m1", "server", "", Duration.ofSeconds(2)))
                .hasMessageContaining("did not end within 2s");
        Optional<ProcessHandle> child = ProcessHandle.of(
                Long.parseLong(Files.readString(root.resolve("child")).strip()));
        // A killed process that nobody has reaped has no command any more.
        for (int tries = 0;
                tries < 300 && child.flatMap(found -> found.info().command()).isPresent();
                tries++) {
            Thread.sleep(100);
        }
        assertThat(child.flatMap(found -> found.info().command())).isEmpty();
    }

    @Test
    void aRelativeScriptIsStillFoundFromAPlanElsewhere() {
        SignCommand moved = new SignCommand("cat ca/m1.pem", root).from(root.resolve("pki"));
        assertThat(moved.run("m1", "server", "", SignCommand.DEADLINE)).contains("CERTIFICATE");
        assertThat(new SignCommand("vault write pki/sign", root)
                        .from(root.resolve("pki"))
                        .command())
                .isEqualTo("vault write pki/sign");
    }
}
