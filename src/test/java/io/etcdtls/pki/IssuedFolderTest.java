package io.etcdtls.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
}
