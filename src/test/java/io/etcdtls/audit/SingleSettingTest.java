package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A sound TLS host with a line or two added gives exactly the finding that they deserve. */
class SingleSettingTest {
    private static final String PEERS =
            "ETCD_INITIAL_CLUSTER=a=https://192.0.2.1:2380,b=https://192.0.2.2:2380,c=https://c.example.test:2380\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3.3.27 | DAEMON_ARGS=--peer-ca-file=/pki/peer-ca.pem |
            3.4.23 | DAEMON_ARGS=--peer-ca-file=/pki/peer-ca.pem | error config-removed
            3.5.16 | DAEMON_ARGS=--enable-v2 |
            3.6.0  | DAEMON_ARGS=--enable-v2 | error config-removed
            3.6.0  | ETCD_ENABLE_V2=true | warning config-removed
            3.7.0  | DAEMON_ARGS=--experimental-initial-corrupt-check | error config-removed
            3.5.16 | ETCD_FORCE_NEW_CLUSTER=true | error config-unsafe
            3.5.16 | ETCD_FORCE_NEW_CLUSTER=false |
            3.5.16 | ETCD_INITIAL_CLUSTER=;ETCD_DISCOVERY=https://discovery.example.test/1 | warning discovery-url
            3.5.16 | ETCD_CIPHER_SUITES=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256 |
            3.5.16 | ETCD_CIPHER_SUITES=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 | warning cipher-suites
            3.5.16 | ETCD_CIPHER_SUITES=TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 | error cipher-suites
            3.5.16 | ETCD_CIPHER_SUITES=ECDHE-ECDSA-AES128-GCM-SHA256 | error cipher-suites
            3.5.16 | ETCD_PEER_CERT_ALLOWED_CN=b,a |
            3.5.16 | ETCD_PEER_CERT_ALLOWED_CN=etcd-peer | error cert-allowed-name
            3.5.16 | ETCD_PEER_CERT_ALLOWED_HOSTNAME=peer.example.test | error cert-allowed-name
            3.5.16 | HTTPS_PROXY=http://proxy.example.test:3128 | error proxy-environment
            3.5.16 | https_proxy=http://proxy.example.test:3128 | error proxy-environment
            3.5.16 | HTTP_PROXY=http://proxy.example.test:3128 |
            3.5.16 | HTTPS_PROXY=p;NO_PROXY=* |
            3.5.16 | HTTPS_PROXY=p;no_proxy=192.0.2.0/24,.example.test |
            3.5.16 | HTTPS_PROXY=p;NO_PROXY=192.0.2.2:2380,EXAMPLE.test |
            3.5.16 | HTTPS_PROXY=p;NO_PROXY=192.0.2.2:2379,example.test | error proxy-environment
            3.5.16 | HTTPS_PROXY=p;NO_PROXY=192.0.2.*,example.test | error proxy-environment
            3.5.16 | HTTPS_PROXY=p;NO_PROXY=192.0.2.2,ample.test | error proxy-environment
            3.5.16 | HTTPS_PROXY=p;NO_PROXY=192.0.2.0/999,example.test | error proxy-environment
            3.5.16 | ETCD_LISTEN_METRICS_URLS=https://192.0.2.1:2381 | warning metrics-listener
            3.5.16 | ETCD_LISTEN_CLIENT_URLS=https://192.0.2.1:2379,http://127.0.0.1:2379 | warning plaintext-open
            3.5.16 | ETCD_ADVERTISE_CLIENT_URLS=http://192.0.2.1:2379 | error url-scheme
            3.5.16 | ETCD_ADVERTISE_CLIENT_URLS=https://192.0.2.1:2379/ | error url-invalid
            3.5.16 | ETCD_ADVERTISE_CLIENT_URLS=https://a.example.test:2379 | error cert-san
            3.5.16 | ETCD_LISTEN_PEER_URLS=https://127.0.0.1:2380 | error listen-loopback
            3.5.16 | ETCD_CLIENT_CERT_AUTH=false | info client-auth
            3.3.27 | ETCD_CLIENT_CERT_AUTH=false | warning client-auth
            3.5.16 | ETCD_PEER_KEY_FILE=/pki/a-key.pem | error cert-key
            3.5.16 | ETCD_PEER_KEY_FILE=/pki/gone.pem | error cert-missing
            3.5.16 | ETCD_PEER_TRUSTED_CA_FILE=/pki/ca.pem;ETCD_PEER_CERT_FILE=/pki/a.pem;ETCD_PEER_KEY_FILE=/pki/a-key.pem | warning peer-trust-shared
            3.5.16 | export ETCD_LOG_LEVEL=debug | warning config-ignored
            3.5.16 | ETCD_LOG_LEVEL="debug | error config-malformed
            """)
    void gives(String version, String lines, String verdict, @TempDir Path root) {
        HostCopy host = new HostCopy(root).issued().debian(HostCopy.SECURE + PEERS + lines.replace(';', '\n') + "\n");
        assertThat(HostCopy.verdicts(host.audit(version)))
                .isEqualTo(Stream.ofNullable(verdict).toList());
    }

    @Test
    void aPasswordInASettingIsNeverQuoted(@TempDir Path root) {
        HostCopy host = new HostCopy(root)
                .debian(HostCopy.PLAIN + PEERS + "HTTPS_PROXY=http://me:hunter2@proxy.example.test\n");
        assertThat(host.audit().toString()).contains("PROXY_ENVIRONMENT").doesNotContain("hunter2");
    }
}
