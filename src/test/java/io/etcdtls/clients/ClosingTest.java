package io.etcdtls.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Url;
import io.etcdtls.survey.ClientList;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ClosingTest {
    @Test
    void whatCouldNotBeSeenIsNeverTakenForClear() {
        List<ClientList.Gap> gap = List.of(new ClientList.Gap("m1", "No tcpdump.", "Install it."));
        assertThat(verdict(List.of(), client("https", false), client("http", true)))
                .isEqualTo(Closing.Verdict.CLEAR);
        assertThat(verdict(List.of(), client("unknown", false))).isEqualTo(Closing.Verdict.UNSURE);
        assertThat(verdict(gap)).isEqualTo(Closing.Verdict.UNSURE);
        assertThat(verdict(gap, client("http", false))).isEqualTo(Closing.Verdict.IN_USE);
    }

    private static Closing.Verdict verdict(List<ClientList.Gap> gaps, ClientList.Client... clients) {
        return Closing.verdict(new ClientList(List.of(clients), gaps, Duration.ofSeconds(10)));
    }

    private static ClientList.Client client(String scheme, boolean probe) {
        return new ClientList.Client(
                "m1", "192.0.2.9", Url.parseList("http://192.0.2.1:2379").get(0), scheme, 1, Optional.empty(), probe);
    }
}
