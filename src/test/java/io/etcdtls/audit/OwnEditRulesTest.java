package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.host.HostFiles;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Node;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnEditRulesTest {
    private static final String TLS = """
            ETCD_NAME=m1
            ETCD_DATA_DIR=/var/lib/etcd
            ETCD_LISTEN_CLIENT_URLS=https://192.0.2.1:2379,https://127.0.0.1:2379
            ETCD_CERT_FILE=/c.pem
            ETCD_KEY_FILE=/k.pem
            ETCD_CLIENT_CERT_AUTH=true
            """;

    private static HostFiles files(String settings) {
        return MemoryHosts.files(Map.of(
                "/usr/lib/systemd/system/etcd.service",
                "[Service]\nEnvironmentFile=/etc/default/etcd\nExecStart=/usr/bin/etcd\n",
                "/etc/default/etcd",
                settings));
    }

    private static NextStart edited(String line, boolean runs) {
        HostFiles now = files(TLS + line + "\n");
        Optional<StartCommand> process =
                runs ? MemoryHosts.deployment(files(TLS)).command() : Optional.empty();
        return NextStart.of(MemoryHosts.host("m1", now, process, Instant.EPOCH), now);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ETCD_SNAPSHOT_COUNT=5 | true | false",
                "ETCD_LISTEN_CLIENT_URLS=https://127.0.0.1:2379,https://192.0.2.1:2379 | true | false",
                "ETCD_NAME=other | true | true",
                "ETCD_DATA_DIR=/srv | true | true",
                "ETCD_WAL_DIR=/srv | true | true",
                "ETCD_ADVERTISE_CLIENT_URLS=https://192.0.2.9:2379 | true | true",
                "ETCD_LISTEN_CLIENT_HTTP_URLS=http://192.0.2.1:2382 | true | true",
                "ETCD_CLIENT_CERT_AUTH=false | true | true",
                "ETCD_SNAPSHOT_COUNT=5 | false | false",
                "ETCD_CLIENT_CERT_AUTH=false | false | true",
                "ETCD_LISTEN_CLIENT_URLS=http://192.0.2.1:2379 | false | true"
            })
    void aMemberKeepsItsIdentityAndLetsNoStrangerIn(String line, boolean runs, boolean refused) {
        List<NextStart> starts = List.of(edited(line, runs), edited("", true));

        assertThat(new Audit(OwnEditRules.forbidden(starts, Goal.of(Goal.Plaintext.KEEP))).failed())
                .isEqualTo(refused);
    }

    @ParameterizedTest
    @CsvSource({
        "3.4.9>3.5.1 3.4.9>3.5.1, false",
        "3.5.9>3.5.1 3.5.9>3.5.9, false",
        "2.3.8>3.0.1 2.3.8>3.0.1, false",
        "3.5.1>3.4.9 3.4.9>3.4.9, false",
        "3.5.1>3.4.9 3.4.9>3.5.1, true",
        "3.5.1>3.4.9 3.5.1>3.4.9, true",
        "3.4.9>3.6.1 3.4.9>3.6.1, true",
        "3.5.1>3.6.1 3.4.9>3.5.1, true"
    })
    void aClusterMovesOnByOneMinorRelease(String moves, boolean refused) {
        List<NextStart> starts = Arrays.stream(moves.split(" "))
                .map(move -> move.split(">", 2))
                .map(ends -> new NextStart(serving(ends[0]), serving(ends[1]), false, Optional.empty()))
                .toList();

        assertThat(new Audit(OwnEditRules.releases(starts)).failed()).isEqualTo(refused);
    }

    private static Node serving(String release) {
        Node node = edited("", true).now();
        return new Node(
                node.location(),
                node.problem(),
                node.member(),
                node.files(),
                node.deployment(),
                node.runtime(),
                Version.find(release),
                new Health("", "1", "1", 1, 1, 0, Optional.empty()),
                node.facts());
    }
}
