package io.etcdtls.simulation;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Raft as far as a migration can tell: who is connected, who leads, who serves and who holds each write. */
final class ModelCluster {
    private static final int MAX_MEMBERS = 9;
    /** Far more than the gate accepts. */
    private static final long LAG = 50_000;

    /** Every host that was ever a member. */
    final List<ModelMember> hosts = new ArrayList<>();

    List<ModelClient> clients = List.of();

    Version version = new Version(3, 6, 12);
    /** Virtual milliseconds. */
    long now;
    /** For certificates. */
    int day;

    /** Which starts fail. */
    Predicate<ModelMember> cannotStart = member -> false;
    /** The member whose TLS dials fail, as behind a proxy, or -1. */
    int cannotDialTls = -1;

    private final Random random;
    /** A stream lasts until one of its ends stops, whatever happens to URLs and certificates. */
    private final boolean[][] streams = new boolean[MAX_MEMBERS][MAX_MEMBERS];

    private int leader;
    private long acknowledged;
    private long acknowledgedByForks;

    private ModelCluster(Random random) {
        this.random = random;
    }

    static ModelCluster plaintext(int voters, int learners) {
        ModelCluster cluster = new ModelCluster(new Random(0));
        for (int number = 0; number < voters + learners; number++) {
            cluster.hosts.add(new ModelMember(number));
            cluster.hosts.get(number).learner = number >= voters;
        }
        cluster.settle();
        return cluster;
    }

    ModelCluster copy(Random other) {
        ModelCluster copy = new ModelCluster(other);
        hosts.forEach(member -> copy.hosts.add(member.copy()));
        Arrays.setAll(copy.streams, from -> streams[from].clone());
        copy.version = version;
        copy.clients = clients;
        copy.now = now;
        copy.day = day;
        copy.leader = leader;
        copy.acknowledged = acknowledged;
        copy.acknowledgedByForks = acknowledgedByForks;
        return copy;
    }

    List<Object> state(List<String> runs) {
        return List.of(
                hosts.stream().map(host -> host.state(runs)).toList(),
                Arrays.deepHashCode(streams),
                version,
                day,
                leader);
    }

    ModelMember named(String name) {
        return hosts.get(name.charAt(1) - '1');
    }

    /** The host that is to be enrolled. */
    ModelMember newHost() {
        return hosts.stream().filter(host -> host.awaited).findFirst().orElseThrow();
    }

    List<ModelMember> members() {
        List<ModelMember> members = new ArrayList<>(hosts);
        members.removeIf(member -> !member.listed);
        return members;
    }

    Membership membership() {
        return new Membership("c1", members().stream().map(ModelMember::entry).toList());
    }

    int voters() {
        int voters = 0;
        for (ModelMember member : hosts) {
            voters += member.votes() ? 1 : 0;
        }
        return voters;
    }

    boolean connects(ModelMember from, String fromTrusts, ModelMember to) {
        Url url = to.registered.get(0);
        return to.up(now)
                && to.boot.peerListeners.contains(url)
                && (url.plain()
                        || (from.number != cannotDialTls
                                && Disks.kept(
                                        Arrays.asList(from.boot, from.disk, fromTrusts, to.boot, to.disk, url, day),
                                        () -> shakeHands(from, fromTrusts, to, url))));
    }

    private boolean shakeHands(ModelMember from, String fromTrusts, ModelMember to, Url url) {
        return shareAProtocol(from, to)
                && (from.boot.autoTls(Side.PEER)
                        || Disks.certificates(to.leaf()).stream().limit(1).anyMatch(leaf -> leaf.isFor(url.host())))
                && accepts(from, fromTrusts, to)
                && accepts(to, to.trustAtStart(), from);
    }

    private static boolean shareAProtocol(ModelMember one, ModelMember other) {
        return !(speaksOnly(one, "tls-min-version", "TLS1.3") && speaksOnly(other, "tls-max-version", "TLS1.2"))
                && !(speaksOnly(other, "tls-min-version", "TLS1.3") && speaksOnly(one, "tls-max-version", "TLS1.2"));
    }

    private static boolean speaksOnly(ModelMember member, String limit, String version) {
        return member.boot.settings.value(limit).equals(version);
    }

    /** Under auto-tls a member verifies nobody. */
    private boolean accepts(ModelMember member, String trusts, ModelMember other) {
        return member.boot.autoTls(Side.PEER) || Disks.trusts(trusts, other.leaf(), day);
    }

    /** A probe knows only the dialling member's files, not what its process read at start. */
    List<Link> probe(List<ModelMember> diallers) {
        List<Link> links = new ArrayList<>();
        for (ModelMember from : diallers) {
            for (ModelMember to : hosts) {
                if (from.listed && to.listed && from.number != to.number) {
                    Link.State state = !from.answersSsh(now)
                            ? Link.State.UNKNOWN
                            : connects(from, from.trustOnDisk(), to) ? Link.State.WORKS : Link.State.FAILS;
                    links.add(new Link(from.name, to.name, state, "no answer"));
                }
            }
        }
        return links;
    }

    boolean dials(ModelMember from, ModelMember to) {
        return from.up(now) && !from.forked && !to.forked && connects(from, from.trustAtStart(), to);
    }

    /** Raft gets by on a stream in one direction. */
    private boolean joined(ModelMember one, ModelMember other) {
        return streams[one.number][other.number] || streams[other.number][one.number];
    }

    private boolean hasMajority(ModelMember member, BiPredicate<ModelMember, ModelMember> linked) {
        if (!member.up(now) || !member.votes() || member.forked) {
            return false;
        }
        int votes = 1;
        for (ModelMember other : hosts) {
            votes += other.votes() && other.number != member.number && linked.test(member, other) ? 1 : 0;
        }
        return votes > voters() / 2;
    }

    /** Nobody votes for a shorter log than their own. */
    private boolean canWin(ModelMember member) {
        return hasMajority(member, (one, other) -> joined(one, other) && other.log <= one.log);
    }

    void settle() {
        for (ModelMember from : hosts) {
            for (ModelMember to : hosts) {
                if (from.number != to.number && !streams[from.number][to.number]) {
                    streams[from.number][to.number] = dials(from, to);
                }
            }
        }
        if (leader < 0 || !hasMajority(hosts.get(leader), this::joined)) {
            List<ModelMember> able = hosts.stream().filter(this::canWin).toList();
            leader = able.isEmpty() ? -1 : able.get(random.nextInt(able.size())).number;
        }
    }

    /** Time passes, and a client writes to whoever takes it. */
    void pass(long millis) {
        now += millis;
        settle();
        if (takesWrites()) {
            acknowledged = Math.max(acknowledged, ++hosts.get(leader).log);
        }
        for (ModelMember member : hosts) {
            acknowledgedByForks += member.forked && member.up(now) ? 1 : 0;
            if (serves(member) && member.lagsUntil <= now) {
                member.log = hosts.get(leader).log;
            }
        }
    }

    /** A member that lags acknowledges nothing until it has caught up. */
    boolean takesWrites() {
        return hasQuorum()
                && hasMajority(hosts.get(leader), (one, other) -> joined(one, other) && other.lagsUntil <= now);
    }

    boolean hasLostAWrite() {
        return hasQuorum() && (acknowledgedByForks > 0 || hosts.get(leader).log < acknowledged);
    }

    boolean hasQuorum() {
        return leader >= 0;
    }

    boolean hasQuorumOnNewConnections() {
        return hosts.stream()
                .anyMatch(member -> hasMajority(member, (one, other) -> dials(one, other) || dials(other, one)));
    }

    boolean everyLinkWorks() {
        List<ModelMember> members = members();
        return members.stream()
                .allMatch(from -> members.stream().allMatch(to -> from.number == to.number || dials(from, to)));
    }

    boolean serves(ModelMember member) {
        return hasQuorum() && (member.number == leader || joined(member, hosts.get(leader)));
    }

    boolean leads(ModelMember member) {
        return member.number == leader;
    }

    Health health(ModelMember member, Membership list) {
        return serves(member)
                ? new Health(
                        "",
                        member.name,
                        hosts.get(leader).name,
                        1,
                        member.lagsUntil > now && !leads(member) ? 1 : LAG,
                        0,
                        Optional.of(list))
                : member.running ? Health.down("no leader") : Health.STOPPED;
    }

    boolean moveLeader(ModelMember from, ModelMember to) {
        boolean possible = leads(from) && serves(to) && to.lagsUntil <= now && hasMajority(to, this::joined);
        if (possible) {
            to.log = from.log;
            leader = to.number;
        }
        return possible;
    }

    void stop(ModelMember member) {
        member.running = false;
        for (ModelMember other : hosts) {
            streams[member.number][other.number] = false;
            streams[other.number][member.number] = false;
        }
        settle();
    }

    void restart(ModelMember member) {
        stop(member);
        member.boot = member.disk;
        member.startedWith = Map.of();
        member.seen = false;
        member.failedOnItsOwnFiles = false;
        member.startFailed =
                cannotStart.test(member) || !member.boot.loads || !member.canListen() || !member.listed || member.gone;
        member.running = !member.startFailed;
        member.forked |= member.running && member.boot.settings.enabled("force-new-cluster") && voters() > 1;
        member.readyAt = now + 200 + random.nextInt(1200);
    }

    /** As etcd does it: only with a quorum, and only if one is left. */
    boolean remove(ModelMember member) {
        long left = hosts.stream()
                .filter(other -> other.votes() && other.number != member.number && serves(other))
                .count();
        if (!takesWrites() || left <= (voters() - (member.votes() ? 1 : 0)) / 2) {
            return false;
        }
        // The change is a write, and one that the rest must hold.
        hosts.stream().filter(this::serves).forEach(other -> other.log = hosts.get(leader).log);
        member.listed = false;
        stop(member);
        return true;
    }
}
