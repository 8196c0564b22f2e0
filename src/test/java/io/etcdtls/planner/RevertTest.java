package io.etcdtls.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Url;
import io.etcdtls.tls.MemberTls;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On the releases whose second scheme takes the spare port, a revert gives that port up. */
class RevertTest {
    @ParameterizedTest
    @CsvSource({
        "2.3.8,  192.0.2., false, keep",
        "2.3.8,  192.0.2., false, close",
        "2.3.8,  192.0.2., false, keep close",
        "2.3.8,  192.0.2., false, close open",
        "2.3.8,  192.0.2., true,  keep close",
        "2.3.8,  192.0.2., false, keep loopback",
        "2.3.8,  0.0.0.0,  false, keep loopback",
        "2.3.8,  127.0.0., false, close open",
        "3.4.23, 192.0.2., false, keep loopback",
        "3.4.23, 192.0.2., true,  keep"
    })
    void everyMemberEndsOnTheUrlsThatItBeganWith(String version, String network, boolean oneHost, String modes) {
        MemoryCluster cluster = new MemoryCluster(3, version, "http");
        if (network.endsWith(".")) {
            cluster.replace("CLIENT_URLS=http://192\\.0\\.2\\.", "CLIENT_URLS=http://" + network);
        } else {
            cluster.replace("LISTEN_CLIENT_URLS=.*", "LISTEN_CLIENT_URLS=http://" + network + ":2379");
        }
        if (oneHost) {
            cluster.moveToOneHost();
        }
        List<Set<Url>> before = clientUrls(cluster);
        for (String mode : modes.split(" ", -1)) {
            run(cluster, "migrate " + mode);
        }
        assertThat(clientUrls(cluster).stream()
                        .flatMap(Set::stream)
                        .anyMatch(url -> url.port() >= Goal.DEFAULT_SPARE_PORT))
                .isEqualTo(!modes.equals("close"));

        run(cluster, "revert");

        // Plaintext on loopback was asked for, and stays.
        assertThat(clientUrls(cluster).stream()
                        .map(urls -> Set.copyOf(urls.stream()
                                .filter(url ->
                                        !(modes.endsWith("loopback") && url.equals(Url.parse("http://127.0.0.1:2379"))))
                                .toList()))
                        .toList())
                .isEqualTo(before);
    }

    private static void run(MemoryCluster cluster, String command) {
        Schedule schedule = Planner.plan(cluster.survey(), cluster.want(command));
        schedule.steps().forEach(step -> cluster.apply(schedule, step, true));
    }

    private static List<Set<Url>> clientUrls(MemoryCluster cluster) {
        return cluster.survey().nodes().stream()
                .map(node -> MemberTls.of(node).client())
                .flatMap(port -> Stream.of(Set.copyOf(port.listen()), Set.copyOf(port.advertise())))
                .toList();
    }
}
