package io.etcdtls.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Patroni;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuorumProofTest {
    /** The second column lists the members whose links to each other work. */
    @ParameterizedTest
    @CsvSource({
        "serving serving stopped,       12,  STANDS",
        "serving serving refusing,      123, STANDS",
        "serving serving gone,          12,  STANDS",
        "serving refusing stopped,      12,  NEITHER",
        "refusing refusing refusing,    123, NEITHER",
        "refusing refusing refusing,    '',  NEITHER",
        "refusing gone stopped,         '',  NEITHER",
        "leaderless gone gone,          '',  NEITHER",
        "silent silent stopped,         12,  NEITHER",
        "silent silent silent,          '',  LOST",
        "silent silent gone,            '',  LOST",
        "leaderless leaderless stopped, 12,  LOST",
        "refusing leaderless stopped,   '',  LOST",
        "stopped stopped stopped,       '',  LOST"
    })
    void quorumIsLostOnlyOnProof(String states, String linked, QuorumProof expected) {
        List<Member> members = Stream.of("1", "2", "3")
                .map(name -> new Member(name, name, List.of(), List.of(), false))
                .toList();
        List<Node> nodes = new ArrayList<>();
        List<Link> links = new ArrayList<>();
        for (Member from : members) {
            nodes.add(node(from, states.split(" ")[nodes.size()]));
            members.stream()
                    .filter(to -> !to.equals(from))
                    .forEach(to -> links.add(new Link(
                            from.name(),
                            to.name(),
                            linked.contains(from.name()) && linked.contains(to.name())
                                    ? Link.State.WORKS
                                    : Link.State.FAILS,
                            "")));
        }
        Survey survey = new Survey(
                true,
                nodes,
                Optional.of(new Membership("c", members)),
                links,
                List.of(),
                Patroni.NONE,
                Optional.empty(),
                Optional.empty());

        assertThat(QuorumProof.of(survey)).isEqualTo(expected);
        assertThat(RescuePlanner.hasQuorum(survey)).isEqualTo(expected != QuorumProof.LOST);
    }

    private static Node node(Member member, String state) {
        if (state.equals("gone")) {
            return MemoryHosts.unreachable(member.name(), Optional.of(member), Failure.refused("host", "Gone.", ""));
        }
        Health health = switch (state) {
            case "serving" -> new Health("", member.id(), "1", 1, 1, 0, Optional.empty());
            case "leaderless" -> new Health("it has no leader", member.id(), "", 1, 1, 0, Optional.empty());
            case "refusing" -> Health.unknown("authentication failed");
            default -> Health.down(state);
        };
        Node host = MemoryHosts.host(
                member.name(),
                MemoryHosts.files(Map.of()),
                state.equals("stopped") ? Optional.empty() : Optional.of(new StartCommand(List.of(), Map.of())),
                Instant.EPOCH);
        return new Node(
                host.location(),
                host.problem(),
                Optional.of(member),
                host.files(),
                host.deployment(),
                host.runtime(),
                host.version(),
                health,
                host.facts());
    }
}
