package io.etcdtls.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.planner.Step;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CanaryTest {
    private static List<String> log(String endpoint, String error) {
        return List.of("{\"level\":\"warn\",\"msg\":\"rejected connection on " + endpoint
                + " endpoint\",\"remote-addr\":\"10.0.0.9:4711\",\"error\":\"" + error + "\"}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tls: failed to verify certificate: x509: certificate signed by unknown authority",
                "tls: client didn't provide a certificate",
                "remote error: tls: bad certificate",
                "remote error: tls: unknown certificate",
                "remote error: tls: unknown certificate authority",
                "remote error: tls: error decrypting message"
            })
    void namesAClientOfTheOldCaWhicheverSideRefused(String error) {
        assertThat(Canary.rejected(log("client", error), Step.Canary.OLD_CA)).containsExactly("10.0.0.9");
        assertThat(Canary.rejected(log("client", error), Step.Canary.PLAINTEXT)).isEmpty();
        assertThat(Canary.rejected(log("peer", error), Step.Canary.OLD_CA)).isEmpty();
    }

    @Test
    void onlyAClientThatKeepsBreakingOffIsLockedOut() {
        String line = log("client", "local error: tls: bad record MAC").get(0);
        assertThat(Canary.rejected(List.of(line, line), Step.Canary.OLD_CA)).isEmpty();
        assertThat(Canary.rejected(List.of(line, line, line), Step.Canary.OLD_CA))
                .containsExactly("10.0.0.9");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "EOF",
                "remote error: tls: user canceled",
                "read: connection reset by peer",
                "tls: unsupported SSLv2 handshake received"
            })
    void aPortCheckOrTheMarkerIsNoClient(String error) {
        assertThat(Canary.rejected(log("client", error), Step.Canary.OLD_CA)).isEmpty();
        assertThat(Canary.rejected(log("client", error), Step.Canary.PLAINTEXT)).isEmpty();
    }
}
