package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceAddressesTest {
    private static final SourceAddresses.View DIALLER = new SourceAddresses.View(
            Map.of("peer", List.of("192.0.2.1", "172.18.0.2")), List.of("172.18.0.1"), Set.of());

    @ParameterizedTest
    @CsvSource({
        "masqueraded, 192.0.2.1 172.19.0.1, 192.0.2.1",
        "routed, 172.18.0.2, 172.18.0.2",
        "through the receiver's proxy, 172.19.0.1, 172.19.0.1",
        "not connected, 192.0.2.3, 192.0.2.1"
    })
    void theReceiverDecides(String way, String callers, String expected) {
        SourceAddresses.View receiver =
                new SourceAddresses.View(Map.of(), List.of("172.19.0.1"), Set.of(callers.split(" ")));

        assertThat(DIALLER.seenBy(receiver, "peer")).as(way).contains(expected);
    }
}
