package io.etcdtls.cluster;

import java.util.Optional;

/**
 * What one member said about itself just now.
 *
 * @param problem why it does not serve; empty when it answered a linearizable read
 * @param leaderId empty when it knows of no leader
 * @param unknown it runs and may well serve others, but it refused us or could not be asked
 */
public record Health(
        String problem,
        String memberId,
        String leaderId,
        long term,
        long index,
        long databaseBytes,
        Optional<Membership> membership,
        boolean unknown) {
    public Health(
            String problem,
            String memberId,
            String leaderId,
            long term,
            long index,
            long databaseBytes,
            Optional<Membership> membership) {
        this(problem, memberId, leaderId, term, index, databaseBytes, membership, false);
    }

    /** Up, but it would not tell us. It counts neither towards quorum nor as down. */
    public static Health unknown(String problem) {
        return new Health(problem, "", "", 0, 0, 0, Optional.empty(), true);
    }

    public static final Health STOPPED = down("etcd is not running");

    public static Health down(String problem) {
        return new Health(problem, "", "", 0, 0, 0, Optional.empty());
    }

    /** Whether there is no process at all. */
    public boolean stopped() {
        return equals(STOPPED);
    }

    /** Whether these are etcd's words for a user whom it does not know, or who lacks a role. */
    public static boolean refusesLogin(String problem) {
        return problem.matches(
                "(?s).*(authentication failed|user name is empty|permission denied|user (name )?not found).*");
    }

    public boolean serving() {
        return problem.isEmpty();
    }

    public boolean leader() {
        return serving() && memberId.equals(leaderId);
    }
}
