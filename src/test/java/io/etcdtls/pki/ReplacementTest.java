package io.etcdtls.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplacementTest {
    private static final String RUN = "20300101-000000-000";
    private static final List<FolderIssuer.Names> MEMBERS =
            List.of(new FolderIssuer.Names("m1", List.of(), List.of("192.0.2.1")));

    @TempDir
    Path root;

    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());
    private CertificateFolder folder;

    @BeforeEach
    void issue() {
        folder = CertificateFolder.at(root.resolve("pki"));
        new FolderIssuer(folder, issuer).issueMembers(MEMBERS);
        new FolderIssuer(folder, issuer).client("billing", "billing", false);
    }

    private Replacement replacement(CertificateFolder present, boolean newCa) {
        return new Replacement(present, List.of("m1"), false, !newCa, issuer, false, next -> {
            if (newCa) {
                next.issueAuthorities(true);
            }
            next.issueMembers(MEMBERS);
        });
    }

    private Map<String, String> files() throws IOException {
        Map<String, String> files = new TreeMap<>();
        for (Path file : LocalFiles.entries(folder.folder())) {
            if (Files.isRegularFile(file)) {
                files.put(
                        file.getFileName().toString(),
                        Files.getPosixFilePermissions(file).size() + Files.readString(file));
            }
        }
        return files;
    }

    @Test
    void theFolderChangesOnlyAtTheSwitchAndGoesBackToTheSameBytes() throws IOException {
        Map<String, String> before = files();
        Replacement replacement = replacement(folder, true);
        EarlierFiles earlier = replacement.save(RUN);
        assertThat(files()).isEqualTo(before);

        earlier.switchOn();
        earlier.switchOn();
        assertThat(folder.client().chain())
                .isEqualTo(replacement.folder().client().chain());
        assertThat(files()).doesNotContainKey("billing.pem");
        assertThat(files().get("ca-key.pem")).startsWith("2").isNotEqualTo(before.get("ca-key.pem"));
        assertThat(earlier.before().authority(Side.CLIENT).defects()).isEmpty();

        earlier.switchBack();
        earlier.switchBack();
        assertThat(files()).isEqualTo(before);
        assertThat(EarlierFiles.of(folder)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"m1-peer-key.pem", "m1-peer.pem", "m1-key.pem", "m1.pem", "client-key.pem", "client.pem"})
    void aSwitchThatStopsAtAnyFileIsFinishedByTheNextReader(String name) throws IOException {
        Map<String, String> before = files();
        Replacement replacement = replacement(folder, false);
        EarlierFiles earlier = replacement.save(RUN);

        stopAt(name, earlier::switchOn);
        assertThat(folder.client().defects()).isEmpty();
        for (Side side : Side.values()) {
            assertThat(folder.credentials("m1", side).pair().orElseThrow().defects())
                    .isEmpty();
            assertThat(folder.credentials("m1", side).chain())
                    .isEqualTo(replacement.folder().credentials("m1", side).chain());
        }

        stopAt(name, earlier::switchBack);
        assertThat(files()).isEqualTo(before);
    }

    /** No rename can replace a folder that holds something. */
    private void stopAt(String name, Runnable change) throws IOException {
        Path file = folder.folder().resolve(name);
        Files.delete(file);
        Files.createDirectories(file.resolve("in-the-way"));
        assertThatThrownBy(change::run).isInstanceOf(Failure.class);
        LocalFiles.remove(file);
        EarlierFiles.settle(folder);
    }

    @Test
    void aNewCaLeavesTheKeyThatAnEarlierReleaseLinkedTo() throws IOException {
        Path first = Files.move(folder.authorityKey(Side.CLIENT), root.resolve("first-key.pem"));
        Files.createSymbolicLink(folder.authorityKey(Side.CLIENT), first);
        String key = Files.readString(first);

        replacement(folder, true).save(RUN).switchOn();

        assertThat(first).hasContent(key);
        assertThat(folder.authority(Side.CLIENT).defects()).isEmpty();
        assertThat(Files.readString(folder.authorityKey(Side.CLIENT))).isNotEqualTo(key);
    }

    @Test
    void thePlansOwnPathsStayUnlessTheyLeaveTheFolderOrShareAFile() {
        CertificateFolder named =
                new CertificateFolder(folder.folder(), Map.of("cert", "{name}/tls.crt", "key", "{name}/tls.key"));
        replacement(named, false).save(RUN).switchOn();
        assertThat(named.credentials("m1", Side.CLIENT).pair().orElseThrow().defects())
                .isEmpty();

        for (Map<String, String> paths :
                List.of(Map.of("cert", "../{name}.crt"), Map.of("cert", "both.pem", "key", "both.pem"))) {
            assertThat(replacement(new CertificateFolder(folder.folder(), paths), false)
                            .folder()
                            .paths())
                    .isEmpty();
        }
    }

    @Test
    void readsTheListOfFormat1() throws IOException {
        Path stored = Files.createDirectories(folder.folder().resolve("earlier/" + RUN));
        Files.writeString(stored.resolve(".files"), "etcdtls earlier files 1\n-+m1.pem\n +client.pem\n- gone.pem\n");
        Files.writeString(stored.resolve("m1.pem"), "first");
        Files.writeString(stored.resolve("gone.pem"), "second");

        EarlierFiles.of(folder, RUN).orElseThrow().switchBack();

        assertThat(files()).doesNotContainKey("client.pem").containsKey("gone.pem");
        assertThat(folder.path("cert", "m1")).hasContent("first");
    }

    @Test
    void aNewCaLastsAlthoughTheFolderRemembersABriefOne() throws IOException {
        Files.writeString(folder.folder().resolve("ca.properties"), "key = P-384\nlifetime = 1h\n");
        Certificate next = new Replacement(
                        folder,
                        List.of(),
                        false,
                        false,
                        Issuer.renewingToLast(Instant.now(), List.of()),
                        false,
                        made -> made.issueAuthorities(true))
                .folder()
                .read("ca", "")
                .certificates()
                .get(0);

        assertThat(next.notAfter()).isAfter(Instant.now().plus(Duration.ofDays(3000)));
        assertThat(next.holder().getSubjectPublicKeyInfo().getAlgorithm().getParameters())
                .hasToString("1.3.132.0.34");
    }
}
