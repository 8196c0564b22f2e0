package io.etcdtls.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.Invariant;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Wanted;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds merged schedules against unmerged ones, over seeded lives of a cluster. */
class MergingTest {
    private static final List<String> ON_HTTP = List.of(
            "migrate keep",
            "migrate close",
            "migrate loopback",
            "migrate keep peers",
            "migrate close clients anonymous");
    private static final List<String> ON_TLS = List.of(
            "migrate keep",
            "migrate close",
            "migrate open",
            "migrate loopback",
            "migrate keep anonymous",
            "rotate first-renewed",
            "rotate second",
            "rotate third-keyless",
            "drop",
            "drop third",
            "revert");

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void mergingEndsTheSameWithNoMoreRestartsAndNoBrokenLink(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        String start = pick(random, List.of("http", "http", "auto-tls", "kubeadm"));
        MemoryCluster cluster = new MemoryCluster(
                1 + random.nextInt(4), pick(random, List.of("2.3.8", "3.2.21", "3.4.23", "3.5.16", "3.5.16")), start);
        List<String> story = new ArrayList<>(List.of(start));
        for (int round = 0; round < 5; round++) {
            String command = pick(random, FoundGoal.onTls(cluster.survey()) ? ON_TLS : ON_HTTP);
            // kubeadm's client pairs cannot move to a CA that comes without its key.
            command = start.equals("kubeadm") ? command.replace("-keyless", "") : command;
            story.add(command);
            Wanted wanted = cluster.want(command);
            Survey before = cluster.survey();
            Schedule merged = Planner.plan(before, wanted);
            Schedule apart = Planner.plan(before, wanted, false);

            carryOut(cluster, apart, random, story);
            Survey expected = cluster.survey();
            undo(cluster, apart);
            carryOut(cluster, merged, random, story);

            assertThat(merged.restarts()).as("%s", story).isLessThanOrEqualTo(apart.restarts());
            for (Node node : cluster.survey().nodes()) {
                assertThat(MemberTls.of(node)
                                .same(MemberTls.of(expected.node(node.name()).orElseThrow())))
                        .as("%s ends the same: %s", node.name(), story)
                        .isTrue();
                assertThat(MemberTls.of(node).same(wanted.to(node)))
                        .as("%s ends as wanted: %s", node.name(), story)
                        .isTrue();
            }
        }
    }

    /** An undo takes a stage in any order, so each stage is also run in a shuffled one. */
    private static void carryOut(MemoryCluster cluster, Schedule schedule, Random random, List<String> story) {
        List<Step> steps = new ArrayList<>(schedule.steps());
        Collections.shuffle(steps, random);
        steps.sort(Comparator.comparing(Step::stage));
        for (Step step : steps) {
            cluster.apply(schedule, step, true);
            Survey survey = cluster.survey();
            Invariant invariant = new Invariant(survey);
            for (Node one : survey.nodes()) {
                assertThat(survey.nodes())
                        .as("links of %s after %s %s: %s", one.name(), step.member(), step.title(), story)
                        .allMatch(other -> other.equals(one)
                                || invariant.holds(one.name(), MemberTls.of(one), other.name(), MemberTls.of(other)));
            }
        }
    }

    private static void undo(MemoryCluster cluster, Schedule schedule) {
        for (int index = schedule.steps().size() - 1; index >= 0; index--) {
            cluster.apply(schedule, schedule.steps().get(index), false);
        }
    }

    @Test
    void whereNoOrderKeepsALinkThePairIsNamed() {
        MemoryCluster cluster = new MemoryCluster(2, "3.5.16", "kubeadm");
        Survey survey = cluster.survey();
        Node first = survey.nodes().get(0);
        Wanted observed = TlsMembers.asObserved(survey);
        MemberTls stranger = observed.from(first)
                .eachPort((side, port) -> port.showing(
                        MemoryCluster.folder("second").credentials("m1", side).pair()));

        assertThatThrownBy(() -> Planner.plan(survey, observed.with(first, stranger)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("keeps m1 and m2 able to dial");
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
