package io.etcdtls.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;

/**
 * What a cluster has been put through, by systemd's and etcd's account and not by the tool's.
 *
 * @param starts for each member, how often it came up
 * @param terms the rise of the raft term
 * @param handOvers how often a leader told a follower to take over, which costs a term and no election timeout
 */
public record Disruption(List<Integer> starts, long terms, int handOvers) {
    // A busy machine may starve a leader for a whole election timeout, whatever the tool does, and the vote may split.
    private static final int STRAY_ELECTIONS = 2;
    // It may also let a hand-over time out, which the tool then repeats.
    private static final int REPEATED_HAND_OVERS = 1;

    // The second count is of raft's line for a hand-over.
    private static final String COUNT = """
            { %s; } | wc -l
            { %s; } | grep 'received MsgTimeoutNow' | wc -l
            """;

    /** Everything since the lab booted. The cluster must have a leader. */
    public static Disruption of(Lab lab) {
        long term = lab.term();
        List<List<Integer>> counts = IntStream.rangeClosed(1, lab.members())
                .mapToObj(n -> lab.must(
                                n,
                                COUNT.formatted(
                                        lab.scripts(n).starts(), lab.scripts(n).log()))
                        .lines()
                        .map(Integer::valueOf)
                        .toList())
                .toList();
        return new Disruption(
                counts.stream().map(host -> host.get(0)).toList(),
                term,
                counts.stream().mapToInt(host -> host.get(1)).sum());
    }

    public Disruption since(Disruption earlier) {
        return new Disruption(
                IntStream.range(0, starts.size())
                        .mapToObj(i -> starts.get(i) - earlier.starts.get(i))
                        .toList(),
                terms - earlier.terms,
                handOvers - earlier.handOvers);
    }

    public int restarts() {
        return starts.stream().mapToInt(Integer::intValue).sum();
    }

    public Disruption assertRestarts(int expected) {
        return assertRestarts(expected, expected);
    }

    public Disruption assertRestarts(int least, int most) {
        assertThat(restarts()).as("restarts in %s", this).isBetween(least, most);
        return this;
    }

    /** The term rose by no more than these hand-overs, and what a busy machine adds. */
    public void assertTerms(int plannedHandOvers) {
        assertTerms(plannedHandOvers, 0);
    }

    /** The same where the test, the release or the size of the cluster also brings elections about. */
    public void assertTerms(int plannedHandOvers, int forcedElections) {
        long elections = Math.max(0, terms - handOvers);
        assertThat(elections).as("elections in %s", this).isLessThanOrEqualTo(forcedElections + STRAY_ELECTIONS);
        // An election may choose a member that has yet to restart, which then hands over too.
        assertThat((long) handOvers)
                .as("hand-overs in %s", this)
                .isLessThanOrEqualTo(plannedHandOvers + elections + REPEATED_HAND_OVERS);
        if (!starts.contains(0)) {
            assertThat(terms).as("terms, when the leader too has restarted").isPositive();
        }
    }

    /** Nothing restarted, and nobody was asked to hand over. */
    public void assertNone() {
        assertRestarts(0).assertTerms(0);
        assertThat(handOvers).as("hand-overs in %s", this).isZero();
    }
}
