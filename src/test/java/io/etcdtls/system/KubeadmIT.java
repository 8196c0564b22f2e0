package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Side;
import io.etcdtls.lab.ApiServer;
import io.etcdtls.lab.ApiWitness;
import io.etcdtls.lab.Kubeadm;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planfile.PlanReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** kubeadm's own files and static pods, under the writes of a real kube-apiserver. */
class KubeadmIT {
    private static final String PKI = "/etc/kubernetes/pki";
    private static final List<String> LEAVES =
            List.of("etcd/server", "etcd/peer", "etcd/healthcheck-client", "apiserver-etcd-client");
    private static final String FILES =
            "find /etc/kubernetes ! -type d | sort | xargs -I{} sh -c 'sha256sum {}; stat -c \"%a %u %F\" {}'";

    @Test
    void itsEtcdIsAdoptedRenewedAndGivenANewCa(@TempDir Path folder) throws IOException {
        String plan = folder.resolve("plan.yaml").toString();

        try (Lab lab = Lab.builder().layout(Layout.KUBEADM).start()) {
            ApiServer api = ApiServer.inStaticPod(lab, 1);
            Path old = Kubeadm.copyClient(lab, 1, folder.resolve("old"));
            String manifests = lab.must(1, "cat /etc/kubernetes/manifests/*");
            String subjects = subjects(lab);
            String files = lab.must(1, FILES);

            Tool.run("plan", "--host", "m1", "--canary", "1s", "--out", plan).expect(0);
            Path playbook = folder.resolve("kubeadm.yaml");
            Files.writeString(
                    playbook,
                    Files.readString(Path.of("playbooks", "kubeadm.yaml"))
                            .replace(
                                    "\"0\"",
                                    '"' + PlanReader.read(Path.of(plan)).clusterId() + '"'));
            assertThat(Tool.run("migrate", "-f", plan, "--yes").expect(0).words())
                    .contains("Nothing to do");
            assertThat(folder.resolve("pki")).doesNotExist();
            assertThat(Tool.run("certs", "expiry", "-f", playbook.toString())
                            .expect(0)
                            .out())
                    .contains("apiserver-etcd-client.crt", "healthcheck-client.crt");

            Tool.run("certs", "issue", "-f", plan, "--client", "prometheus").expect(0);
            assertThat(Application.named(CertificateFolder.at(folder.resolve("pki")), "prometheus")
                            .isUnder(PemFile.local(old.resolve("ca.pem")).certificates()))
                    .isTrue();
            assertThat(folder.resolve("pki/ca-key.pem")).doesNotExist();
            assertThat(Tool.run("certs", "export", "-f", plan, "prometheus", "--format", "secret")
                            .expect(0)
                            .out())
                    .contains("name: prometheus-etcd-client");
            assertThat(Tool.run("migrate", "-f", plan, "--yes").expect(0).words())
                    .contains("Nothing to do: the cluster is as the plan wants it");

            try (ApiWitness witness = new ApiWitness(api)) {
                long first = api.pid();
                assertThat(Tool.run("rotate", "-f", plan, "--yes").expect(0).words())
                        .contains("0 restarts");
                assertThat(Kubeadm.copyClient(lab, 1, folder.resolve("renewed")).resolve("ca.pem"))
                        .hasSameTextualContentAs(old.resolve("ca.pem"));
                assertThat(Files.mismatch(folder.resolve("renewed/client.pem"), old.resolve("client.pem")))
                        .isNotNegative();
                assertThat(api.pid()).isEqualTo(first);
                Tool.run("rollback", "-f", plan, "--yes").expect(0);
                assertThat(lab.must(1, FILES)).isEqualTo(files);

                assertANameIsAddedUnderKubeadmsCa(lab, Path.of(plan));
                assertThat(lab.must(1, FILES)).isEqualTo(files);

                Result refused =
                        Tool.run("rotate", "-f", plan, "--new-ca", "--yes").expect(3);
                assertThat(refused.err()).contains("error api-server", "--allow-downtime");
                assertThat(lab.must(1, FILES)).isEqualTo(files);
                assertThat(api.pid()).isEqualTo(first);

                ApiServer.inStaticPod(lab, 3).awaitReady();
                Result rotated =
                        Tool.run("rotate", "-f", plan, "--new-ca", "--yes").expect(0);
                assertThat(rotated.words()).contains("key is copied to each host that has " + PKI + "/etcd/ca.key");
                assertThat(api.pid()).isNotEqualTo(first);
                assertKubeadmRenews(lab, 2);
                assertCopiesOfTheCaStopTheDrop(new Desk(lab, folder));
                Tool.run("rotate", "-f", plan, "--drop-old-ca", "--yes").expect(0);
                assertThat(witness.finish().lost()).isZero();
            }

            Path next = PlanReader.read(Path.of(plan)).certificates().folder().folder();
            assertExpiredLeavesAreRescued(lab, plan, next);

            for (int n = 1; n <= lab.members(); n++) {
                assertKubeadmRenews(lab, n);
                assertThat(lab.must(n, "cat " + PKI + "/etcd/ca.crt"))
                        .isEqualTo(Files.readString(next.resolve("ca.pem")));
            }
            lab.assertMutualTls(Kubeadm.copyClient(lab, 1, folder.resolve("by-kubeadm")));
            assertThat(lab.must(1, "cat /etc/kubernetes/manifests/*")).isEqualTo(manifests);
            assertThat(subjects(lab)).isEqualTo(subjects);
            assertThat(Files.readString(Path.of(plan + ".journal")))
                    .doesNotContain(
                            Files.readAllLines(next.resolve("ca-key.pem")).get(2));

            assertAnExternalEtcdNeedsItsApiServersListed(new Desk(lab, folder));
            assertAPodIsEnrolled(new Desk(lab, folder));
        }
    }

    /** Only the Secret's key is looked at, and of a node only its annotation. */
    static void assertCopiesOfTheCaStopTheDrop(Desk desk) {
        String secret = "/registry/secrets/kube-system/kubeadm-certs";
        String node = "/registry/minions/made";
        desk.lab()
                .etcdctl(
                        "put",
                        secret,
                        "{\"apiVersion\":\"v1\",\"kind\":\"Secret\",\"metadata\":{\"name\":\"kubeadm-certs\",\"namespace\":\"kube-system\"}}")
                .expect(0);
        desk.lab()
                .etcdctl(
                        "put",
                        node,
                        "{\"apiVersion\":\"v1\",\"kind\":\"Node\",\"metadata\":{\"name\":\"made\",\"annotations\":{\"cluster.x-k8s.io/cluster-name\":\"east\"}}}")
                .expect(0);

        assertThat(Desk.words(desk.run("rotate", "--drop-old-ca").expect(3)))
                .contains("error ca-copy", "delete secret kubeadm-certs", "Cluster API made the node made");

        desk.lab().etcdctl("del", secret).expect(0);
        desk.lab().etcdctl("del", node).expect(0);
    }

    /** Without an API server's own certificate, the second host is one of an external etcd. */
    static void assertAnExternalEtcdNeedsItsApiServersListed(Desk desk) throws IOException {
        String plan = Files.readString(desk.planFile());
        desk.lab().must(2, "mv " + PKI + "/apiserver.crt /root");
        assertThat(Desk.words(desk.run("rotate", "--if-expires-within", "1d").expect(3)))
                .contains("runs no API server");

        Files.writeString(
                desk.planFile(),
                plan + "applications:\n  - {name: kube-apiserver, hosts: [m1], folder: " + PKI
                        + "/etcd-client, owner: root}\n");
        desk.run("migrate").expect(0);
        assertThat(Tool.run("certs", "expiry", "-f", desk.planFile().toString())
                        .expect(0)
                        .out())
                .contains("etcd-client/kube-apiserver.pem");
        Files.writeString(desk.planFile(), plan);
        desk.lab().must(2, "mv /root/apiserver.crt " + PKI);
    }

    /** The second member is replaced on its own host. Its pod must stay down until the operator has added the member. */
    static void assertAPodIsEnrolled(Desk desk) {
        Lab lab = desk.lab();
        String manifest = "/etc/kubernetes/manifests/etcd.yaml";
        String waiting = "/etc/kubernetes/manifests/.etcdtls/etcd.yaml";
        lab.must(2, "mkdir -p $(dirname " + waiting + ") && mv " + manifest + " " + waiting);
        Desk.await("the pod has stopped", () -> lab.pid(2) == 0);
        lab.changeMembers(
                "remove",
                lab.etcdctl("member", "list").expect(0).out().replaceAll("(?s).*?(\\w+), started, m2.*", "$1"));
        lab.must(2, "rm -r /var/lib/etcd/*");
        String original = lab.must(2, "cat " + waiting);

        desk.run("enroll", "--host", "m2").expect(0);
        desk.run("rollback").expect(0);
        assertThat(lab.must(2, "test ! -e " + manifest + " && cat " + waiting)).isEqualTo(original);

        String printed = desk.run("enroll", "--host", "m2").expect(0).out();
        assertThat(lab.must(2, "test ! -e " + manifest + " && cat " + waiting))
                .contains("initial-cluster-state=existing");
        lab.changeMembers(
                printed.replaceAll("(?s).*etcdctl member (.*?)\n.*", "$1").split(" "));
        lab.must(2, printed.replaceAll("(?s).*sudo (mv .*?)\n.*", "$1"));
        lab.awaitHealthy();
        assertThat(lab.etcdctl("member", "list").expect(0).out()).contains("started, m2, https://");
    }

    private static void assertANameIsAddedUnderKubeadmsCa(Lab lab, Path plan) throws IOException {
        String original = Files.readString(plan);
        String others = "cd " + PKI + "/etcd && sha256sum ca.* peer.* healthcheck-client.*";
        String untouched = lab.must(2, others);
        long process = lab.pid(2);
        Files.writeString(plan, original.replace("certificates:\n", "certificates:\n  names: [etcd.example.test]\n"));

        Tool.run("status", "-f", plan.toString(), "--check").expect(3);
        Tool.run("migrate", "-f", plan.toString(), "--yes").expect(0);

        assertThat(PemFile.of("server.crt", lab.must(2, "cat " + PKI + "/etcd/server.crt"))
                        .certificates()
                        .get(0)
                        .names())
                .contains("etcd.example.test", lab.address(2));
        assertThat(lab.must(2, others)).isEqualTo(untouched);
        assertThat(lab.pid(2)).isEqualTo(process);
        Tool.run("rollback", "-f", plan.toString(), "--yes").expect(0);
        Files.writeString(plan, original);
    }

    /** Every leaf expires, on the hosts and in the plan's folder, while etcd goes on running. */
    private static void assertExpiredLeavesAreRescued(Lab lab, String plan, Path folder) throws IOException {
        Pair ca = CertificateFolder.at(folder).authority(Side.CLIENT);
        List<Path> leaves = new ArrayList<>();
        for (int n = 1; n <= lab.members(); n++) {
            for (String stem : LEAVES) {
                leaves.add(lab.root(n).resolve(PKI.substring(1)).resolve(stem + ".crt"));
            }
        }
        try (Stream<Path> files = Files.list(folder)) {
            files.filter(file -> file.toString().matches(".*/(m\\d.*|client)(?<!-key)\\.pem"))
                    .forEach(leaves::add);
        }
        // The leaves keep their lifetimes of a year or two, which began ten years ago.
        Issuer longAgo = Issuer.renewing(Instant.now().minus(Duration.ofDays(3650)));
        for (Path file : leaves) {
            Certificate present =
                    PemFile.of("leaf", Files.readString(file)).certificates().get(0);
            Pair expired =
                    longAgo.leaf(new Issuer.Subject("peer", "", present.names(), Optional.of(present), false), ca);
            Files.writeString(file, Certificate.pem(expired.chain()));
            Files.writeString(
                    Path.of(file.toString().replaceFirst("\\.pem$", "-key.pem").replaceFirst("\\.crt$", ".key")),
                    expired.key().key().orElseThrow().pem());
        }
        long pid = lab.pid(2);

        assertThat(Tool.run("rescue", "-f", plan, "--yes").expect(0).words()).contains("expired", "whole again");

        assertThat(lab.pid(2)).isEqualTo(pid);
        Tool.run("certs", "expiry", "-f", plan).expect(0);
    }

    /** The last phases are those with which a join or an upgrade checks the files that it finds. */
    private static void assertKubeadmRenews(Lab lab, int n) {
        String config = " --config /root/kubeadm.yaml";
        List<String> leaves = List.of("etcd-server", "etcd-peer", "etcd-healthcheck-client", "apiserver-etcd-client");
        // The lab makes no kubeconfig files, so those are reported as missing.
        assertThat(lab.must(n, "kubeadm certs check-expiration" + config + " | grep etcd"))
                .contains(leaves)
                .doesNotContain("MISSING");
        for (String leaf : leaves) {
            lab.must(n, "kubeadm certs renew " + leaf + config);
        }
        assertThat(lab.must(n, "kubeadm init phase certs all" + config)).doesNotContain("Generating");
    }

    private static String subjects(Lab lab) {
        return LEAVES.stream()
                .map(stem -> PemFile.of(stem, lab.must(1, "cat " + PKI + "/" + stem + ".crt"))
                        .certificates()
                        .get(0)
                        .subject())
                .collect(Collectors.joining("\n"));
    }
}
