package io.etcdtls.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenSSL plays a company's CA: "top" is its root, and "issuing" signs. */
class AnswersTest {
    private static final FolderIssuer.Names M1 =
            new FolderIssuer.Names("m1", List.of("m1.example.test"), List.of("192.0.2.1"));
    private static final String FUNCTIONS = """
            fresh="-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
            root() { openssl req -x509 $fresh -subj /CN=$1 -keyout $1.key -out $1; }
            below() { openssl req -x509 $fresh -subj /CN=$1 -keyout $1.key -out $1 -CA $2 -CAkey $2.key; }
            sign() { n=$1 ca=$2; shift 2; openssl x509 -req -in pki/$n.csr -CA $ca -CAkey $ca.key -copy_extensions copy "$@"; }
            """;

    @TempDir
    Path work;

    private CertificateFolder folder() {
        return CertificateFolder.at(work.resolve("pki"));
    }

    @BeforeEach
    void askAndSign() throws Exception {
        FolderIssuer.fill(folder(), new Issuer(Optional.empty(), Instant.now()), false, issuer -> {
            issuer.issuePeerAuthority();
            issuer.requestMember(M1, Map.of());
            issuer.client("billing", "billing", true);
        });
        shell("root top; below issuing top; sign m1 issuing >m1; sign billing issuing >billing");
    }

    private void shell(String script) throws Exception {
        Process process = new ProcessBuilder("/bin/sh", "-ec", FUNCTIONS + script)
                .directory(work.toFile())
                .redirectErrorStream(true)
                .start();
        String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(said).isZero();
    }

    private Answers.Imported take(String password, String... files) {
        return new Answers(
                        folder(),
                        Stream.of(files)
                                .map(file -> AnswerFile.read(work.resolve(file), password))
                                .toList())
                .save();
    }

    private List<Certificate> in(String... files) {
        return Stream.of(files)
                .flatMap(file -> PemFile.local(work.resolve(file)).certificates().stream())
                .toList();
    }

    private void assertOrdered() {
        assertThat(in("pki/m1.pem")).isEqualTo(in("m1", "issuing"));
        assertThat(in("pki/ca.pem")).isEqualTo(in("issuing"));
        assertThat(folder().roots()).isEqualTo(in("top"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "cat top m1 issuing # ''",
                "printf '\\357\\273\\277'; cat top; echo Regards; cat issuing m1 | sed 's/$/\\r/' # ''",
                "cat m1 top issuing | iconv -t UTF-16 # ''",
                "openssl crl2pkcs7 -nocrl -certfile all -outform DER # ''",
                "openssl crl2pkcs7 -nocrl -certfile all # ''",
                "openssl crl2pkcs7 -nocrl -certfile all | sed s/PKCS7/CERTIFICATE/ # ''",
                "openssl crl2pkcs7 -nocrl -certfile all | grep -v PKCS7 # ''",
                "openssl pkcs12 -export -nokeys -in all -passout pass: # ''",
                "openssl pkcs12 -export -nokeys -in all -passout pass: -certpbe PBE-SHA1-3DES # ''",
                "openssl pkcs12 -export -nokeys -in all -passout pass:sesame -certpbe PBE-SHA1-3DES # sesame",
                "openssl pkcs12 -export -inkey pki/m1-key.pem -in all -passout pass:sesame # sesame"
            })
    void everyFormGivesTheSameFolder(String script, String password) throws Exception {
        shell("cat issuing top m1 >all; { " + script + "; } >answer");

        assertThat(take(password, "answer").awaited()).containsExactly("billing.pem");
        assertOrdered();
        assertThat(take(password, "answer").written()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"m1.der issuing top", "top issuing m1.der", "issuing m1.der top"})
    void answersMayComeOneAtATime(String order) throws Exception {
        shell("openssl x509 -in m1 -outform DER -out m1.der");
        Stream.of(order.split(" ")).forEach(file -> take("", file));

        assertThat(take("", "billing").awaited()).isEmpty();
        assertOrdered();
        assertThat(folder().leafNames()).containsExactly("billing", "m1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "sign m1 issuing -copy_extensions none # lacks m1.example.test",
                "echo extendedKeyUsage=serverAuth >x; sign m1 issuing -extfile x # does not allow clientAuth",
                "{ echo basicConstraints=CA:TRUE; echo keyUsage=keyCertSign; } >x; sign m1 issuing -extfile x # could let anybody in",
                "sign m1 issuing -days -1 # expired",
                "sign billing issuing # different certificates for billing",
                "root other; sign m1 other; cat other # does not lead to this folder's CA",
                "below second top; sign m1 second # does not lead to this folder's CA",
                "root other; cat other # fits no key",
                "openssl req -x509 $fresh -keyout x -subj /CN=m1 -addext basicConstraints=CA:FALSE -CA issuing -CAkey issuing.key # fits no key",
                "cat pki/m1.csr # it holds none",
                "cat top; head -3 m1 # cut short",
                "openssl x509 -in m1 -outform DER | head -c 99 # No certificate can be read",
                "openssl pkcs12 -export -nokeys -in m1 -passout pass:sesame # needs a password"
            })
    void oneBadFileKeepsTheGoodOnesOutToo(String script, String complaint) throws Exception {
        shell("{ " + script + "; } >answer");
        List<Path> before = LocalFiles.entries(work.resolve("pki"));

        assertThatThrownBy(() -> take("", "billing", "issuing", "top", "answer"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(complaint);
        assertThat(LocalFiles.entries(work.resolve("pki"))).isEqualTo(before);
    }

    @Test
    void aSecondIssuingCaIsTakenOnlyUntilTheFolderCanBeInUse() throws Exception {
        FolderIssuer.fill(
                folder(),
                new Issuer(Optional.empty(), Instant.now()),
                false,
                issuer -> issuer.requestClient("client", new Issuer.Subject("client", "", List.of())));
        shell("below second top; below third top; sign client second >client; sign billing third >billing");
        take("", "m1", "issuing", "top");

        assertThat(take("", "client", "second").trusted()).isEqualTo(in("second"));
        assertThatThrownBy(() -> take("", "billing", "third")).hasMessageContaining("does not lead");
        assertThat(in("pki/ca.pem")).containsExactlyInAnyOrderElementsOf(in("issuing", "second"));
    }

    @Test
    void theFolderRemembersASubjectAndAKindOfKey() throws Exception {
        shell("""
                mkdir profiles
                printf 'key=RSA-2048\nlifetime=9d\nusages=clientAuth\nsubject=C=DE, O=Example, CN={name}.apps' >profiles/client.properties
                """);
        FolderIssuer.fill(
                folder(),
                new Issuer(Optional.of(work.resolve("profiles")), Instant.now()),
                false,
                issuer -> issuer.client("first", "first", true));
        FolderIssuer.fill(folder(), new Issuer(Optional.empty(), Instant.now()), false, issuer -> {
            issuer.client("a,O=b", "a,O=b", true);
            issuer.client("nameless", "", true);
        });
        shell(
                "echo extendedKeyUsage=serverAuth,clientAuth >x; sign a_O_b issuing -extfile x >a; sign nameless issuing >b; sign first issuing -subj /CN=root >c");
        take("", "a", "b", "issuing");

        assertThat(Application.in(folder(), List.of()))
                .allMatch(application ->
                        application.pair().key().key().orElseThrow().isRsa())
                .map(application -> application.leaf().subject())
                .containsExactly("C=DE,O=Example,CN=a\\,O\\=b.apps", "C=DE,O=Example");
        assertThatThrownBy(() -> take("", "c")).hasMessageContaining("not \"first.apps\"");
    }

    @Test
    void aPrivatePeerCaSignsInPlaceOfTheSignCommand() {
        take("", "m1", "issuing", "top");
        SignCommand command = new SignCommand(
                "echo $ETCDTLS_PROFILE >>asked; openssl x509 -req -CA issuing -CAkey issuing.key -copy_extensions copy",
                work);
        FolderIssuer.fill(
                folder().signedBy(Optional.of(command)),
                new Issuer(Optional.empty(), Instant.now()),
                false,
                issuer -> issuer.issueMember(new FolderIssuer.Names("m2", List.of(), List.of("192.0.2.2")), Map.of()));

        assertThat(work.resolve("asked")).hasContent("server");
        assertThat(Authorities.vouchFor(in("pki/peer-ca.pem"), in("pki/m2-peer.pem")))
                .isTrue();
    }
}
