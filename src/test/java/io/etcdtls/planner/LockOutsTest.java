package io.etcdtls.planner;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Finding;
import io.etcdtls.clients.LockOuts;
import io.etcdtls.cluster.Url;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.Wanted;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who a change shuts out, both ways, and which of the clients that are seen stop it. */
class LockOutsTest {
    /** The commands of the first column run, and the last one is judged. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            migrate keep                                            |                                     | TLS
            migrate close                                           | PLAINTEXT                           | TLS
            migrate close; migrate open                             |                                     | PLAINTEXT
            migrate close anonymous; migrate close                  | WITHOUT_CERTIFICATE                 |
            migrate close; rotate first-renewed                     |                                     |
            migrate close; rotate second                            |                                     | CERTIFIED_BY_ONE_CA TRUSTING_ONE_CA
            migrate close; rotate first-keyless; rotate second      | TRUSTING_ONE_CA                     | CERTIFIED_BY_ONE_CA TRUSTING_ONE_CA
            migrate close; rotate second; drop                      | CERTIFIED_BY_ONE_CA TRUSTING_ONE_CA |
            migrate close; revert                                   | TLS                                 | PLAINTEXT
            """)
    void aChangeAndItsUndoEachLoseTheirCallers(String commands, String lost, String lostByUndo) {
        Impact impact = wanted(commands).impact();

        assertThat(kinds(impact)).isEqualTo(Objects.toString(lost, ""));
        assertThat(kinds(impact.reversed())).isEqualTo(Objects.toString(lostByUndo, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            migrate keep; migrate close            | http               | plaintext-client
            migrate keep; migrate close            | https              |
            migrate keep; migrate close            | unknown            | plaintext-client
            migrate keep; migrate close            | unknown https      |
            migrate keep; migrate close            | unknown https http | plaintext-client plaintext-client
            migrate keep anonymous; migrate keep   | https              | tls-client
            migrate keep anonymous; migrate keep   | http               |
            migrate close; rotate second; drop     | https              |
            migrate close; revert                  | https              |
            migrate close; revert                  | https:kube-apiserver | tls-client
            """)
    void aClientThatIsSeenAndWouldBeLostStopsTheRun(String commands, String connections, String errors) {
        Wanted wanted = wanted(commands);
        ClientList seen = new ClientList(
                Stream.of(connections.split(" "))
                        .map(connection -> connection.split(":"))
                        .map(words -> new ClientList.Client(
                                "m1",
                                "192.0.2.99",
                                Url.parse("http://192.0.2.1:2379"),
                                words[0],
                                1,
                                Stream.of(words)
                                        .skip(1)
                                        .findFirst()
                                        .map(name -> new ClientList.LocalProcess("m1", 7, name, "")),
                                false))
                        .toList(),
                List.of(),
                Duration.ofSeconds(1));

        assertThat(new LockOuts(wanted.impact(), wanted.consented())
                        .findings(seen).stream()
                                .filter(Finding::error)
                                .map(finding -> finding.id().id())
                                .collect(joining(" ")))
                .isEqualTo(Objects.toString(errors, ""));
    }

    @Test
    void aClientThatNewSettingsMayAdmitIsLeftToTheCanaryWhereThereIsOne() {
        MemoryCluster cluster = new MemoryCluster(1, "3.5.16", "kubeadm");
        Survey survey = cluster.survey();
        Impact impact = TlsMembers.asObserved(survey)
                .setting(survey.nodes(), Map.of("tls-min-version", "TLS1.3"))
                .impact();
        ClientList seen = new ClientList(
                List.of(new ClientList.Client(
                        "m1", "192.0.2.99", Url.parse("http://192.0.2.1:2379"), "https", 1, Optional.empty(), false)),
                List.of(),
                Duration.ofSeconds(1));

        assertThat(new LockOuts(impact, Set.of(), Set.of("m1")).findings(seen))
                .singleElement()
                .matches(finding -> !finding.error());
        assertThat(new LockOuts(impact, Set.of()).findings(seen))
                .singleElement()
                .matches(Finding::error);
        assertThat(new LockOuts(impact.reversed(), Set.of()).findings(seen)).isEmpty();
    }

    private static Wanted wanted(String commands) {
        MemoryCluster cluster = new MemoryCluster(1, "3.5.16", "http");
        Wanted wanted = null;
        for (String command : commands.split("; ")) {
            wanted = cluster.want(command);
            Schedule schedule = Planner.plan(cluster.survey(), wanted);
            schedule.steps().forEach(step -> cluster.apply(schedule, step, true));
        }
        return wanted;
    }

    private static String kinds(Impact impact) {
        return Stream.of(Caller.Kind.values())
                .filter(impact::loses)
                .map(Enum::name)
                .collect(joining(" "));
    }
}
