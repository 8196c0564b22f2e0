package io.etcdtls.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.lab.OpensslPki;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IssuedFolderTest {
    private static final FolderIssuer.Names M1 =
            new FolderIssuer.Names("m1", List.of("m1.example.test"), List.of("192.0.2.1", "2001:db8::1"));

    @TempDir
    Path path;

    private CertificateFolder folder() {
        return CertificateFolder.at(path);
    }

    private List<Path> issue(FolderIssuer.Names... members) {
        FolderIssuer issuer = new FolderIssuer(folder(), new Issuer(Optional.empty(), Instant.now()));
        issuer.issueMembers(List.of(members));
        return issuer.written();
    }

    @Test
    void aKeyWhoseCertificateCannotBeWrittenIsTakenBack() throws IOException {
        issue(M1);
        Files.createSymbolicLink(path.resolve("a.pem"), Path.of("nowhere"));

        assertThatThrownBy(() -> FolderIssuer.fill(
                        folder(),
                        new Issuer(Optional.empty(), Instant.now()),
                        false,
                        issuer -> issuer.client("a", "a", false)))
                .hasMessageContaining("a.pem");
        assertThat(path.resolve("a-key.pem")).doesNotExist();
    }

    @Test
    void noKeyIsMadeWhereItsRequestHasNoRoom() throws IOException {
        Files.createDirectory(path.resolve("a.csr"));
        FolderIssuer issuer = new FolderIssuer(folder(), new Issuer(Optional.empty(), Instant.now()));

        assertThatThrownBy(() -> issuer.client("a", "a", true)).hasMessageContaining("a.csr");
        assertThat(path.resolve("a-key.pem")).doesNotExist();
        assertThat(issuer.written()).isEmpty();
    }

    @Test
    void membersNamedOutsideAsciiGetFilesOfTheirOwn() {
        assertThat(List.of("節点一", "節点二", "../größe"))
                .map(CertificateFolder::wholeName)
                .containsExactly("節点一", "節点二", "_._größe");
    }

    private Verifier verifier(Side side) {
        return new Verifier(folder().credentials("m1", side).authorities(), Instant.now(), GoRelease.NEWEST);
    }

    @ParameterizedTest
    @EnumSource(Side.class)
    void eachPairIsSoundForBothRoles(Side side) {
        issue(M1);
        Credentials credentials = folder().credentials("m1", side);
        assertThat(credentials.defects()).isEmpty();
        assertThat(verifier(side).judge("", credentials.chain(), Set.of(Usage.values())))
                .isEmpty();
        assertThat(side == Side.PEER ? M1.peer() : M1.server())
                .allMatch(credentials.chain().get(0)::isFor);
    }

    @Test
    void neitherAClientNorAServerPassesAsAPeer() {
        issue(M1);
        assertThat(verifier(Side.CLIENT).accepts(folder().client().chain(), Usage.CLIENT))
                .isTrue();
        assertThat(verifier(Side.PEER).accepts(folder().client().chain(), Usage.CLIENT))
                .isFalse();
        assertThat(verifier(Side.PEER)
                        .accepts(folder().credentials("m1", Side.CLIENT).chain(), Usage.CLIENT))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/CN=root", "/O=shop/CN=m1/CN=root", "/O=shop+CN=root"})
    void aRenewedServerLosesItsCommonNameAndAPeerThatNeedsOneKeepsIt(String subject) {
        OpensslPki pki = OpensslPki.sound(path.resolve("old"), 1);
        pki.openssl("req", "-x509", "-key", "m1-key.pem", "-multivalue-rdn", "-subj", subject, "-out", "shared.pem");
        Certificate shared = PemFile.local(pki.cert("shared")).certificates().get(0);
        CertificateFolder next = new Replacement(
                        CertificateFolder.at(pki.folder()),
                        List.of("m1"),
                        false,
                        true,
                        Issuer.renewing(Instant.now()),
                        false,
                        issuer -> {
                            issuer.issueMember(
                                    new FolderIssuer.Names("m1", M1.server(), M1.peer(), List.of(), true),
                                    Map.of(Side.PEER, shared, Side.CLIENT, shared));
                        })
                .folder();
        assertThat(next.credentials("m1", Side.CLIENT).chain().get(0).subject())
                .doesNotContain("CN=")
                .contains(subject.contains("shop") ? "O=shop" : "O=etcd");
        assertThat(next.credentials("m1", Side.PEER).chain().get(0).commonName())
                .isEqualTo("root");
    }

    @Test
    void aNewServerHasNoCommonName() {
        issue(M1);
        assertThat(folder().credentials("m1", Side.CLIENT).chain().get(0).commonName())
                .isEmpty();
    }

    @Test
    void keysAreForTheirOwnerOnly() throws IOException {
        List<Path> keys = issue(M1).stream()
                .filter(file -> file.toString().endsWith("-key.pem"))
                .toList();
        assertThat(keys).hasSize(5);
        for (Path key : keys) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
                    .isEqualTo("rw-------");
        }
    }

    /** The names are a stored format: a later release must find its way around a folder that this one issued. */
    @Test
    void theLayoutOfVersion1IsKeptAndOnlyAddedTo() throws IOException {
        assertThat(issue(M1).stream().map(file -> file.getFileName().toString()))
                .containsExactlyInAnyOrderElementsOf(
                        Files.readAllLines(Path.of("src/test/resources/formats/1/pki-layout.txt")));
        assertThat(issue(M1)).isEmpty();
        assertThat(issue(M1, new FolderIssuer.Names("m2", List.of(), List.of("192.0.2.2"))))
                .hasSize(4);
        assertThat(folder().leafNames()).containsExactly("client", "m1", "m2");
        assertThat(verifier(Side.PEER)
                        .accepts(folder().credentials("m2", Side.PEER).chain(), Usage.CLIENT))
                .isTrue();
    }

    @Test
    void aMembersNameCannotSteerAPath() {
        assertThat(issue(new FolderIssuer.Names("../m1", List.of(), List.of("192.0.2.1"))))
                .allMatch(file -> file.normalize().getParent().equals(path));
        assertThatThrownBy(() -> issue(new FolderIssuer.Names("ca", List.of(), List.of())))
                .isInstanceOf(Failure.class);
    }

    private static CertificateFolder renewed(CertificateFolder present) {
        Map<Side, Certificate> leaves = Map.of(
                Side.PEER, present.credentials("m1", Side.PEER).chain().get(0),
                Side.CLIENT, present.credentials("m1", Side.CLIENT).chain().get(0));
        return new Replacement(present, List.of("m1"), false, true, Issuer.renewing(Instant.now()), false, issuer -> {
                    issuer.issueOperator(present.client().leaf());
                    issuer.issueMember(M1, leaves);
                })
                .folder();
    }

    @Test
    void renewalsKeepTheProfile() throws IOException {
        Path profiles = Files.createDirectory(path.resolve("profiles"));
        Files.writeString(profiles.resolve("ca.properties"), "key = P-256\nlifetime = 3650d");
        for (String name : List.of("client", "peer")) {
            Files.writeString(
                    profiles.resolve(name + ".properties"), "key = P-384\nlifetime = 400d\nusages = clientAuth");
        }
        Files.writeString(
                profiles.resolve("server.properties"), "key = RSA-2048\nlifetime = 90d\nnames = lb.example.test");
        CertificateFolder first = CertificateFolder.at(path.resolve("plans/pki"));
        new FolderIssuer(first, new Issuer(Optional.of(profiles), Instant.now())).issueMembers(List.of(M1));
        CertificateFolder third = renewed(renewed(first));

        for (String role : List.of("cert", "peer-cert", "client-cert")) {
            Certificate old = first.read(role, "m1").certificates().get(0);
            Certificate next = third.read(role, "m1").certificates().get(0);
            assertThat(next.sameKey(old)).isFalse();
            assertThat(next.holder().getSubjectPublicKeyInfo().getAlgorithm())
                    .isEqualTo(old.holder().getSubjectPublicKeyInfo().getAlgorithm());
            assertThat(Duration.between(next.notBefore(), next.notAfter()))
                    .isEqualTo(Duration.between(old.notBefore(), old.notAfter()));
            assertThat(next.names()).containsExactlyInAnyOrderElementsOf(old.names());
            assertThat(next.allows(Usage.SERVER)).isEqualTo(old.allows(Usage.SERVER));
        }
    }

    @Test
    void anExistingGitignoreIsOnlyAddedToAndOnlyOnce() throws IOException {
        Files.writeString(path.resolve(".gitignore"), "*.log\r\nbuild");
        issue(M1);
        assertThat(Files.readString(path.resolve(".gitignore")))
                .isEqualTo("*.log\r\nbuild\r\n# Secrets that etcdtls writes here.\r\n/*-key.pem\r\n");
    }
}
