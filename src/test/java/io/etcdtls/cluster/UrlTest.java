package io.etcdtls.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {
    private static final List<String> HOSTS =
            List.of("192.0.2.1", "0.0.0.0", "localhost", "a-1.example.test", "::", "2001:db8::1", "fe80::1%25eth0");

    @Test
    void whatIsPrintedReadsBack() {
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            List<Url> urls =
                    Stream.generate(() -> any(random)).limit(random.nextInt(4)).toList();
            assertThat(Url.parseList(Url.join(urls))).isEqualTo(urls);
        }
    }

    @Test
    void aDamagedUrlIsRefusedOrIsStillSafeToRegister() {
        Random random = new Random(2);
        String noise = "/:[]%@#?. ,9a\n\"";
        int accepted = 0;
        for (int i = 0; i < 5000; i++) {
            StringBuilder text = new StringBuilder(any(random).toString());
            text.insert(random.nextInt(text.length() + 1), noise.charAt(random.nextInt(noise.length())));
            text.deleteCharAt(random.nextInt(text.length()));
            try {
                Url url = Url.parse(text.toString());
                assertThat(url.toString()).matches("https?://[^/@#?,\"\\s]*:\\d+");
                assertThat(Url.parse(url.toString())).isEqualTo(url);
                accepted++;
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageContaining("HOST:PORT");
            }
        }
        assertThat(accepted).isBetween(100, 4900);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://a:1/",
                "http://a:1/v3",
                "http://a",
                "a:1",
                "http://a:65536",
                "http://::1:1",
                "http://[a:b]:1",
                "http://u:p@a:1",
                "http://a:1,"
            })
    void refuses(String text) {
        assertThatThrownBy(() -> Url.parseList(text)).isInstanceOf(IllegalArgumentException.class);
    }

    private static Url any(Random random) {
        return new Url(
                random.nextBoolean() ? "http" : "https",
                HOSTS.get(random.nextInt(HOSTS.size())),
                random.nextInt(65536));
    }
}
