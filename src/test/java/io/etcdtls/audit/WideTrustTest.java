package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.OpensslPki;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WideTrustTest {
    @TempDir
    Path folder;

    private List<String> warnings() {
        return FolderAudit.of(CertificateFolder.at(folder), Instant.now()).findings().stream()
                .filter(finding -> finding.id() == FindingId.TRUST_TOO_WIDE)
                .map(finding -> finding.severity().label() + " " + finding.message() + " " + finding.remedy())
                .toList();
    }

    @Test
    void aRootAboveTheIntermediateWarnsUntilTheRemedyIsFollowed() {
        OpensslPki pki = OpensslPki.sound(folder, 1);
        assertThat(warnings()).isEmpty();

        pki.intermediate("team").issue().member(1).issuer("team").issue().append("m1", "team");
        assertThat(warnings()).singleElement().asString().contains("warning", "trusts CN=lab-ca", "If CN=team signs");

        pki.copy("team.pem", "ca.pem");
        assertThat(warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Example Root CA 2, 1", "Example Corp Issuing CA, 1", "kubernetes, 1", "etcd Root CA, 0", "Root CA, 0"})
    void aCaIsJudgedByItsName(String name, int expected) {
        OpensslPki.sound(folder, 1)
                .root("ca")
                .commonName(name)
                .issue()
                .member(1)
                .issue();
        assertThat(warnings()).hasSize(expected);
    }

    @Test
    void aRuleOnNamesThatEtcdIgnoresDoesNotHideTheWarning() {
        HostCopy host = new HostCopy(folder).issued();
        OpensslPki.sound(folder.resolve("corp"), 1)
                .root("ca")
                .commonName("Example Corp Issuing CA")
                .issue();
        String variables = HostCopy.SECURE.replace("=/pki/ca.pem", "=/corp/ca.pem");

        host.debian(variables + "ETCD_CLIENT_CERT_ALLOWED_HOSTNAME=app\n");
        assertThat(host.places(FindingId.TRUST_TOO_WIDE)).isEmpty();

        // Only a config file can set this one.
        host.debian(variables + "ETCD_CLIENT_CERT_ALLOWED_CN=app\n");
        assertThat(host.places(FindingId.TRUST_TOO_WIDE)).containsExactly("/corp/ca.pem");
    }

    @Test
    void whatWeIssueNeverWarnsNotEvenCrossSignedInARotation() {
        OpensslPki old = OpensslPki.sound(folder.resolve("old"), 1);
        Pair oldCa = Pair.local(old.cert("ca"), old.key("ca"));
        Issuer issuer = new Issuer(Optional.empty(), Instant.now());
        Pair ca = issuer.authority("etcd CA");
        Pair leaf = issuer.leaf(new Issuer.Subject("server", "m1", List.of("192.0.2.1")), ca);
        String chain = Certificate.pem(leaf.chain())
                + issuer.crossSign(ca.chain().get(0), oldCa, leaf.chain().get(0).notAfter())
                        .pem();
        List<Finding> findings = new ArrayList<>();

        WideTrustCheck.judge(
                Credentials.of(
                        new Pair(PemFile.of("m1.pem", chain), leaf.key()),
                        PemFile.of("ca.pem", Certificate.pem(oldCa.chain()) + Certificate.pem(ca.chain()))),
                new Report("", findings::add));

        assertThat(findings).isEmpty();
    }

    @Test
    void aBundleThatNoHandshakeCanListIsAnError() {
        Issuer issuer = new Issuer(Optional.empty(), Instant.now());
        List<Credentials> files = Stream.of("a", "b")
                .map(letter -> new Credentials(
                        Optional.empty(),
                        Optional.of(PemFile.of(
                                "ca.pem",
                                Certificate.pem(
                                        issuer.authority(letter.repeat(40_000)).chain())))))
                .toList();
        List<Finding> findings = new ArrayList<>();
        WideTrustCheck.requireListable(files.get(0), files.get(0), new Report("", findings::add));
        assertThat(findings).isEmpty();
        WideTrustCheck.requireListable(files.get(0), files.get(1), new Report("", findings::add));
        assertThat(HostCopy.verdicts(findings)).containsExactly("error cert-chain");
    }

    @Test
    void aHostNameOutsideTheCasConstraintsIsLeftOut() {
        OpensslPki.sound(folder, 1)
                .root("ca")
                .extension("nameConstraints", "permitted;DNS:example.test")
                .issue();
        List<String> names = List.of("db", "db.example.test");
        new FolderIssuer(CertificateFolder.at(folder), new Issuer(Optional.empty(), Instant.now()))
                .issueMembers(List.of(new FolderIssuer.Names("m2", names, List.of(), names)));

        assertThat(CertificateFolder.at(folder)
                        .read("cert", "m2")
                        .certificates()
                        .get(0)
                        .dnsNames())
                .contains("db.example.test")
                .doesNotContain("db");
    }
}
