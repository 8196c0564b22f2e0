package io.etcdtls.simulation;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Raft as far as a migration can tell: who is connected, who leads and who serves, on a virtual clock. */
final class ModelCluster {
    final Disks disks;
    final List<ModelMember> members;
    long now;
    /** Which starts fail. */
    Predicate<ModelMember> cannotStart = member -> false;
    /** The member whose TLS dials fail, as behind a proxy, or -1. */
    int cannotDialTls = -1;

    private final Random random;
    /** A stream lasts until one of its ends stops, whatever happens to URLs and certificates. */
    private final boolean[][] streams;

    private int leader;

    ModelCluster(Disks disks, List<ModelMember> members, int leader, Random random) {
        this.disks = disks;
        this.members = members;
        this.leader = leader;
        this.random = random;
        this.streams = new boolean[members.size()][members.size()];
        settle();
    }

    static ModelCluster plaintext(int size) {
        Disks disks = new Disks();
        return new ModelCluster(
                disks,
                IntStream.range(0, size)
                        .mapToObj(number -> ModelMember.plaintext(number, disks))
                        .toList(),
                0,
                new Random(0));
    }

    ModelCluster copy(Random other) {
        return new ModelCluster(
                disks,
                members.stream()
                        .map(member -> new ModelMember(member.number, member.disk, member.registered, member.boot))
                        .toList(),
                leader,
                other);
    }

    ModelMember named(String name) {
        return members.get(Integer.parseInt(name.substring(1)) - 1);
    }

    Membership membership() {
        return new Membership("c1", members.stream().map(ModelMember::entry).toList());
    }

    boolean connects(ModelMember from, String fromTrusts, ModelMember to) {
        Url url = to.registered.get(0);
        return to.up(now)
                && to.boot.peerListeners().contains(url)
                && (url.plain()
                        || (from.number != cannotDialTls
                                && disks.trusts(fromTrusts, to.leaf())
                                && disks.trusts(to.trustAtStart(), from.leaf())));
    }

    private boolean dials(ModelMember from, ModelMember to) {
        return from.up(now) && connects(from, from.trustAtStart(), to);
    }

    /** Raft gets by on a stream in one direction. */
    private boolean joined(ModelMember one, ModelMember other) {
        return streams[one.number][other.number] || streams[other.number][one.number];
    }

    private boolean canLead(ModelMember member, BiPredicate<ModelMember, ModelMember> linked) {
        int votes = 1;
        for (ModelMember other : members) {
            votes += other.number != member.number && linked.test(member, other) ? 1 : 0;
        }
        return member.up(now) && votes > members.size() / 2;
    }

    void settle() {
        for (ModelMember from : members) {
            for (ModelMember to : members) {
                streams[from.number][to.number] = streams[from.number][to.number] || dials(from, to);
            }
        }
        if (leader < 0 || !canLead(members.get(leader), this::joined)) {
            List<ModelMember> able = members.stream()
                    .filter(member -> canLead(member, this::joined))
                    .toList();
            leader = able.isEmpty() ? -1 : able.get(random.nextInt(able.size())).number;
        }
    }

    boolean hasQuorum() {
        return leader >= 0;
    }

    boolean hasQuorumOnNewConnections() {
        return members.stream()
                .anyMatch(member -> canLead(member, (one, other) -> dials(one, other) || dials(other, one)));
    }

    boolean everyLinkWorks() {
        return members.stream().allMatch(from -> members.stream().allMatch(to -> dials(from, to)));
    }

    boolean serves(ModelMember member) {
        return hasQuorum() && (member.number == leader || joined(member, members.get(leader)));
    }

    Health health(ModelMember member, Membership list) {
        return serves(member)
                ? new Health("", member.name, members.get(leader).name, 1, 1, 0, Optional.of(list))
                : Health.down(member.running ? "no leader" : "connection refused");
    }

    boolean moveLeader(ModelMember from, ModelMember to) {
        boolean possible = from.number == leader && serves(to) && canLead(to, this::joined);
        leader = possible ? to.number : leader;
        return possible;
    }

    void stop(ModelMember member) {
        member.running = false;
        for (ModelMember other : members) {
            streams[member.number][other.number] = false;
            streams[other.number][member.number] = false;
        }
        settle();
    }

    void restart(ModelMember member) {
        stop(member);
        member.boot = disks.boot(member.disk);
        member.startedWith = Optional.empty();
        member.seen = false;
        member.startFailed = cannotStart.test(member) || !member.boot.loads();
        member.running = !member.startFailed;
        member.readyAt = now + 200 + random.nextInt(1200);
    }
}
