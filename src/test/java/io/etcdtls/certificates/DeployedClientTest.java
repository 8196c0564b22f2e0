package io.etcdtls.certificates;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.host.Output;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.ClientSetup;
import io.etcdtls.survey.Expiry;
import io.etcdtls.survey.MemberRuntime;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The host's script runs on this machine, and takes the test's own process for the client. */
class DeployedClientTest {
    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());
    private final Pair ca = issuer.authority("ca");
    private final Pair otherCa = issuer.authority("other");
    private final List<String> printed = new ArrayList<>();

    @TempDir
    Path folder;

    private Optional<DeployedClient> read(String hosts, String certificate, String authorities) throws IOException {
        ClientSetup setup = new ClientSetup(
                new ClientList.LocalProcess("m1", (int) ProcessHandle.current().pid(), "", ""),
                ClientSetup.Program.PATRONI,
                ClientSetup.Start.HOST,
                "",
                Map.of("etcd3.hosts", hosts, "etcd3.cert", certificate, "etcd3.cacert", authorities),
                "",
                "db1",
                "0",
                "root",
                false);
        Pair server = issuer.leaf(new Issuer.Subject("server", "", List.of("192.0.2.1")), ca);
        MemberRuntime member = new MemberRuntime(
                Optional.empty(),
                Settings.NONE.with(Map.of("advertise-client-urls", "https://192.0.2.1:2379")),
                Map.of(Side.CLIENT, Credentials.of(server, ca.certificate())),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Map.of());
        return DeployedClient.read(
                script -> {
                    Process shell = new ProcessBuilder("sh", "-c", script.text()).start();
                    String text = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
                    Output output = new Output(0, text, "");
                    output.value("pem").map(Output::decode).ifPresent(printed::add);
                    return output;
                },
                setup,
                List.of(member));
    }

    private String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private String pairFrom(Pair authority) throws IOException {
        Pair pair = issuer.leaf(new Issuer.Subject("client", "", List.of()), authority);
        return file("it's $a.pem", pair.key().key().orElseThrow().pem() + Certificate.pem(pair.chain()));
    }

    @Test
    void itsCertificateAndTheMembersCaAreListedAndItsKeyStaysOnTheHost() throws IOException {
        String pair = pairFrom(ca);
        String bundle = file("ca.pem", Certificate.pem(otherCa.chain()) + Certificate.pem(ca.chain()));
        DeployedClient client = read("lb.test:2379", pair, bundle).orElseThrow();

        assertThat(client.expiries(List.of()))
                .map(expiry -> expiry.member() + " " + expiry.role() + " " + expiry.place())
                .containsExactly("db1 patroni " + pair, "db1 patroni-ca " + bundle);
        assertThat(client.gaps()).isEmpty();
        assertThat(printed).hasSize(2).noneMatch(text -> text.contains("PRIVATE"));
    }

    @Test
    void anotherClustersClientIsLeftOutAndOneWithADroppedCaIsNot() throws IOException {
        String pair = pairFrom(otherCa);
        String trust = file("ca.pem", Certificate.pem(otherCa.chain()));

        assertThat(read("192.0.2.10:2379,192.0.2.1:12379", pair, trust)).isEmpty();
        assertThat(read("192.0.2.9:2379,192.0.2.1:2379", pair, trust)).isPresent();
    }

    @Test
    void anExternalEtcdsApiServerIsAGapUntilThePlanNamesItsHosts() {
        String path = "/etc/kubernetes/pki/apiserver-etcd-client.crt";
        Map<String, String> kubeadm = Map.of("etcd1", path);
        Pair pair = issuer.leaf(new Issuer.Subject("client", "", List.of()), ca);
        Credentials files = Credentials.of(new Pair(PemFile.of(path, pair.chain()), pair.key()), ca.certificate());

        assertThat(DeployedClient.besideKubeadm(List.of(), kubeadm, Set.of()))
                .singleElement()
                .satisfies(unlisted -> {
                    assertThat(unlisted.gaps()).hasSize(1);
                    assertThat(unlisted.trouble(Instant.now()).orElseThrow())
                            .contains("runs no API server", "applications")
                            .doesNotContain("Put the file back");
                });
        assertThat(DeployedClient.besideKubeadm(List.of(), kubeadm, Set.of("etcd1")))
                .isEmpty();
        assertThat(DeployedClient.besideKubeadm(
                        List.of(new DeployedClient("kube-apiserver", "etcd1", false, files)), kubeadm, Set.of()))
                .isEmpty();
        List<DeployedClient> elsewhere = List.of(new DeployedClient("kube-apiserver", "cp1", false, files));
        assertThat(DeployedClient.besideKubeadm(elsewhere, kubeadm, Set.of())).isEqualTo(elsewhere);
        assertThat(DeployedClient.besideKubeadm(
                        List.of(new DeployedClient("billing", "app1", true, files)), kubeadm, Set.of()))
                .hasSize(2);
    }

    @Test
    void aFileThatCannotBeReadIsAGap() throws IOException {
        String missing = folder.resolve("gone.pem").toString();
        String empty = file("ca.pem", "");

        assertThat(read("192.0.2.1", missing, empty).orElseThrow().gaps())
                .map(Expiry.Gap::place)
                .containsExactly(missing, empty);
    }
}
