package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Output;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** m1 is 192.0.2.1, which the kernel writes as 010200C0, and its client port is 094B. */
class PortTrafficTest {
    private static final String SHARED = "http://0.0.0.0:2379,https://0.0.0.0:2379";

    private static PortTraffic host(String member, String listeners, String rows) {
        return new PortTraffic(
                member,
                7,
                Url.parseList(listeners),
                List.of(Url.parse("http://127.0.0.1:2379")),
                new Output(0, rows + "address 192.0.2.1\n", ""));
    }

    private static String owner(int inode, int pid, String name) {
        return "owner " + inode + " " + pid + " " + Blob.of(name + "\n").base64() + " "
                + Blob.of("0::/system.slice/app.service\n").base64() + "\n";
    }

    private static List<String> seen(PortTraffic m1, PortTraffic... others) {
        Map<PortTraffic.Dial, ClientList.LocalProcess> diallers = new HashMap<>(m1.diallers());
        Arrays.stream(others).forEach(other -> diallers.putAll(other.diallers()));
        return m1.clients(diallers).stream()
                .map(client -> client.describe() + " " + client.scheme() + " " + client.connections()
                        + (client.mayBeProbe() ? " probe" : ""))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                SHARED + " | unknown",
                "http://192.0.2.1:2379 | http",
                "https://0.0.0.0:2379,http://127.0.0.1:2389 | https"
            })
    void aSilentConnectionHasASchemeOnlyWhereItsPortHasOne(String listeners, String scheme) {
        assertThat(seen(host("m1", listeners, "open 010200C0:094B 090200C0:1000 5\n")))
                .containsExactly("192.0.2.9 " + scheme + " 1");
    }

    @Test
    void aPacketInEitherDirectionIsProofAndThatOfTlsWins() {
        assertThat(seen(host("m1", SHARED, """
                flow http 192.0.2.8.4000 192.0.2.1.2379
                flow http 192.0.2.1.2379 192.0.2.8.4000
                flow http 192.0.2.1.2379 192.0.2.8.4001
                flow https 192.0.2.1.2379 192.0.2.9.4000
                flow http 192.0.2.1.2379 192.0.2.9.4000
                flow https 2001:db8::9.4000 2001:db8::1.2379
                address 2001:0db8:0000:0000:0000:0000:0000:0001
                """)))
                .containsExactly("192.0.2.8 http 2", "192.0.2.9 https 1", "2001:db8::9 https 1");
    }

    @Test
    void theGatewayAndCallsToOtherMembersAreNoClients() {
        assertThat(seen(host("m1", SHARED, """
                dials 0100007F:1000 0100007F:094B 11
                open 0100007F:094B 0100007F:1000 12
                flow http 127.0.0.1.4096 127.0.0.1.2379
                flow http 192.0.2.1.5000 192.0.2.2.2379
                """ + owner(11, 7, "etcd")))).isEmpty();
    }

    @Test
    void anotherHostNamesItsProcessButNotForLoopback() {
        PortTraffic m1 = host("m1", "http://0.0.0.0:2379", """
                open 010200C0:094B 020200C0:1000 5
                open 0100007F:094B 0100007F:1001 6
                flow http 127.0.0.1.5000 127.0.0.1.2379
                """);
        PortTraffic m2 = host(
                "m2",
                SHARED,
                "dials 020200C0:1000 010200C0:094B 21\ndials 0100007F:1001 0100007F:094B 22\n"
                        + owner(21, 40, "patroni") + owner(22, 41, "cron"));

        assertThat(seen(m1, m2))
                .containsExactlyInAnyOrder(
                        "127.0.0.1 http 1",
                        "127.0.0.1 http 1 probe",
                        "192.0.2.2, patroni (app.service) on m2's host http 1");
    }

    @Test
    void aCaptureThatDidNotRunIsAGap() {
        assertThat(host("m1", SHARED, "captured 124\n").gap()).isEmpty();
        assertThat(host("m1", SHARED, "missing tcpdump\n").gap().orElseThrow().remedy())
                .contains("Install tcpdump");
        assertThat(host("m1", SHARED, "captured 1\ncomplaint no permission\n")
                        .gap()
                        .orElseThrow()
                        .reason())
                .contains("no permission");
    }
}
