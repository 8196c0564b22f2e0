package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Url;
import io.etcdtls.survey.ClientList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class JourneyViewTest {
    @Test
    void onlyClientsThatWereSeenOnHttpAreListedAsOnPlaintext() {
        assertThat(shown(
                        client("192.0.2.7", "http"),
                        client("192.0.2.7", "unknown"),
                        client("192.0.2.8", "unknown"),
                        client("192.0.2.9", "https")))
                .containsSubsequence(
                        "Still on plaintext:", "192.0.2.7 2379 1 http", "could not be told: 192.0.2.8.", "was silent")
                .containsOnlyOnce("192.0.2.7")
                .doesNotContain("unknown", "192.0.2.9");
    }

    @Test
    void aClearLookStillNamesTheScraperThatItMayHaveMissed() {
        assertThat(shown()).containsSubsequence("No client used plaintext", "/metrics", "listen-metrics-urls");
    }

    private static String shown(ClientList.Client... clients) {
        List<String> lines = new ArrayList<>();
        JourneyView.clients(
                new Screen(lines::add, false),
                new ClientList(List.of(clients), List.of(), Duration.ofSeconds(10)),
                List.of());
        return String.join(" ", lines).replaceAll("\\s+", " ");
    }

    private static ClientList.Client client(String address, String scheme) {
        return new ClientList.Client(
                "m1", address, Url.parseList("http://192.0.2.1:2379").get(0), scheme, 1, Optional.empty(), false);
    }
}
