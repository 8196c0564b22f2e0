package io.etcdtls.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedactionTest {
    /** The secret stands between « and ». */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTPS_PROXY=http://«ann:hunter2»@proxy.test:3128",
                "Environment=\"https_proxy=http://«ann:p@ss/w#rd»@proxy.test:3128\" \"NO_PROXY=m1\"",
                "HTTP_PROXY=«ann:hunter2»@proxy.test:3128",
                "HTTP_PROXY=\"http://«ann:hunter2»@proxy.test\"",
                "discovery-proxy: 'socks5://«a-token»@proxy.test'",
                "m1=http://m1:2380,m2=http://«ann:hunter2»@m2:2380",
                "ETCD_ROOT_PASSWORD=«two words»\nETCD_NAME=m1",
                "Environment=\"DB_PASS=«two words»\" A=b",
                "ExecStart=/bin/etcd --initial-cluster-token=«abc» --name m1",
                "ExecStart=/bin/hook --password \\\n  «hunter2» --name m1",
                "ExecStartPost=/bin/etcdctl --user root:«hunter2» endpoint health",
                "ETCDCTL_USER=root:«hunter2»",
                "PASSWORD = «hunter2»",
                "discovery-password: «two words»\nname: m1",
                "  secret: «|\n    one\n    two»\n  name: m1",
                "- name: ROOT_PASSWORD\n  value: «hunter2»\n- name: A\n  value: b",
                "- name: HTTPS_PROXY\n  value: «ann:hunter2»@proxy.test",
                "- --discovery-password\n- «hunter2»\n- --name=m1",
                "{\"api_key\":«\"abc\"»,\"name\":\"m1\"}",
                "curl -H 'Authorization: Bearer «abc»' m1"
            })
    void onlyTheSecretInAHostsTextIsHidden(String marked) {
        String hidden = marked.replaceAll("(?s)«.*»", "(hidden)");

        assertThat(Redaction.ofHostText(marked.replaceAll("[«»]", ""))).isEqualTo(hidden);
        assertThat(Redaction.ofMessage(hidden)).isEqualTo(hidden);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Pass --password-file or use the prompt: ops@m1 has no password: none",
                "ETCD_INITIAL_CLUSTER=m1=https://m1:2380,m2=https://[2001:db8::2]:2380 in etcd@a.service",
                "https://m1:2379/ops@m1",
                "ssh://ops@m1:22",
                "ETCD_KEY_FILE=/etc/secrets/m1-key.pem"
            })
    void ourOwnSentencesStayWhole(String text) {
        assertThat(Redaction.ofMessage(text)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "+ curl -H X-Vault-Token: «made-up» https://ca.test/v1/pki/sign",
                "+ sign --as «from the environment» /srv/certificates/etcd",
                "permission denied for «hvs.made-up»",
                "bad Bearer «abc» sent",
                "+ login «a1b2c3d4e5f6a7b8c9d0e1f2»",
                "read «-----BEGIN EC PRIVATE KEY-----\nMHcC\n-----END EC PRIVATE KEY-----» and failed",
                "cut short: «-----BEGIN PRIVATE KEY-----\nMHcC»"
            })
    void onlyTheSecretInASignersTextIsHidden(String marked) {
        Map<String, String> environment = Map.of("WHO", "from the environment", "VAULT_ADDR", "https://ca.test");
        assertThat(Redaction.ofSignerText(marked.replaceAll("[«»]", ""), environment))
                .isEqualTo(marked.replaceAll("(?s)«.*»", "(hidden)"));
    }
}
