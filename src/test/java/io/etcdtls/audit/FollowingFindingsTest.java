package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a file begins with the wrong certificate, that is the one error: what that certificate lacks follows from it. */
class FollowingFindingsTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({
        "a, ca.pem a.pem, to the top",
        "a-peer, peer-ca.pem a-peer.pem, to the top",
        "a, ca.pem, Use the key",
        "a, client.pem, Use the key",
        "a-peer, client.pem, Use the key"
    })
    void onAHostAndInAFolder(String name, String parts, String remedy) throws IOException {
        HostCopy host = new HostCopy(root).debian(HostCopy.SECURE).issued();
        StringBuilder text = new StringBuilder();
        for (String part : parts.split(" ")) {
            text.append(Files.readString(host.local("/pki/" + part)));
        }
        host.put("/pki/" + name + ".pem", text.toString());

        for (List<Finding> findings : List.of(
                host.audit(),
                FolderAudit.of(CertificateFolder.at(root.resolve("pki")), Instant.now())
                        .findings())) {
            assertThat(findings)
                    .filteredOn(finding -> finding.id().id().startsWith("cert-"))
                    .singleElement()
                    .satisfies(finding -> {
                        assertThat(finding.id()).isEqualTo(FindingId.CERT_KEY);
                        assertThat(finding.remedy()).contains(remedy);
                    });
        }
    }

    @Test
    void withoutItsKeyTheOrderStillShows() throws IOException {
        HostCopy host = new HostCopy(root).debian(HostCopy.SECURE).issued();
        host.put(
                "/pki/a.pem", Files.readString(host.local("/pki/ca.pem")) + Files.readString(host.local("/pki/a.pem")));
        Files.delete(host.local("/pki/a-key.pem"));

        assertThat(host.audit())
                .filteredOn(Finding::error)
                .extracting(Finding::remedy)
                .hasSize(2)
                .anyMatch(remedy -> remedy.contains("to the top"))
                .noneMatch(remedy -> remedy.contains("Reissue"));
    }

    @Test
    void aSuppliedChainIsJudgedOnceItIsInOrder() {
        Issuer issuer = new Issuer(Optional.empty(), Instant.now());
        Pair ca = issuer.authority("etcd CA");
        Pair elsewhere = issuer.leaf(new Issuer.Subject("peer", "", List.of("192.0.2.9")), ca);
        List<Certificate> reversed =
                List.of(ca.chain().get(0), elsewhere.chain().get(0));

        assertThat(verdicts(new Pair(PemFile.of("m1.pem", reversed), elsewhere.key()), ca))
                .containsExactly("error cert-key");
        assertThat(verdicts(elsewhere, ca)).contains("error cert-san");
    }

    private static List<String> verdicts(Pair supplied, Pair ca) {
        Pair present = new Issuer(Optional.empty(), Instant.now())
                .leaf(new Issuer.Subject("peer", "", List.of("192.0.2.1")), ca);
        Survey survey = TlsMembers.cluster("c1", Optional.empty(), TlsMembers.secure(1, present, ca.chain()));
        Outlook outlook = new Outlook(
                survey,
                Optional.of(TlsMembers.asObserved(survey)
                        .replacing(survey, TlsMembers.offering(survey, supplied, ca.chain()))));
        return HostCopy.verdicts(Audit.of(outlook, Set.of())
                .only(finding -> finding.id().id().startsWith("cert-"))
                .findings());
    }
}
