package io.etcdtls.pki;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.KeyKind;
import io.etcdtls.lab.OpensslPki;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Certificate files as people have them. All come from OpenSSL. */
class FileFormsTest {
    private OpensslPki pki;

    @BeforeEach
    void soundPair(@TempDir Path folder) {
        pki = OpensslPki.sound(folder, 1);
    }

    private Pair pair() {
        return Pair.local(pki.cert("m1"), pki.key("m1"));
    }

    @ParameterizedTest
    @CsvSource({
        "RSA_2048,rsa -traditional,RSA PRIVATE KEY",
        "P256,ec,EC PRIVATE KEY",
        "P521,pkey,PRIVATE KEY",
        "ED25519,pkey,PRIVATE KEY"
    })
    void everyKeyEncodingIsReadAndWrittenBack(KeyKind kind, String command, String label) throws IOException {
        pki.member(1).key(kind).issue().convertKey("m1", command.split(" ", -1));
        assertThat(Files.readString(pki.key("m1"))).startsWith("-----BEGIN " + label);
        assertThat(pair().defects()).isEmpty();

        String before = pki.openssl("pkey", "-in", "m1-key.pem", "-pubout");
        Files.writeString(pki.key("m1"), pair().key().key().orElseThrow().pem());
        assertThat(pki.openssl("pkey", "-in", "m1-key.pem", "-pubout")).isEqualTo(before);
    }

    @Test
    void anEditorsHabitsDoNoHarm() throws IOException {
        List<Certificate> chain = pair().chain();
        String bundle = Files.readString(pki.cert("m1")) + Files.readString(pki.key("m1"));
        for (byte[] form : List.of(
                bundle.getBytes(UTF_8),
                bundle.replace("\n", "\r\n").getBytes(UTF_8),
                ("\uFEFF" + bundle).getBytes(UTF_8),
                bundle.getBytes(UTF_16),
                bundle.indent(4).getBytes(UTF_8),
                bundle.replace("-----\n-----", "----------").strip().getBytes(UTF_8),
                ("Bag Attributes\n" + pki.openssl("x509", "-in", "m1.pem", "-text", "-noout") + bundle + "the end")
                        .getBytes(UTF_8))) {
            Path file = Files.write(pki.folder().resolve("both.pem"), form);
            assertThat(Pair.local(file, file).defects()).isEmpty();
            assertThat(Pair.local(file, file).chain()).hasSize(1).isEqualTo(chain);
        }
    }

    @Test
    void onAHostAByteOrderMarkHidesTheBlockFromGo() throws IOException {
        String pem = Files.readString(pki.cert("m1"));
        assertThat(PemFile.of("file", pem.replace("\n", "\r\n")).certificates()).hasSize(1);
        assertThat(PemFile.of("file", "\uFEFF" + pem).certificateProblem()).contains("byte order mark");
    }

    @Test
    void onAHostABlockCountsOnlyIfItsMarkersHaveTheirOwnLines() throws IOException {
        String leaf = Files.readString(pki.cert("m1"));
        String ca = Files.readString(pki.cert("ca"));
        for (String skipped : List.of(
                ca.strip() + ca,
                ca.strip() + " # ours\n",
                ca.replace("\n-----END", "-----END"),
                ca.replace("\n-----END", "\n  -----END"),
                ca.replace("\n", "\r"),
                ca.replace("\n", "\r\r\n"),
                ca.replace("END CERTIFICATE", "END X509 CRL"))) {
            assertThat(PemFile.of("file", skipped).certificateProblem())
                    .as(skipped)
                    .contains("Go skips the block");
            assertThat(PemFile.of("file", leaf + skipped).certificates())
                    .as(skipped)
                    .isEqualTo(pair().chain());
        }
        assertThat(PemFile.of("file", ca.strip() + ca + leaf.strip()).certificates())
                .isEqualTo(pair().chain());
    }

    @ParameterizedTest
    @CsvSource({
        "x509 -in m1.pem -outform DER,is DER",
        "pkey -in m1-key.pem -outform DER,is DER",
        "pkcs12 -export -in m1.pem -inkey m1-key.pem -passout pass:test,is PKCS#12",
        "pkey -in m1-key.pem -aes256 -passout pass:test,is encrypted",
        "ec -in m1-key.pem -aes256 -passout pass:test,is encrypted",
        "pkey -in m1-key.pem -pubout,holds a PUBLIC KEY"
    })
    void otherFormatsAreNamed(String command, String said) {
        pki.openssl((command + " -out other").split(" ", -1));
        assertThat(PemFile.local(pki.folder().resolve("other")).keyProblem()).contains(said);
    }

    @Test
    void aBundleInTheWrongOrderSaysSo() {
        pki.append("ca", "m1");
        assertThat(Pair.local(pki.cert("ca"), pki.key("m1")).defects())
                .singleElement()
                .matches(defect -> defect.remedy().contains("to the top"));
    }

    @Test
    void aDamagedCertificateOrKeyIsNeverAcceptedAndNeverThrows() throws IOException {
        Verifier verifier = new Verifier(PemFile.local(pki.cert("ca")).certificates(), Instant.now(), GoRelease.NEWEST);
        Pair sound = pair();
        byte[] certificate = der(pki.cert("m1"));
        for (int at = 0; at < certificate.length; at++) {
            PemFile file = PemFile.of("file", PemFile.encode("CERTIFICATE", flipped(certificate, at)));
            List<Defect> defects =
                    new ArrayList<>(file.certificates().isEmpty() ? new Pair(file, sound.key()).defects() : List.of());
            if (defects.isEmpty()) {
                defects.addAll(verifier.judge("file", file.certificates(), Set.of(Usage.values())));
            }
            assertThat(defects).as("byte %d", at).isNotEmpty();
        }
        byte[] key = der(pki.key("m1"));
        for (int length = 0; length < key.length; length++) {
            PemFile file = PemFile.of("file", PemFile.encode("PRIVATE KEY", Arrays.copyOf(key, length)));
            assertThat(new Pair(sound.certificate(), file).defects())
                    .as("%d bytes", length)
                    .isNotEmpty();
        }
    }

    private static byte[] flipped(byte[] bytes, int at) {
        byte[] copy = bytes.clone();
        copy[at] ^= 0x14;
        return copy;
    }

    private static byte[] der(Path file) throws IOException {
        return Base64.getMimeDecoder().decode(Files.readString(file).replaceAll("-----.*-----", ""));
    }
}
