package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Url;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientUrlsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            KEEP     | true  | http://a:2379                        | http://a:2379,https://a:2379
            KEEP     | true  | http://a:2379,unix://etcd:0          | http://a:2379,unix://etcd:0,https://a:2379
            KEEP     | false | http://a:2379                        | http://a:2379,https://a:2389
            KEEP     | true  | https://a:2379                       | https://a:2379
            KEEP     | true  | https://a:2379,http://127.0.0.1:2379 | https://a:2379,http://127.0.0.1:2379
            KEEP     | true  | http://a:2379,https://a:2389         | http://a:2379,https://a:2389
            KEEP     | true  | http://a:2379,https://127.0.0.1:2379 | http://a:2379,https://127.0.0.1:2379,https://a:2379
            OPEN     | true  | http://a:2379                        | http://a:2379,https://a:2379
            OPEN     | true  | https://a:2379                       | https://a:2379,http://a:2379
            OPEN     | false | https://a:2379                       | https://a:2379,http://a:2389
            OPEN     | false | https://[::]:2379,http://[::1]:2389  | https://[::]:2379,http://[::]:2389
            CLOSE    | false | http://a:2379,https://a:2389         | https://a:2379,https://a:2389
            LOOPBACK | true  | https://a:2379                       | https://a:2379
            LOOPBACK | true  | http://a:2379                        | https://a:2379,http://127.0.0.1:2379
            LOOPBACK | true  | http://a:2379,http://127.0.0.1:2379  | https://a:2379,http://127.0.0.1:2379,https://127.0.0.1:2379
            LOOPBACK | true  | http://0.0.0.0:2379                  | https://0.0.0.0:2379,http://127.0.0.1:2389
            LOOPBACK | true  | http://[::]:2379                     | https://[::]:2379,http://127.0.0.1:2389
            LOOPBACK | false | http://a:2379                        | https://a:2389,http://127.0.0.1:2379
            CLOSE    | true  | http://a:2379,https://a:2379         | https://a:2379
            CLOSE    | false | http://a:2379                        | https://a:2379
            """)
    void listenersReachTheirGoalAndStayThere(
            Goal.Plaintext plaintext, boolean sharesPort, String before, String after) {
        ClientUrls urls = new ClientUrls(Goal.of(plaintext), sharesPort, 2389, false);
        List<Url> wanted = Url.parseList(after);
        assertThat(urls.listeners(Url.parseList(before))).hasSameElementsAs(wanted);

        assertThat(urls.listeners(wanted)).as("a second run").hasSameElementsAs(wanted);
    }

    @ParameterizedTest
    @CsvSource({"KEEP,http://a:2379", "OPEN,http://a:2379", "LOOPBACK,https://a:2379", "CLOSE,https://a:2379"})
    void onlyClosingMovesTheAdvertisedUrls(Goal.Plaintext plaintext, String advertised) {
        assertThat(Url.join(new ClientUrls(Goal.of(plaintext), true, 2389, false)
                        .advertised(Url.parseList("http://a:2379"), Url.parseList("https://a:2379"))))
                .isEqualTo(advertised);
    }

    @ParameterizedTest
    @CsvSource({"KEEP,http,http", "LOOPBACK,https,http", "CLOSE,https,https"})
    void theListenersForHttpAloneCloseToo(Goal.Plaintext plaintext, String outward, String local) {
        assertThat(new ClientUrls(Goal.of(plaintext), false, 2389, false)
                        .httpListeners(Url.parseList("http://a:2382,http://127.0.0.1:2382")))
                .extracting(Url::scheme)
                .containsExactly(outward, local);
    }
}
