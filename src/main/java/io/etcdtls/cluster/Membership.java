package io.etcdtls.cluster;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The registered members of one cluster, in name order. */
public record Membership(String clusterId, List<Member> members) {
    public Membership {
        members = members.stream()
                .sorted(Comparator.comparing(Member::name).thenComparing(Member::id))
                .toList();
    }

    public List<Member> voters() {
        return members.stream().filter(member -> !member.learner()).toList();
    }

    public int quorum() {
        return voters().size() / 2 + 1;
    }

    /** Whether quorum stands while one voter restarts. */
    public boolean canSpareOne() {
        return voters().size() - 1 >= quorum();
    }

    public Optional<Member> named(String name) {
        return members.stream().filter(member -> member.name().equals(name)).findFirst();
    }

    public Optional<Member> withId(String id) {
        return members.stream().filter(member -> member.id().equals(id)).findFirst();
    }

    public boolean anySecurePeer() {
        return members.stream().anyMatch(Member::securePeer);
    }
}
