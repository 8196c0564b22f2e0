package io.etcdtls.cluster;

import java.util.Optional;

/**
 * What one member said about itself just now.
 *
 * @param problem why it does not serve; empty when it answered a linearizable read
 * @param leaderId empty when it knows of no leader
 */
public record Health(
        String problem,
        String memberId,
        String leaderId,
        long term,
        long index,
        long databaseBytes,
        Optional<Membership> membership) {
    public static Health down(String problem) {
        return new Health(problem, "", "", 0, 0, 0, Optional.empty());
    }

    public boolean serving() {
        return problem.isEmpty();
    }

    public boolean leader() {
        return serving() && memberId.equals(leaderId);
    }
}
