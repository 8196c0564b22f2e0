package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Version;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.survey.OfflineSurvey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One member's store or revocation list judges another's certificate, and the finding is its owner's. */
class PeerTrustTest {
    @TempDir
    Path folder;

    private OpensslPki pki;

    @BeforeEach
    void issue() {
        pki = OpensslPki.sound(folder.resolve("pki"), 2).root("other").issue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /etc/ssl/certs/ca-certificates.crt | ca | | true
            /etc/pki/tls/certs/ca-bundle.crt | ca | | true
            /etc/ssl/certs/1a2b3c4d.0 | ca | | true
            /etc/ssl/certs/ca-certificates.crt | other | | false
            /opt/not-a-store.pem | other | | true
            /opt/trust.pem | ca | SSL_CERT_FILE=/opt/trust.pem | true
            /opt/trust.pem | other | SSL_CERT_FILE=/opt/trust.pem | false
            /opt/trust/one.pem | other | SSL_CERT_DIR=/none:/opt/trust | false
            """)
    void withNoCaFileTheSystemsStoreCountsIfTheCopyHasOne(String store, String ca, String variable, boolean sound)
            throws IOException {
        assertThat(errors(variable == null ? "" : variable, store, Files.readString(pki.cert(ca))))
                .isEqualTo(sound ? List.of() : List.of("cert-chain m1", "cert-chain m2"));
    }

    @ParameterizedTest
    @CsvSource({"m2, cert-revoked m2", "client,"})
    void aRevokedCertificateIsAnErrorOfItsOwner(String revoked, String error) throws IOException {
        Files.writeString(pki.folder().resolve("index"), "");
        Files.writeString(pki.folder().resolve("config"), """
                [ca]
                default_ca = lab
                [lab]
                database = index
                certificate = ca.pem
                private_key = ca-key.pem
                default_md = sha256
                default_crl_days = 30
                """);
        pki.openssl("ca", "-config", "config", "-revoke", revoked + ".pem");

        assertThat(errors("ETCD_PEER_CRL_FILE=/pki/crl", "/pki/crl", pki.openssl("ca", "-config", "config", "-gencrl")))
                .isEqualTo(Stream.ofNullable(error).toList());
    }

    /** Of two members with no CA file, that each have this variable and this file. */
    private List<String> errors(String variable, String path, String content) throws IOException {
        List<Path> roots = new ArrayList<>();
        for (int n = 1; n <= 2; n++) {
            roots.add(new HostCopy(folder.resolve("m" + n))
                    .debian(HostCopy.PLAIN
                                    .replace("192.0.2.1", "10.77.0.1" + n)
                                    .replace("PEER_URLS=http", "PEER_URLS=https")
                            + """
                            ETCD_NAME=m%d
                            ETCD_INITIAL_CLUSTER=m1=https://10.77.0.11:2380,m2=https://10.77.0.12:2380
                            ETCD_PEER_CERT_FILE=/pki/peer.pem
                            ETCD_PEER_KEY_FILE=/pki/key.pem
                            %s
                            """.formatted(n, variable))
                    .put("/pki/peer.pem", Files.readString(pki.cert("m" + n)))
                    .put("/pki/key.pem", Files.readString(pki.key("m" + n)))
                    .put(path, content)
                    .root());
        }
        List<Finding> findings = Audit.of(OfflineSurvey.of(roots, Version.find("3.5.16")), Set.of())
                .findings();
        assertThat(HostCopy.verdicts(findings)).contains("warning client-auth");
        return findings.stream()
                .filter(Finding::error)
                .map(error -> error.id().id() + " " + error.member())
                .toList();
    }
}
