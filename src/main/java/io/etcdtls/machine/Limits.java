package io.etcdtls.machine;

import io.etcdtls.cluster.Side;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.Comparator;

/**
 * How long the gate waits, by what it waits for.
 *
 * @param others for members that the step does not touch
 * @param member for a restarted member to serve
 * @param links for links between members that serve
 * @param ssh for a dropped connection to come back
 */
public record Limits(Duration others, Duration member, Duration links, Duration ssh, Duration canary, Duration settle) {
    // A stopping member waits this long on each listener for open requests.
    private static final Duration PER_LISTENER = Duration.ofSeconds(7);
    // Slow enough for a member that has to read its database, or be sent all of it, from a cold disk.
    private static final long BYTES_PER_SECOND = 5L << 20;

    public static Limits of(Survey survey, Duration canary, Duration settle) {
        // The slowest member sets the pace. A timeout below etcd's default makes no process start sooner.
        Duration election = survey.nodes().stream()
                .map(node -> node.settings().electionTimeout())
                .max(Comparator.naturalOrder())
                .filter(timeout -> timeout.toMillis() > 1000)
                .orElse(Duration.ofSeconds(1));
        long bytes = survey.nodes().stream()
                .mapToLong(node -> node.health().databaseBytes())
                .max()
                .orElse(0);
        long listeners = survey.nodes().stream()
                .mapToLong(node -> node.settings().listeners(Side.CLIENT).size())
                .max()
                .orElse(1);
        return new Limits(
                // A follower waits up to two timeouts before it stands, and a split vote starts the wait again.
                election.multipliedBy(10),
                // The old process drains each listener, on both schemes; the new one loads its data and rejoins.
                election.multipliedBy(15)
                        .plus(PER_LISTENER.multipliedBy(2 * listeners))
                        .plusSeconds(bytes / BYTES_PER_SECOND),
                // Both ends serve already, so a link that still fails has a fault that time will not mend.
                election.multipliedBy(5),
                // Long enough for sshd to restart or a route to return. It has nothing to do with raft.
                Duration.ofSeconds(30),
                canary,
                settle);
    }
}
