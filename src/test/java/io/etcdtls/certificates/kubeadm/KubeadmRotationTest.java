package io.etcdtls.certificates.kubeadm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.certificates.CrossSignedCa;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planner.Planner;
import io.etcdtls.planner.RescuePlanner;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.Wanted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubeadmRotationTest {
    private static final Url API = new Url("https", "127.0.0.1", 6443);

    private KubeadmHost host;
    private CertificateFolder next;

    @BeforeEach
    void issue(@TempDir Path root, @TempDir Path folder) {
        host = new KubeadmHost(root);
        next = CertificateFolder.at(folder);
        new FolderIssuer(next, host.issuer).issueSuccessors(KubeadmSubjects.of(host.survey(), Addressing.NONE));
    }

    @Test
    void aServerThatIsNamedLikeAUserGetsAnotherNameSinceKubeadmNeedsOne() {
        Pair root = host.issuer.leaf(new Issuer.Subject("server", "root", List.of("192.0.2.1")), host.authority);
        host.put(KubeadmHost.PKI + "/etcd/server.crt", Certificate.pem(root.chain()));
        Issuer.Subject server =
                KubeadmSubjects.of(host.survey(), Addressing.NONE).get(0).subject();
        assertThat(host.issuer.leaf(server, host.authority).chain().get(0).subject())
                .matches("O=etcd,OU=server,CN=etcd-server-[-0-9a-f]+");
    }

    @Test
    void kubeadmCanReadEveryStageAndAnUndoRestoresIt() throws IOException {
        List<String> subjects = subjects();
        String original = Files.readString(host.local(KubeadmHost.CA_KEY));

        Schedule rotation = carryOut(RunKind.ROTATE);

        assertThat(rotation.steps())
                .extracting(Step::title)
                .containsExactly("trust both CAs", "new certificates, replace kubeadm's CA key");
        assertThat(rotation.steps()).extracting(Step::restart).containsExactly(true, false);
        assertThat(rotation.steps()).allMatch(step -> step.after().settings().isEmpty());
        assertThat(rotation.steps().get(1).serves())
                .containsEntry(Side.PEER, leaf("etcd/peer").fingerprint());
        assertThat(subjects()).isEqualTo(subjects);
        assertThat(leaf("etcd/server").names()).contains("etcd.example");
        assertThat(accepts(host.authority.chain(), "etcd/server"))
                .as("a client of the old CA")
                .isTrue();
        assertThat(plan(RunKind.ROTATE, List.of()).steps()).isEmpty();

        Schedule drop = carryOut(RunKind.DROP_OLD_CA);

        assertThat(host.pair("etcd/ca").chain()).isEqualTo(next.read("ca", "").certificates());
        assertThat(host.pair("etcd/server").chain()).hasSize(1);
        assertThat(plan(RunKind.DROP_OLD_CA, List.of()).steps()).isEmpty();

        host.apply(drop, drop.steps().get(0).before());
        host.apply(rotation, rotation.steps().get(0).before());
        assertThat(host.local(KubeadmHost.CA_KEY)).hasContent(original);
        assertReadable();
    }

    @Test
    void aRenewalBorrowsTheHostsKeyAndKeepsTheBridgeToTheOldCa(@TempDir Path folder) throws IOException {
        carryOut(RunKind.ROTATE);
        Certificate before = leaf("apiserver-etcd-client");
        next = CertificateFolder.at(folder);
        new FolderIssuer(next, host.issuer)
                .issueSuccessors(
                        KubeadmSubjects.of(host.survey(), Addressing.NONE),
                        KubeadmSubjects.signer(host.survey()).orElseThrow(),
                        Optional.empty());

        assertThat(carryOut(RunKind.ROTATE).steps()).extracting(Step::title).containsExactly("new certificates");
        assertThat(folder.resolve("ca-key.pem")).doesNotExist();
        assertThat(leaf("apiserver-etcd-client")).isNotEqualTo(before);
        assertThat(accepts(host.authority.chain(), "etcd/server")).isTrue();
    }

    @Test
    void aHostWithoutTheCasKeyGetsNone() throws IOException {
        Files.delete(host.local(KubeadmHost.CA_KEY));

        Schedule schedule = carryOut(RunKind.ROTATE);

        assertThat(host.local(KubeadmHost.CA_KEY)).doesNotExist();
        assertThat(schedule.contents().values())
                .doesNotContain(Blob.of(Files.readString(next.folder().resolve("ca-key.pem"))));
    }

    @Test
    void aCaThatComesWithoutItsKeyTakesTheStaleOneAway() throws IOException {
        Files.delete(next.folder().resolve("ca-key.pem"));

        assertThat(new KubeadmPairs(host.survey(), supply(), next, Instant.now()).notices())
                .singleElement()
                .asString()
                .contains("is removed", "renew no etcd certificate");
        carryOut(RunKind.ROTATE);
        assertThat(host.local(KubeadmHost.CA_KEY)).doesNotExist();
    }

    @Test
    void aClientPairIsIssuedIfTheFolderLacksItAndRefusedIfItCannotBe() throws IOException {
        Files.delete(next.folder().resolve("a-apiserver-etcd-client.pem"));
        Path key = Files.move(next.folder().resolve("ca-key.pem"), next.folder().resolve("away"));
        assertThatThrownBy(() -> plan(RunKind.ROTATE, List.of())).hasMessageContaining("Add apiserver-etcd-client.pem");

        Files.move(key, next.folder().resolve("ca-key.pem"));
        carryOut(RunKind.ROTATE);
        assertThat(leaf("apiserver-etcd-client").commonName()).isEqualTo("kube-apiserver-etcd-client");
    }

    @Test
    void aFolderWithAPeerCaOrAWrongKeyIsRefused(@TempDir Path folder) throws IOException {
        Files.copy(
                host.local(KubeadmHost.CA_KEY),
                next.folder().resolve("ca-key.pem"),
                StandardCopyOption.REPLACE_EXISTING);
        assertThatThrownBy(() -> plan(RunKind.ROTATE, List.of())).hasMessageContaining("cannot sign with this file");

        next = CertificateFolder.at(folder);
        new FolderIssuer(next, host.issuer)
                .issueMembers(List.of(host.survey().names(host.survey().nodes().get(0))));
        assertThatThrownBy(() -> plan(RunKind.ROTATE, List.of())).hasMessageContaining("one etcd CA");
    }

    @Test
    void aCaFileThatLinksToAnotherIsNotWrittenThrough() throws IOException {
        Files.move(host.local(KubeadmHost.CA), host.local(KubeadmHost.PKI + "/ca.crt"));
        Files.createSymbolicLink(host.local(KubeadmHost.CA), Path.of("../ca.crt"));

        assertThatThrownBy(() -> plan(RunKind.ROTATE, List.of())).hasMessageContaining("more than etcd");
    }

    @Test
    void filesThatOnlyBearKubeadmsNamesAreNotItsOwn() throws IOException {
        Files.delete(host.local(KubeadmHost.PKI + "/apiserver-etcd-client.crt"));
        Files.delete(host.local(KubeadmHost.PKI + "/etcd/healthcheck-client.crt"));

        assertThat(KubeadmSubjects.of(host.survey(), Addressing.NONE)).isEmpty();
    }

    @Test
    void aRescueRepairsInKubeadmsFiles() throws IOException {
        host.put(KubeadmHost.PKI + "/etcd/peer.crt", "");

        assertThat(carryOut(RunKind.RESCUE).steps())
                .isNotEmpty()
                .allMatch(step -> step.after().settings().isEmpty());
        assertThat(host.pair("etcd/ca").leaf())
                .isEqualTo(next.authority(Side.CLIENT).leaf());
    }

    @Test
    void anApiServerInAPodIsRestartedBeforeTheLeavesAndBeforeTheDrop() throws IOException {
        assertThat(plan(RunKind.ROTATE, List.of(apiServer(true, false))).steps())
                .extracting(Step::apiServer)
                .containsExactly(Optional.empty(), Optional.of(API), Optional.empty());
        assertThat(trust(apiServer(true, false)).obstacle(false, false)).isEmpty();
        carryOut(RunKind.ROTATE);

        assertThat(plan(RunKind.ROTATE, List.of(apiServer(true, true))).steps()).isEmpty();
        assertThat(plan(RunKind.DROP_OLD_CA, List.of(apiServer(true, true))).steps())
                .extracting(Step::apiServer)
                .containsExactly(Optional.of(API), Optional.empty());
    }

    @Test
    void anyOtherApiServerHoldsTheRotationUpUntilItHasReadTheNewCa() throws IOException {
        ApiServerTrust first = trust(apiServer(false, false));
        assertThat(first.obstacle(true, false)).isEmpty();
        assertThat(first.obstacle(false, false)).isPresent();
        assertThat(first.awaitsTrustStage()).isTrue();
        carryOut(RunKind.ROTATE);

        ApiServerTrust stale = trust(apiServer(false, true));
        assertThat(stale.obstacle(true, true).orElseThrow().remedy()).contains("sudo systemctl restart api.service");
        assertThat(stale.awaitsTrustStage()).isFalse();
        assertThat(trust(apiServer(false, false)).obstacle(true, true)).isEmpty();
    }

    @Test
    void aClusterOnTlsIsAdoptedAsItIs() {
        assertThat(FoundGoal.onTls(host.survey())).isTrue();
        assertThat(FoundGoal.forPlan(host.survey())).isEqualTo(Goal.of(Goal.Plaintext.CLOSE));
    }

    private ApiServer apiServer(boolean inPod, boolean stale) {
        return new ApiServer(
                7, API, inPod, inPod ? "" : "api.service", host.pair("etcd/ca").certificate(), true, stale, "");
    }

    private ApiServerTrust trust(ApiServer server) {
        return new ApiServerTrust(host.survey(), supply(), Map.of("a", List.of(server)));
    }

    private Supply supply() {
        return TlsMembers.supply(host.survey(), next::credentials);
    }

    private Schedule plan(RunKind kind, List<ApiServer> apiServers) {
        Survey survey = host.survey();
        Supply supply = kind == RunKind.ROTATE
                ? CrossSignedCa.between(CertificateFolder.at(next.folder().resolve("none")), survey, supply())
                        .appliedTo(survey, supply())
                : supply();
        Wanted replaced = TlsMembers.asObserved(survey).replacing(survey, supply);
        Wanted wanted = new KubeadmPairs(survey, supply, next, Instant.now())
                .appliedTo(
                        kind == RunKind.DROP_OLD_CA ? replaced.droppingOldCas(survey) : replaced,
                        Map.of("a", apiServers));
        return kind == RunKind.RESCUE ? RescuePlanner.plan(survey, wanted) : Planner.plan(survey, wanted);
    }

    private Schedule carryOut(RunKind kind) throws IOException {
        Schedule schedule = plan(kind, List.of());
        for (Step step : schedule.steps()) {
            host.apply(schedule, step.after());
            assertReadable();
        }
        return schedule;
    }

    /** kubeadm goes by the first certificate of ca.crt alone. */
    private void assertReadable() {
        Pair authority = host.pair("etcd/ca");
        if (authority.key().present()) {
            assertThat(authority.defects()).isEmpty();
        }
        assertThat(KubeadmHost.LEAVES)
                .allMatch(stem -> host.pair(stem).defects().isEmpty()
                        && accepts(authority.chain().subList(0, 1), stem));
    }

    private boolean accepts(List<Certificate> authorities, String stem) {
        return new Verifier(authorities, Instant.now(), GoRelease.NEWEST)
                .accepts(host.pair(stem).chain(), stem.endsWith("server") ? Usage.SERVER : Usage.CLIENT);
    }

    private Certificate leaf(String stem) {
        return host.pair(stem).leaf().orElseThrow();
    }

    private List<String> subjects() {
        return KubeadmHost.LEAVES.stream().map(stem -> leaf(stem).subject()).toList();
    }
}
