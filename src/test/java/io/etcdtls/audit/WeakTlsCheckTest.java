package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WeakTlsCheckTest {
    @TempDir
    Path root;

    private List<Finding> weak(String variables, String version) {
        return new HostCopy(root)
                .debian(variables).audit(version).stream()
                        .filter(finding -> finding.id() == FindingId.WEAK_TLS)
                        .toList();
    }

    @Test
    void eachBrokenSuiteIsNamedWithItsFlawWhereTlsIsServed() {
        new HostCopy(root).issued();
        String suites = "ETCD_CIPHER_SUITES=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_RC4_128_SHA,"
                + "TLS_RSA_WITH_3DES_EDE_CBC_SHA,TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256\n";
        assertThat(weak(HostCopy.SECURE + suites, "3.5.16")).singleElement().satisfies(finding -> {
            assertThat(finding.error()).isFalse();
            assertThat(finding.message())
                    .contains("(RC4)", "(3DES, no forward secrecy)", "(CBC with SHA-256)")
                    .doesNotContain("GCM");
            assertThat(finding.remedy()).contains("settings: {cipher-suites: [");
        });
        assertThat(weak(HostCopy.PLAIN + suites, "3.5.16")).isEmpty();
    }

    @Test
    void defaultsAreWeakByReleaseAndKey() throws GeneralSecurityException {
        HostCopy host = new HostCopy(root).issued();
        assertThat(weak(HostCopy.SECURE, "3.5.16")).isEmpty();
        assertThat(weak(HostCopy.SECURE, "2.3.8")).singleElement().asString().contains("TLS 1.0");

        byte[] rsa = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        host.put(
                "/pki/a-key.pem",
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(rsa)
                        + "\n-----END PRIVATE KEY-----\n");
        assertThat(weak(HostCopy.SECURE, "3.5.16")).singleElement().asString().contains("3DES");
        assertThat(weak(HostCopy.SECURE, "3.5.19")).isEmpty();
        assertThat(weak(HostCopy.SECURE + "ETCD_TLS_MIN_VERSION=TLS1.3\n", "3.5.16"))
                .isEmpty();
    }
}
