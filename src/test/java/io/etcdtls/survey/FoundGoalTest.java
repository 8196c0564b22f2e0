package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No plan, enrolment or repair opens a port, or shares one on a release that races. */
class FoundGoalTest {
    private static final Map<String, String> LISTENERS = Map.of(
            "http", "http://A:2379",
            "both", "http://A:2379,https://A:2379",
            "spare", "http://A:2379,https://A:2479",
            "loopback", "https://A:2379,http://127.0.0.1:2379",
            "closed", "https://A:2379");

    @ParameterizedTest
    @CsvSource({
        "http http http,             KEEP,     true,  2389",
        "both both both,             KEEP,     true,  2389",
        "spare spare spare,          KEEP,     true,  2479",
        "closed closed closed,       CLOSE,    true,  2389",
        "closed? closed? closed?,    CLOSE,    false, 2389",
        "loopback loopback loopback, LOOPBACK, true,  2389",
        "closed loopback closed,     KEEP,     true,  2389",
        "closed both closed,         KEEP,     true,  2389"
    })
    void aNewPlanSaysWhatItFinds(String members, Goal.Plaintext plaintext, boolean certificates, int sparePort) {
        Survey survey = survey(members, Node.ASSUMED);

        Goal goal = FoundGoal.forPlan(survey);

        assertThat(goal).isEqualTo(new Goal(Set.of(Side.values()), plaintext, certificates, false, sparePort));
        assertThat(survey.nodes())
                .filteredOn(node -> !survey.lacksTls(node, Side.CLIENT))
                .allSatisfy(node -> {
                    List<Url> listeners = node.settings().listeners(Side.CLIENT);
                    assertThat(ClientUrls.of(survey, node, goal, true).listeners(listeners))
                            .isEqualTo(listeners);
                });
    }

    /** The last member is repaired. One with "-" is down, and one with "*" last served on TLS alone. */
    @ParameterizedTest
    @CsvSource({
        "closed closed http-,       CLOSE",
        "closed closed loopback-,   CLOSE",
        "loopback closed http-,     LOOPBACK",
        "closed both http-,",
        "both both http-*,",
        "closed- closed- http-,     CLOSE",
        "closed- http- http-*,      CLOSE",
        "http-* http-* http-*,      CLOSE",
        "closed- http- http-,",
        "closed closed closed-,"
    })
    void aRepairClosesWhatTheOthersHaveClosed(String members, Goal.Plaintext expected) {
        Survey survey = survey(members, Node.ASSUMED);

        assertThat(FoundGoal.closedByOthers(survey, survey.nodes().get(2)).map(Goal::plaintext))
                .isEqualTo(Optional.ofNullable(expected));
    }

    @ParameterizedTest
    @CsvSource({
        "3.2.21, http, 2379",
        "3.3.15, http, 2389",
        "3.4.23, http, 2389",
        "3.5.7, http, 2389",
        "3.4.25, http, 2379",
        "3.4.23, both, 2379"
    })
    void aReleaseThatRacesGetsASecondPortUnlessItSharesAlready(String version, String member, int port) {
        Survey survey = survey(member, Version.find(version).orElseThrow());
        Node node = survey.nodes().get(0);

        assertThat(ClientUrls.of(survey, node, Goal.of(Goal.Plaintext.KEEP), false)
                        .listeners(node.settings().listeners(Side.CLIENT)))
                .containsExactly(new Url("http", "192.0.2.1", 2379), new Url("https", "192.0.2.1", port));
    }

    private static Survey survey(String members, Version version) {
        List<Node> nodes = new ArrayList<>();
        for (String state : members.split(" ")) {
            String address = "192.0.2." + (nodes.size() + 1);
            String listeners = LISTENERS.get(state.replaceAll("\\W", "")).replace("A", address);
            String advertised = listeners.split(",")[0];
            Member member = new Member(
                    address,
                    "m" + nodes.size(),
                    List.of(),
                    Url.parseList(state.contains("*") ? "https://" + address + ":2379" : advertised),
                    false);
            String unit = "[Service]\nExecStart=/usr/bin/etcd --listen-client-urls=" + listeners
                    + " --advertise-client-urls=" + advertised
                    + (listeners.contains("https") && !state.contains("?") ? " --client-cert-auth" : "");
            Node node = MemoryHosts.node(
                    member,
                    MemoryHosts.files(Map.of("/etc/systemd/system/etcd.service", unit)),
                    state.contains("-")
                            ? Health.down("stopped")
                            : new Health("", address, "1", 1, 1, 0, Optional.empty()));
            nodes.add(new Node(
                    node.location(),
                    node.problem(),
                    node.member(),
                    node.files(),
                    node.deployment(),
                    node.runtime(),
                    Optional.of(version),
                    node.health(),
                    node.facts()));
        }
        return new Survey(
                true, nodes, Optional.empty(), List.of(), List.of(), Patroni.NONE, Optional.empty(), Optional.empty());
    }
}
