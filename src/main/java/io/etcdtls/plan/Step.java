package io.etcdtls.plan;

import io.etcdtls.cluster.Url;

/**
 * One member's move from one state to another. Its undo is the same move backwards.
 *
 * @param stage steps of one stage may be undone in any order
 * @param gateway whether the JSON gateway must answer afterwards
 */
public record Step(
        String member,
        String title,
        int stage,
        Guard guard,
        boolean restart,
        boolean handOver,
        Canary canary,
        boolean gateway,
        MemberState before,
        MemberState after) {
    public enum Guard {
        /** The whole gate, before and after. */
        FULL,
        /** In a rescue with quorum: wait for the member, and go on if it needs its peers repaired first. */
        PATIENT,
        /** In a rescue without quorum: nothing can be gated until every member is back. */
        NONE
    }

    /** Which rejected clients fail the step. */
    public enum Canary {
        NONE,
        PLAINTEXT,
        OLD_CA
    }

    public MemberState target(boolean forward) {
        return forward ? after : before;
    }

    public boolean movesUrls() {
        return !Url.same(before.peerUrls(), after.peerUrls());
    }
}
