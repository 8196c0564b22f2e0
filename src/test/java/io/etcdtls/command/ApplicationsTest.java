package io.etcdtls.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.Applications;
import io.etcdtls.certificates.kubeadm.KubeadmHost;
import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Expiry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApplicationsTest {
    @TempDir
    Path root;

    private KubeadmHost host;
    private CertificateFolder present;
    private Applications applications;

    /** A folder under the CA that the host trusts, with two applications beside the members' pairs. */
    @BeforeEach
    void issue() throws IOException {
        host = new KubeadmHost(root.resolve("host"));
        present = CertificateFolder.at(root.resolve("pki"));
        Files.createDirectories(present.folder());
        Files.copy(host.local(KubeadmHost.CA), present.folder().resolve("ca.pem"));
        Files.copy(host.local(KubeadmHost.CA_KEY), present.folder().resolve("ca-key.pem"));
        issuer(present).issueSuccessors(KubeadmSubjects.of(host.survey(), Addressing.NONE));
        issuer(present).client("billing team", "billing team", false);
        issuer(present).client("patroni", "", false);
        applications = applications(present);
    }

    private Applications applications(CertificateFolder folder) {
        return new Applications(
                PlanReader.parse(
                                root.resolve("plan.yaml"),
                                "version: 1\ncluster-id: \"1\"\nmembers: [{name: a, host: a}]\n")
                        .with(new Plan.Certificates(folder, true, false)),
                host.survey());
    }

    private FolderIssuer issuer(CertificateFolder folder) {
        return new FolderIssuer(folder, host.issuer);
    }

    private CertificateFolder underANewCa() {
        CertificateFolder next = CertificateFolder.at(root.resolve("next"));
        issuer(next).issueSuccessors(KubeadmSubjects.of(host.survey(), Addressing.NONE));
        return next;
    }

    @Test
    void aRenewalKeepsEachSubjectAndSaysToHandThePairsOut() throws IOException {
        Files.delete(present.folder().resolve("patroni-key.pem"));
        CertificateFolder next = CertificateFolder.at(root.resolve("next"));
        Files.copy(present.path("ca", ""), Files.createDirectory(next.folder()).resolve("ca.pem"));
        issuer(next).renew(applications.renewableBy(host.authority), host.authority);

        assertThat(applications.in(next)).extracting(Application::name).containsExactly("billing_team", "patroni");
        for (Application renewed : applications.in(next)) {
            Certificate old = Application.named(present, renewed.name()).leaf();
            assertThat(renewed.leaf().subject()).isEqualTo(old.subject());
            assertThat(renewed.leaf().sameKey(old)).isFalse();
            assertThat(renewed.pair().defects()).isEmpty();
        }
        assertThat(applications.toHandOut(next).orElseThrow())
                .contains("next/billing_team.pem", "next/patroni-key.pem");
        assertThat(applications.toHandOut(present)).isEmpty();
        assertThat(applications.leftBehind(List.of(), next, false)).isEmpty();
    }

    @Test
    void aStrangersCertificateIsNotRenewed() throws IOException {
        CertificateFolder other = underANewCa();
        issuer(other).client("stranger", "root", false);
        Files.copy(other.folder().resolve("stranger.pem"), present.folder().resolve("stranger.pem"));

        assertThat(applications.renewableBy(host.authority))
                .extracting(Application::name)
                .containsExactly("billing_team", "patroni");
    }

    @Test
    void aNewCaNamesThoseWithoutAPairUntilTheDrop() {
        CertificateFolder next = underANewCa();
        assertThat(applications.leftBehind(List.of(), next, false).orElseThrow())
                .contains(
                        "yet: billing_team, patroni.",
                        "--client 'billing team'\n",
                        "--client patroni --no-common-name");

        issuer(next).client("patroni", "", false);
        assertThat(applications(next).leftBehind(List.of(present), next, true).orElseThrow())
                .contains("yet: billing_team.", "locks them out");

        issuer(next).client("billing team", "billing team", false);
        assertThat(applications(next).leftBehind(List.of(present), next, true)).isEmpty();
    }

    @Test
    void expiryListsThemAndTellsOfOneThatItCannotRead() throws IOException {
        Files.writeString(present.folder().resolve("patroni.pem"), "torn");
        List<Expiry.Gap> gaps = new ArrayList<>();

        assertThat(Expiry.of(present, List.of(), gaps::add))
                .extracting(
                        expiry -> expiry.role() + " " + Path.of(expiry.place()).getFileName())
                .contains("operator client.pem", "application billing_team.pem")
                .doesNotContain("application a.pem", "application client.pem");
        assertThat(gaps)
                .singleElement()
                .extracting(Expiry.Gap::place)
                .asString()
                .endsWith("patroni.pem");
    }

    @Test
    void kubeadmIsNotToldToSplitItsCa() {
        assertThat(Audit.of(host.survey(), Set.of()).findings())
                .filteredOn(finding -> finding.id() == FindingId.PEER_TRUST_SHARED)
                .singleElement()
                .extracting(Finding::remedy)
                .asString()
                .contains("firewall")
                .doesNotContain("peer-ca.pem");
    }
}
