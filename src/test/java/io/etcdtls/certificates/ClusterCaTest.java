package io.etcdtls.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Usage;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No repair, default folder or bridge between CAs changes who gets in. */
class ClusterCaTest {
    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());
    private final Pair old = issuer.authority("etcd CA");
    private final Pair next = issuer.authority("etcd CA");
    private final List<Certificate> both =
            List.of(next.chain().get(0), old.chain().get(0));

    @TempDir
    Path work;

    private Pair leaf(Pair ca) {
        return issuer.leaf(new Issuer.Subject("server", "", List.of("192.0.2.1")), ca);
    }

    private Node member(int n, Pair ca, List<Certificate> trusted) {
        return TlsMembers.secure(n, leaf(ca), trusted);
    }

    private static Survey cluster(String id, Node... nodes) {
        return TlsMembers.cluster(id, Optional.empty(), nodes);
    }

    /** What each member's client port trusts after a rescue with leaves of this CA. */
    private List<List<Certificate>> rescued(Survey survey, Pair ca, List<Certificate> caFile) {
        Supply kept =
                MemberTrust.kept(survey, TlsMembers.offering(survey, leaf(ca), caFile), CertificateFolder.at(work));
        return survey.nodes().stream()
                .map(node -> kept.of(node.name(), Side.CLIENT).authorities())
                .toList();
    }

    @Test
    void aRescueRefusesACaThatMostMembersDoNotTrust() {
        Survey survey =
                cluster("c1", member(1, old, both), member(2, next, next.chain()), member(3, next, next.chain()));
        assertThatThrownBy(() -> rescued(survey, old, old.chain())).hasMessageContaining("do not trust that CA");
        assertThat(rescued(survey, next, both)).containsExactly(both, next.chain(), next.chain());
    }

    @Test
    void aRescueDuringAChangeOfCaKeepsBothAndDoesNotGoBack() {
        Survey survey = cluster("c1", TlsMembers.secure(1, bridged(Instant.now().plusSeconds(600)), both));
        assertThat(rescued(survey, next, next.chain())).containsExactly(both);
        assertThatThrownBy(() -> rescued(survey, old, old.chain())).hasMessageContaining("show another CA");
    }

    @Test
    void aMemberThatLostItsFilesGetsWhatTheOthersTrust() {
        Survey survey = cluster("c1", member(1, next, both), TlsMembers.plain(2));
        Supply kept = MemberTrust.kept(
                survey, TlsMembers.offering(survey, leaf(next), next.chain()), CertificateFolder.at(work));
        assertThat(kept.of("m2", Side.PEER).authorities()).isEqualTo(both);
    }

    private CertificateFolder issue(Survey survey, boolean newCa) {
        CertificateFolder folder = CertificateFolder.at(work.resolve("pki"));
        return FolderIssuer.fill(
                        folder,
                        issuer,
                        false,
                        filling -> new MemberIssuer(survey, folder).issue(filling, newCa, Addressing.NONE))
                .folder();
    }

    @Test
    void aClusterThatTrustsACaGetsANewOneOnlyWhenAsked() {
        Survey survey = cluster("c1", member(1, old, old.chain()));
        assertThatThrownBy(() -> issue(survey, false)).hasMessageContaining("trust a CA already");
        assertThat(work).isEmptyDirectory();
        assertThat(issue(survey, true).has("ca", "")).isTrue();
    }

    @Test
    void aFolderServesOneClusterEvenAfterARestore() {
        CertificateFolder folder = issue(cluster("c1", TlsMembers.plain(1)), false);
        assertThatThrownBy(() -> issue(cluster("c2", TlsMembers.plain(1)), false))
                .hasMessageContaining("belongs to cluster c1");
        assertThat(issue(cluster("c1", TlsMembers.plain(2)), false).has("cert", "m2"))
                .isTrue();
        assertThat(issue(cluster("c2", member(3, old, folder.read("ca", "").certificates())), false)
                        .has("cert", "m3"))
                .isTrue();
    }

    @Test
    void aFolderWithNoMarkIsKnownByItsLeavesAndByThePlansBesideIt() throws IOException {
        CertificateFolder folder = issue(cluster("c1", TlsMembers.plain(1)), false);
        Files.delete(folder.folder().resolve(FolderOwner.MARK));
        assertThatThrownBy(() -> issue(cluster("c2", TlsMembers.plain(2)), false))
                .hasMessageContaining("belongs to another cluster");
        Files.writeString(
                work.resolve("staging.yaml"), "version: 1\ncluster-id: c1\nmembers:\n  - {name: m1, host: m1}\n");
        assertThatThrownBy(() -> issue(cluster("c2", TlsMembers.plain(1)), false))
                .hasMessageContaining("belongs to cluster c1");
        assertThat(issue(cluster("c1", TlsMembers.plain(1), TlsMembers.plain(2)), false)
                        .has("cert", "m2"))
                .isTrue();
    }

    private Pair bridged(Instant until) {
        Pair pair = leaf(next);
        return new Pair(
                PemFile.of(
                        "m.pem",
                        Certificate.pem(pair.chain())
                                + issuer.crossSign(next.chain().get(0), old, until)
                                        .pem()),
                pair.key());
    }

    private CertificateFolder oldFolder() throws IOException {
        Path folder = Files.createDirectory(work.resolve("pki"));
        Files.writeString(folder.resolve("ca.pem"), Certificate.pem(old.chain()));
        Files.writeString(
                folder.resolve("ca-key.pem"), old.key().key().orElseThrow().pem());
        return CertificateFolder.at(folder);
    }

    /** The chain that the member shows once it has a new leaf of the next CA. */
    private List<Certificate> shown(CertificateFolder planned, Node node) {
        Survey survey = cluster("c1", node);
        Supply supply = TlsMembers.offering(survey, leaf(next), next.chain());
        return CrossSignedCa.between(planned, survey, supply)
                .appliedTo(survey, supply)
                .orPresent(node, Side.CLIENT)
                .chain();
    }

    @Test
    void theCrossSignedCaVouchesForServersAndEndsWithTheirLeaves() throws IOException {
        Node node = member(1, old, old.chain());
        List<Certificate> chain = shown(oldFolder(), node);
        assertThat(node.verifier(old.chain()).accepts(chain, Usage.SERVER)).isTrue();
        assertThat(node.verifier(old.chain()).accepts(chain, Usage.CLIENT)).isFalse();
        // The JSON gateway dials with this chain, at a member that trusts both.
        assertThat(node.verifier(both).accepts(chain, Usage.CLIENT)).isTrue();
        assertThat(chain.get(1).notAfter()).isEqualTo(chain.get(0).notAfter());
    }

    @Test
    void aRenewalSignsItAgainWhereTheOldKeyIsAtHand() throws IOException {
        Pair served = bridged(Instant.now().plusSeconds(600));
        Node node = TlsMembers.secure(1, served, both);
        CertificateFolder planned = CertificateFolder.at(work.resolve("pki-new"));
        assertThat(shown(planned, node)).endsWith(served.chain().get(1));
        oldFolder();
        List<Certificate> chain = shown(planned, node);
        assertThat(chain.get(1).notAfter()).isEqualTo(chain.get(0).notAfter());
        assertThat(node.verifier(old.chain()).accepts(chain, Usage.SERVER)).isTrue();
    }
}
