package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.survey.Node;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultViewTest {
    @ParameterizedTest
    @CsvSource({"http, false, plaintext", "https, false, TLS without client certificates", "https, true, mutual TLS"})
    void peersAreCalledMutualOnlyIfTheyDemandCertificates(String scheme, String demanded, String expected) {
        Settings settings = Settings.NONE.with(
                Map.of(Side.PEER.listen(), scheme + "://192.0.2.1:2380", Side.PEER.certAuth(), demanded));

        assertThat(ResultView.state(
                        List.of(new ConnectedCluster.RunningMember("m1", settings, Node.ASSUMED, Map.of()))))
                .containsEntry("Peers", expected);
    }
}
