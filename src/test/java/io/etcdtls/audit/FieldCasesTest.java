package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.OpensslPki;
import io.etcdtls.survey.OfflineSurvey;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Deployments as people have them, each with the fault that its owner went looking for. */
class FieldCasesTest {
    private static final String KUBEADM = """
            apiVersion: v1
            kind: Pod
            metadata: {name: etcd}
            spec:
              hostNetwork: true
              containers:
              - name: etcd
                image: registry.example.test/etcd:3.5.15-0
                command:
                - etcd
                - --name=a
                - --listen-client-urls=https://127.0.0.1:2379,https://192.0.2.1:2379
                - --advertise-client-urls=https://192.0.2.1:2379
                - --listen-peer-urls=https://192.0.2.1:2380
                - --initial-advertise-peer-urls=https://192.0.2.1:2380
                - --listen-metrics-urls=http://127.0.0.1:2381
                - --cert-file=/inside/a.pem
                - --key-file=/inside/a-key.pem
                - --trusted-ca-file=/inside/ca.pem
                - --client-cert-auth=true
                - --peer-cert-file=/inside/a-peer.pem
                - --peer-key-file=/inside/a-peer-key.pem
                - --peer-trusted-ca-file=/inside/peer-ca.pem
                - --peer-client-cert-auth=true
                livenessProbe:
                  httpGet: {host: 127.0.0.1, path: /health, port: 2381, scheme: HTTP}
                volumeMounts: [{name: certs, mountPath: /inside}, {name: data, mountPath: /a.etcd}]
              volumes: [{name: certs, hostPath: {path: /pki}}, {name: data, hostPath: {path: /var/lib/etcd}}]
            """;

    private HostCopy host;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        host = new HostCopy(root);
    }

    @Test
    void aSoundPlaintextHostHasWarningsOnly() {
        assertThat(host.debian(HostCopy.PLAIN).verdicts()).containsExactly("warning plaintext-open");
    }

    @Test
    void aHostWithIssuedCertificatesHasNoFindings() {
        assertThat(host.debian(HostCopy.SECURE).issued().audit()).isEmpty();
    }

    @Test
    void etcd2LeftHalfWayWithACertificateThatCannotDial() {
        OpensslPki.sound(host.root().resolve("pki"), 0)
                .leaf("a")
                .usage("serverAuth")
                .names("IP:192.0.2.1")
                .issue();
        host.service("/usr/lib/systemd/system/etcd2.service", "ExecStart=/usr/bin/etcd2")
                .service(
                        "/run/systemd/system/etcd2.service.d/20-boot.conf",
                        HostCopy.PLAIN.replace("ETCD_", "Environment=ETCD_"))
                .service(
                        "/etc/systemd/system/etcd2.service.d/50-tls.conf",
                        "Environment=ETCD_PEER_CERT_FILE=/pki/a.pem ETCD_PEER_KEY_FILE=/pki/a-key.pem",
                        "Environment=ETCD_PEER_TRUSTED_CA_FILE=/pki/ca.pem ETCD_LISTEN_PEER_URLS=https://0.0.0.0:2380");
        assertThat(HostCopy.verdicts(host.audit("")))
                .contains("error cert-usage", "error url-scheme", "warning plaintext-open");
    }

    @Test
    void hostsLeftOnTheDefaultsAreEachAClusterOfTheirOwn() {
        List<Path> roots = Stream.of("one", "two")
                .map(name -> new HostCopy(host.root().resolve(name))
                        .debian("ETCD_NAME=default\n")
                        .root())
                .toList();
        assertThat(HostCopy.verdicts(Audit.of(OfflineSurvey.of(roots, Optional.empty()), Set.of())
                        .findings()))
                .contains("error listen-loopback", "error member-duplicate");
    }

    @ParameterizedTest
    @CsvSource({"2.3.7,", "3.3.27,warning config-conflict", "3.4.23,error config-conflict"})
    void aFlagBesideItsVariableGetsWorseWithEachRelease(String version, String verdict) {
        host.service(
                        HostCopy.UNIT,
                        "EnvironmentFile=/etc/etcd.conf",
                        "ExecStart=/bin/bash -c \"GOMAXPROCS=$(nproc) /usr/bin/etcd --name=\\\"${ETCD_NAME}\\\"\"")
                .put("/etc/etcd.conf", HostCopy.PLAIN);
        assertThat(HostCopy.verdicts(host.audit(version)))
                .filteredOn(found -> found.endsWith("config-conflict"))
                .isEqualTo(Stream.ofNullable(verdict).toList());
    }

    @Test
    void aSnapToldToJoinThroughItself() {
        host.service(
                        "/etc/systemd/system/snap.etcd.etcd.service",
                        "Environment=ETCD_NAME=silenced",
                        "ExecStart=/usr/bin/snap run etcd")
                .put("/var/snap/etcd/common/etcd.conf.yml", """
                        name: a
                        listen-peer-urls: http://0.0.0.0:2380
                        initial-advertise-peer-urls: http://192.0.2.1:2380
                        initial-cluster: a=http://192.0.2.1:2380
                        initial-cluster-state: existing
                        """);
        assertThat(host.verdicts()).contains("error join-self-only", "warning config-ignored");
    }

    @Test
    void tlsKeysOutsideTheirSectionAreDropped() {
        host.debian("DAEMON_ARGS=--config-file=/etc/etcd.conf\n")
                .put("/etc/etcd.conf", "listen-peer-urls: https://192.0.2.1:2380\npeer-cert-file: /pki/a.pem\n");
        assertThat(host.places(FindingId.CONFIG_IGNORED)).containsExactly("/etc/etcd.conf:2");
        assertThat(host.verdicts()).contains("error cert-missing");
    }

    @Test
    void aDropInLosesToTheEnvironmentFile() {
        String dropIn = "/etc/systemd/system/etcd.service.d/tls.conf";
        host.debian(HostCopy.PLAIN).service(dropIn, "Environment=ETCD_LISTEN_CLIENT_URLS=https://192.0.2.1:2379");
        assertThat(host.places(FindingId.CONFIG_IGNORED)).containsExactly(dropIn + ":2");
        assertThat(host.places(FindingId.PLAINTEXT_OPEN)).contains("/etc/default/etcd:4");
    }

    @Test
    void aKubeadmPodIsReadThroughItsMounts() {
        host.issued().put("/etc/kubernetes/manifests/etcd.yaml", KUBEADM);
        assertThat(host.settings().value("cert-file")).isEqualTo("/inside/a.pem");
        assertThat(host.audit()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"port: 2379, scheme: HTTPS", "port: 2379, scheme: HTTP", "port: 2382"})
    void aProbeThatCannotSucceedIsAnError(String probe) {
        host.issued().put("/etc/kubernetes/manifests/etcd.yaml", KUBEADM.replace("port: 2381, scheme: HTTP", probe));
        assertThat(host.verdicts()).containsExactly("error probe-address");
    }

    @Test
    void anOpenShiftProbeOnTheWrongInterface() {
        host.issued().put("/pki/etcd.conf", HostCopy.SECURE).put("/etc/origin/node/pods/etcd.yaml", """
                kind: Pod
                spec:
                  containers:
                  - name: etcd
                    command: [/bin/sh, -c]
                    args: ["set -o allexport\\nsource /pki/etcd.conf\\nexec etcd --data-dir /pki/data"]
                    livenessProbe: {exec: {command: [etcdctl, --endpoints, "https://198.51.100.1:2379", cluster-health]}}
                    volumeMounts: [{name: all, mountPath: /pki}]
                  volumes: [{name: all, hostPath: {path: /pki}}]
                """);
        assertThat(host.verdicts()).containsExactly("error probe-address");
    }
}
