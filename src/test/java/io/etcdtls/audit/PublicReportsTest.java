package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.OpensslPki;
import io.etcdtls.pki.RevocationList;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Set-ups rebuilt from the public reports that each test names. The expected findings are model-labelled. */
class PublicReportsTest {
    private static final String SECTIONS = """
        name: a
        listen-peer-urls: https://192.0.2.1:2380
        initial-advertise-peer-urls: https://192.0.2.1:2380
        peer-transport-security: {auto-tls: true}
        """;

    private HostCopy host;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        host = new HostCopy(root);
    }

    private List<String> verdicts(String version) {
        return HostCopy.verdicts(host.audit(version));
    }

    // https://github.com/etcd-io/etcd/issues/15755
    @Test
    void anAllowedNameLocksOutTheGatewayEvenIfTheServerHasIt() {
        String ruled = HostCopy.SECURE + "ETCD_CLIENT_CERT_ALLOWED_HOSTNAME=192.0.2.1\n";
        assertThat(host.debian(ruled).issued().verdicts()).containsExactly("warning cert-allowed-name");
        assertThat(host.debian(ruled + "ETCD_ENABLE_GRPC_GATEWAY=false\n").verdicts())
                .isEmpty();
    }

    // https://github.com/cilium/cilium-cli/pull/1362
    @ParameterizedTest
    @CsvSource({
        "192.0.2.1,3.5.23,false",
        "192.0.2.1,3.5.24,true",
        "192.0.2.1,3.4.37,false",
        "192.0.2.1,3.4.38,true",
        "localhost,3.6.5,false",
        "localhost,3.6.6,true",
        "::ffff:192.0.2.1,3.5.24,true",
        "::ffff:192.0.2.1,3.5.25,false",
        "2001:db8::1,3.5.24,false"
    })
    void bracketsAreJudgedByTheGoOfEachRelease(String address, String version, boolean refused) {
        host.debian(HostCopy.PLAIN.replace("192.0.2.1:2379", "[" + address + "]:2379"));
        assertThat(verdicts(version).contains("error url-invalid")).isEqualTo(refused);
    }

    // https://github.com/etcd-io/etcd/issues/13235
    @ParameterizedTest
    @CsvSource({"3.4.23,false", "3.5.0,true", "3.5.1,false"})
    void autoTlsInAConfigFileStopsOneRelease(String version, boolean stops) {
        host.debian("DAEMON_ARGS=--config-file=/etc/etcd.yml\n").put("/etc/etcd.yml", SECTIONS);
        assertThat(verdicts(version).contains("error config-malformed")).isEqualTo(stops);
    }

    // https://github.com/etcd-io/etcd/blob/HEAD/etcd.conf.yml.sample
    @ParameterizedTest
    @CsvSource({
        "3.5.16,128_GCM_SHA256,'',warning",
        "3.5.16,128_GCM_SHA256,TLS1.2,error",
        "3.5.7,128_GCM_SHA256,'',error",
        "3.5.16,256_GCM_SHA384,'',error"
    })
    void suitesThatDoNotFitTheKeyLeaveTls13Working(String version, String suite, String cap, String severity) {
        host.debian(HostCopy.SECURE + "ETCD_CIPHER_SUITES=TLS_ECDHE_RSA_WITH_AES_" + suite + "\nETCD_TLS_MAX_VERSION="
                        + cap + "\n")
                .issued();
        assertThat(verdicts(version)).containsExactly(severity + " cipher-suites");
    }

    // https://github.com/etcd-io/website/pull/1187
    @ParameterizedTest
    @CsvSource({"3.5.16,false,true", "3.5.16,true,false", "3.3.15,true,true"})
    void srvDiscoveryMayAskPeersForTheDomain(String version, boolean caFile, boolean asked) {
        host.debian((caFile ? HostCopy.SECURE : HostCopy.SECURE.replace("ETCD_PEER_TRUSTED", "#"))
                        + "ETCD_DISCOVERY_SRV=example.test\n")
                .issued();
        assertThat(verdicts(version).contains("warning cert-san")).isEqualTo(asked);
    }

    // https://github.com/etcd-io/etcd/issues/10634
    @Test
    void aV2ProxyIsNoMemberUnlessItsDataOrItsReleaseSaysSo() {
        host.debian(
                "ETCD_PROXY=on\nETCD_DATA_DIR=/data\nETCD_LISTEN_CLIENT_URLS=http://127.0.0.1:2380\nETCD_INITIAL_CLUSTER=b=http://192.0.2.2:2380\n");
        assertThat(host.audit("3.3.15"))
                .singleElement()
                .matches(finding -> finding.message().startsWith("The client port takes plaintext"));
        assertThat(verdicts("3.6.0")).contains("error url-invalid");
        host.put("/data/member/wal/0.wal", "");
        assertThat(verdicts("3.3.15")).contains("error url-invalid");
    }

    @ParameterizedTest
    @CsvSource({"'',false", "Certificate Revocation List (CRL):,true"})
    void aListInPemMustBeginItsFile(String heading, boolean unreadable) {
        String digits = Base64.getMimeEncoder()
                .encodeToString(
                        RevocationList.of(Stream.of(BigInteger.ONE)).encoded().bytes());
        host.debian(HostCopy.SECURE + "ETCD_CLIENT_CRL_FILE=/pki/list\n")
                .issued()
                .put(
                        "/pki/list",
                        (heading + "\n-----BEGIN X509 CRL-----\n").stripLeading() + digits
                                + "\n-----END X509 CRL-----\n");
        assertThat(host.verdicts().contains("warning cert-revoked")).isEqualTo(unreadable);
    }

    // https://github.com/coreos/coreos-kubernetes/issues/610
    @Test
    void aShellKeepsCarriageReturnsAndSystemdDoesNot() {
        String script = "#!/bin/sh\nset -a\n. /etc/default/etcd\nexec /usr/bin/etcd\n";
        assertThat(host.debian(HostCopy.SECURE.replace("\n", "\r\n")).issued().verdicts())
                .isEmpty();
        host.service(HostCopy.UNIT, "ExecStart=/opt/start").put("/opt/start", script);
        assertThat(host.audit())
                .anyMatch(finding -> finding.error() && finding.message().contains("carriage return"));
        assertThat(host.put("/etc/default/etcd", HostCopy.SECURE).verdicts()).isEmpty();
        assertThat(host.put("/opt/start", script.replace("\n", "\r\n")).places(FindingId.CONFIG_MALFORMED))
                .contains("/opt/start:1");
    }

    // https://github.com/etcd-io/etcd/issues/7969
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        [CMD-SHELL, "wget -q http://192.0.2.1:2379/health"]                   | service_healthy | error probe-address
        [CMD, etcdctl, endpoint, health]                                      | service_started | warning probe-address
        curl -k https://192.0.2.1:2379/health                                 | service_healthy | error probe-address
        etcdctl --endpoints 192.0.2.1:2379 --cert c --key k endpoint health   | service_healthy |
        [NONE]                                                                | service_healthy |
        """)
    void aComposeHealthCheckHasToPassTls(String test, String condition, String verdict) {
        host.issued().put("/srv/app/etcd.env", HostCopy.SECURE).put("/srv/app/compose.yaml", """
        services:
          etcd:
            image: registry.example.test/etcd:v3.5.16
            command: etcd --data-dir /data
            env_file: etcd.env
            volumes: [/pki:/pki, ./data:/data]
            healthcheck:
              test: %s
          app: {image: app, depends_on: {etcd: {condition: %s}}}
        """.formatted(
                        test, condition));
        assertThat(host.verdicts()).isEqualTo(Stream.ofNullable(verdict).toList());
    }

    @Test
    void anEngineThatActsOnAFailingHealthCheckEndsEtcd() {
        host.issued()
                .put("/etc/etcd.env", HostCopy.SECURE)
                .service(
                        HostCopy.UNIT,
                        "ExecStart=/usr/bin/podman run --env-file /etc/etcd.env -v /pki:/pki -v /data:/data --health-cmd 'etcdctl endpoint health' --health-on-failure=kill registry.example.test/etcd:v3.5.16 etcd --data-dir /data");
        assertThat(host.verdicts()).containsExactly("error probe-address");
    }

    /** A member on TLS, whose one CA has also signed /pki/client.pem. */
    private OpensslPki besideAMember() {
        host.debian(HostCopy.SECURE.replace("a-peer", "a").replace("peer-ca", "ca") + "ETCD_PEER_CERT_ALLOWED_CN=a\n");
        return OpensslPki.sound(host.root().resolve("pki"), 0)
                .leaf("a")
                .usage("serverAuth,clientAuth")
                .names("IP:192.0.2.1")
                .issue();
    }

    // https://github.com/kubernetes/kubeadm/issues/1651
    @Test
    void anApiServerIsJudgedAsAClientOfTheMemberThatItDials() {
        OpensslPki pki = besideAMember();
        String manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml";
        String pod = """
        kind: Pod
        spec:
          containers:
          - command: [kube-apiserver, "--etcd-servers=https://192.0.2.1:2379", --etcd-cafile=/in/ca.pem, --etcd-certfile=/in/client.pem]
            volumeMounts: [{name: certs, mountPath: /in}]
          volumes: [{name: certs, hostPath: {path: /pki}}]
        """;
        assertThat(host.put(manifest, pod).verdicts()).isEmpty();
        assertThat(host.put(manifest, pod.replace("https:", "http:")).verdicts())
                .containsExactly("error url-scheme");
        pki.root("other").issue();
        assertThat(host.put(manifest, pod.replace("ca.pem", "other.pem")).verdicts())
                .containsExactly("error cert-chain");
        pki.leaf("client")
                .usage("clientAuth")
                .valid(Duration.ofDays(-20), Duration.ofDays(-1))
                .issue();
        assertThat(host.put(manifest, pod).verdicts()).containsExactly("error cert-validity");
        assertThat(host.put(manifest, pod.replace(":2379", ":4002")).verdicts()).isEmpty();
    }

    // https://github.com/etcd-io/etcd/issues/12865
    @ParameterizedTest
    @CsvSource({"3.3.27,false", "3.4.0,true", "3.5.16,true"})
    void aGrpcProxyRefusesACommonName(String version, boolean refused) {
        besideAMember();
        host.service(
                "/etc/systemd/system/front.service",
                "ExecStart=/usr/bin/etcd grpc-proxy start --endpoints 192.0.2.1:2379 --cacert /pki/ca.pem --cert /pki/client.pem --key /pki/client-key.pem");
        assertThat(verdicts(version))
                .filteredOn(verdict -> verdict.startsWith("error"))
                .isEqualTo(refused ? List.of("error gateway-cn") : List.of());
    }

    // https://github.com/etcd-io/etcd/pull/22007
    @ParameterizedTest
    @CsvSource({"3.5.31,true", "3.5.32,false", "3.6.12,true", "3.6.13,false"})
    void aSplitPortIgnoresTheRevocationList(String version, boolean ignored) {
        host.debian(HostCopy.SECURE
                        + "ETCD_LISTEN_CLIENT_HTTP_URLS=https://192.0.2.1:2382\nETCD_CLIENT_CRL_FILE=/pki/list\n")
                .issued();
        assertThat(verdicts(version).contains("warning config-ignored")).isEqualTo(ignored);
    }
}
