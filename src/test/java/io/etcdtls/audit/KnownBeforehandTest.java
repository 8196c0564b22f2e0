package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Version;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planner.Planner;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.OfflineSurvey;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.Wanted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What would otherwise show only after a restart. */
class KnownBeforehandTest {
    private static final String DROP_IN = "/etc/systemd/system/etcd.service.d/site.conf";

    @TempDir
    Path root;

    private Survey survey(String version) {
        return OfflineSurvey.of(List.of(root), Version.find(version));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3.5.16 | Environment=ETCD_LOG_LEVEL=error                        | canary-log             | log-level=error
            3.5.16 | Environment=ETCD_LOG_LEVEL=warn                         |                        |
            3.4.30 | Environment=ETCD_LOG_LEVEL=error                        |                        |
            3.4.30 | Environment=ETCD_LOG_LEVEL=error ETCD_LOGGER=zap        | canary-log             | log-level=error
            3.4.30 | Environment=ETCD_LOG_PACKAGE_LEVELS=embed=ERROR         | canary-log             | log-package-levels
            3.5.16 | Environment=ETCD_LOG_OUTPUTS=/dev/null                  | canary-log             | log-outputs
            3.5.16 | Environment=ETCD_LOG_OUTPUTS=etcd.log                   | canary-log             | log-outputs
            3.5.16 | Environment=ETCD_LOG_OUTPUTS=etcd.log,stderr            |                        |
            3.5.16 | StandardOutput=append:/var/log/etcd                     | canary-log             | StandardOutput=
            3.5.16 | StandardOutput=null~StandardError=journal               |                        |
            3.5.16 | StandardError=null~Environment=ETCD_LOG_OUTPUTS=/log    |                        |
            3.5.16 | LogLevelMax=warning                                     | canary-log             | LogLevelMax=
            3.5.16 | LogNamespace=db                                         | canary-log             | LogNamespace=
            3.5.16 | InaccessiblePaths=/srv -/etc/etcdtls/                   | deployment-unsupported | InaccessiblePaths=
            3.5.16 | InaccessiblePaths=/etc/etcd                             |                        |
            3.5.16 | InaccessiblePaths=/etc/etcdtls~InaccessiblePaths=       |                        |
            3.5.16 | TemporaryFileSystem=/etc:ro                             | deployment-unsupported | TemporaryFileSystem=
            3.5.16 | TemporaryFileSystem=/etc~BindReadOnlyPaths=/etc/etcdtls |                        |
            3.5.16 | BindPaths=/srv/etc:/etc                                 | deployment-unsupported | BindPaths=
            3.5.16 | ProtectHome=yes~PrivateTmp=yes                          |                        |
            3.5.16 | RootDirectory=/srv/jail                                 | deployment-unsupported | RootDirectory=
            3.5.16 | DynamicUser=True                                        | deployment-unsupported | DynamicUser=
            3.5.16 | LoadCredential=key:/gone                                | config-malformed       | LoadCredential=
            3.5.16 | LoadCredential=key:/gone~SetCredential=key:spare        |                        |
            """)
    void aMigrationIsRefusedForTheSettingThatWouldFailIt(String version, String lines, String id, String named) {
        new HostCopy(root).debian(HostCopy.PLAIN).service(DROP_IN, lines.split("~"));

        Survey survey = survey(version);
        Wanted closed = TlsMembers.asObserved(survey)
                .securing(survey, survey.nodes(), Goal.of(Goal.Plaintext.CLOSE), Supply.NONE, false);
        List<Finding> errors = Audit.of(new Outlook(survey, Optional.of(closed)), Set.of())
                .only(Finding::error)
                .findings();

        if (id == null) {
            assertThat(errors).isEmpty();
        } else {
            assertThat(errors).singleElement().satisfies(error -> {
                assertThat(error.id().id()).isEqualTo(id);
                assertThat(error.message()).contains(named);
            });
        }
    }

    @Test
    void aPairThatSystemdCopiesIsRotatedWithARestart(@TempDir Path next) {
        new HostCopy(root)
                .issued()
                .debian(HostCopy.SECURE.replace("ETCD_KEY_FILE=/pki/a-key.pem\n", ""))
                .service(DROP_IN, "LoadCredential=key:/pki/a-key.pem", "Environment=ETCD_KEY_FILE=%d/key");
        new HostCopy(next).issued();

        Survey survey = TlsMembers.listed(survey("3.5.16"));
        Supply renewed = TlsMembers.supply(survey, CertificateFolder.at(next.resolve("pki"))::credentials);
        List<Step> steps = Planner.plan(survey, TlsMembers.asObserved(survey).replacing(survey, renewed))
                .steps();

        assertThat(new HostCopy(root).audit()).noneMatch(Finding::error);
        assertThat(steps).allMatch(Step::restart);
        assertThat(steps.get(steps.size() - 1).after().settings())
                .containsEntry("key-file", "/etc/etcdtls/a/server-key.pem");
    }

    @Test
    void aRevocationListIsReadAsEtcdReadsIt(@TempDir Path other) throws IOException {
        HostCopy host = new HostCopy(root).issued().debian(HostCopy.SECURE + "ETCD_CLIENT_CRL_FILE=/pki/crl.pem\n");
        assertThat(host.verdicts()).contains("warning cert-revoked");

        // Another CA signs the list, since etcd goes by the serial number alone.
        OpensslPki pki = OpensslPki.sound(other, 1);
        Files.writeString(other.resolve("index"), "");
        String config = Files.writeString(
                        other.resolve("crl.cnf"),
                        "[ca]\ndefault_ca=x\n[x]\ndefault_md=sha256\ndefault_crl_days=1\ndatabase=%s\ncertificate=%s\nprivate_key=%s\n"
                                .formatted(other.resolve("index"), pki.cert("ca"), pki.key("ca")))
                .toString();
        String list = host.local("/pki/crl.pem").toString();
        pki.openssl("ca", "-config", config, "-gencrl", "-out", list);
        assertThat(host.places(FindingId.CERT_REVOKED)).isEmpty();

        // From 3.6, etcd reads only DER of version 2. OpenSSL writes version 2 once a list has a number.
        String numbered = Files.writeString(
                        other.resolve("numbered.cnf"),
                        Files.readString(Path.of(config)) + "crlnumber="
                                + Files.writeString(other.resolve("number"), "01\n"))
                .toString();
        String pem = other.resolve("list.pem").toString();
        for (String version : List.of(config, numbered)) {
            pki.openssl("ca", "-config", version, "-gencrl", "-out", pem);
            for (String form : List.of("PEM", "DER")) {
                pki.openssl("crl", "-in", pem, "-outform", form, "-out", list);
                assertThat(host.places(FindingId.CERT_REVOKED)).isEmpty();
                assertThat(host.audit("3.6.14").stream().anyMatch(finding -> finding.id() == FindingId.CERT_REVOKED))
                        .as(form + " from " + version)
                        .isEqualTo(form.equals("PEM") || version.equals(config));
            }
        }

        pki.openssl("ca", "-config", config, "-revoke", host.local("/pki/a.pem").toString());
        pki.openssl("ca", "-config", config, "-gencrl", "-out", list);
        assertThat(host.verdicts()).contains("error cert-revoked");
        assertThat(host.places(FindingId.CERT_REVOKED)).containsExactly("/pki/a.pem");
    }
}
