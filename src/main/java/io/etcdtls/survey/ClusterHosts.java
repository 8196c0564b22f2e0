package io.etcdtls.survey;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Connector;
import io.etcdtls.host.Host;
import io.etcdtls.host.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Connections to every member of one cluster, found from the hosts that were named. */
public final class ClusterHosts implements AutoCloseable {
    /** A member that was looked for: connected, or with the reason why not. */
    record Found(MemberLocation location, Optional<LiveMember> live, Optional<Failure> problem, Health health) {
        static Found missing(MemberLocation location, Failure problem) {
            return new Found(location, Optional.empty(), Optional.of(problem), Health.down(problem.problem()));
        }

        boolean is(Member member) {
            if (!health.memberId().isEmpty()) {
                return health.memberId().equals(member.id());
            }
            return member.started() && location.name().equals(member.name());
        }

        /** Where its name is unknown, the host that was named for it is all there is to go by. */
        boolean mayBe(Member member) {
            String host = location.host();
            boolean namesHost = host.equals(member.name())
                    || member.peerUrls().stream().anyMatch(url -> url.host().equals(host));
            return is(member) || (location.name().isEmpty() && namesHost);
        }

        /** Whether the same member was reached under another name of its host. */
        boolean repeats(Found earlier) {
            return !health.memberId().isEmpty()
                    && health.memberId().equals(earlier.health.memberId())
                    && location.name().equals(earlier.location.name());
        }
    }

    private final Connector connector;
    private final Access access;
    private final List<Found> found = new ArrayList<>();
    private final List<String> departed = new ArrayList<>();
    // For each etcd that was seen in a network of its own, its host. Its URLs may name only the container.
    private final Map<String, String> containerHosts = new ConcurrentHashMap<>();
    // The hosts of applications, which the members' hosts do not include.
    private final Map<String, Host> others;
    private Optional<Membership> membership = Optional.empty();

    /** @param discover also look for the members that no location names */
    public ClusterHosts(Connector connector, Access access, List<MemberLocation> locations, boolean discover) {
        this.connector = connector;
        this.access = access;
        this.others = new ConcurrentHashMap<>();
        for (Found next : Parallel.map(locations.stream().distinct().toList(), this::examine)) {
            if (found.stream().anyMatch(next::repeats)) {
                next.live().ifPresent(LiveMember::close);
            } else {
                found.add(next);
            }
        }
        membership = readMembership();
        membership.ifPresent(list -> skipDeparted(locations, list));
        if (discover) {
            List<Member> expected = membership.map(Membership::members).orElseGet(this::bootstrapMembers);
            found.addAll(Parallel.map(notFound(expected), this::search));
            membership = membership.or(this::readMembership);
        }
        found.sort(Comparator.comparing(seen -> seen.location().name()));
    }

    private ClusterHosts(ClusterHosts earlier) {
        this.connector = earlier.connector;
        this.access = earlier.access;
        this.others = earlier.others;
        earlier.members().forEach(LiveMember::disconnect);
        found.addAll(Parallel.map(
                earlier.found,
                seen -> seen.live()
                        .map(live -> examine(seen.location(), live.host()))
                        .orElse(seen)));
        departed.addAll(earlier.departed);
        membership = readMembership();
    }

    /** The same members as they are now, with no new login. Both use the same SSH connections, so closing either ends both. */
    public ClusterHosts again() {
        return new ClusterHosts(this);
    }

    /** A member that was removed since the plan was written must not stop every command. One that still serves belongs to some cluster, so it is not skipped. */
    private void skipDeparted(List<MemberLocation> planned, Membership list) {
        for (Found seen : List.copyOf(found)) {
            String name = seen.location().name();
            String host = seen.location().host();
            boolean inPlan = planned.stream()
                    .anyMatch(location ->
                            location.name().equals(name) && location.host().equals(host));
            if (!name.isEmpty()
                    && inPlan
                    && !seen.health().serving()
                    && list.named(name).isEmpty()
                    && list.members().stream().noneMatch(seen::is)
                    && found.stream().anyMatch(other -> list.members().stream().anyMatch(other::is))) {
                found.remove(seen);
                seen.live().ifPresent(LiveMember::close);
                departed.add(name);
            }
        }
    }

    /** The plan's members that the cluster no longer has. */
    public List<String> departed() {
        return List.copyOf(departed);
    }

    public List<LiveMember> members() {
        return found.stream().flatMap(seen -> seen.live().stream()).toList();
    }

    public LiveMember member(String name) {
        for (LiveMember member : members()) {
            if (member.name().equals(name)) {
                return member;
            }
        }
        for (Found seen : found) {
            if (seen.location().name().equals(name) && seen.problem().isPresent()) {
                throw seen.problem().get();
            }
        }
        throw Failure.refused(
                name, "The plan does not list this member.", "Use the plan that the run was started with.");
    }

    /** Any host, over a member's connection where there is one. It throws a {@link Failure} if the host cannot be used. */
    public Host reach(String alias, boolean sudo) {
        return members().stream()
                .filter(member -> member.location().host().equals(alias))
                .map(LiveMember::host)
                .findFirst()
                .orElseGet(() -> others.computeIfAbsent(alias, unused -> connector.connect(alias, sudo)));
    }

    public List<Failure> problems() {
        return found.stream().flatMap(seen -> seen.problem().stream()).toList();
    }

    public Set<String> clusterIds() {
        return Stream.concat(membership.stream(), found.stream().flatMap(seen -> seen.health().membership().stream()))
                .map(Membership::clusterId)
                .collect(Collectors.toSet());
    }

    List<Found> found() {
        return found;
    }

    Optional<Membership> membership() {
        return membership;
    }

    private Found examine(MemberLocation location) {
        try {
            return examine(location, connector.connect(location.host(), location.sudo()));
        } catch (Failure e) {
            if (e.kind() == Failure.Kind.INVALID) {
                throw e;
            }
            return Found.missing(location, e);
        }
    }

    private Found examine(MemberLocation location, Host host) {
        try {
            List<LiveMember> candidates = HostScan.scan(location, host, access);
            candidates.stream()
                    .filter(seen -> seen.network().isPresent())
                    .forEach(seen -> containerHosts.putIfAbsent(seen.name(), location.host()));
            LiveMember member = choose(location, candidates);
            Health health = member.health();
            // The first call also loads gRPC and TLS, which on a busy machine can use up its whole deadline.
            boolean slowStart =
                    health.problem().contains("no answer") && member.version().isPresent();
            return new Found(
                    named(member.location(), health),
                    Optional.of(member),
                    Optional.empty(),
                    slowStart ? member.health() : health);
        } catch (Failure e) {
            host.close();
            return Found.missing(location, e);
        } catch (IOException | UncheckedIOException e) {
            host.close();
            String problem = "The host could not be examined: " + Failure.reason(e) + ".";
            return Found.missing(
                    location, Failure.refused(location.host(), problem, "Check the connection, and try again."));
        }
    }

    /** Where its files are closed to us, a member may still tell its name. */
    private static MemberLocation named(MemberLocation location, Health health) {
        if (!location.name().isEmpty()) {
            return location;
        }
        return health.membership()
                .flatMap(list -> list.withId(health.memberId()))
                .map(member -> location.found(member.name(), location.startedBy()))
                .orElse(location);
    }

    /** Several processes on a host are fine, so long as it is clear which cluster is meant. */
    private static LiveMember choose(MemberLocation location, List<LiveMember> candidates) {
        List<LiveMember> named = candidates.stream()
                .filter(member -> location.name().isEmpty() || member.name().equals(location.name()))
                .toList();
        if (named.isEmpty()) {
            String others = candidates.stream().map(LiveMember::name).collect(joining(", "));
            throw Failure.refused(
                    location.host(),
                    "No etcd" + (location.name().isEmpty() ? "" : " named " + location.name())
                            + " runs or is set up on this host"
                            + location.startedBy().scope()
                            + (others.isEmpty() ? "." : ", only " + others + "."),
                    "Name the member's SSH address with --host, or correct the plan.");
        }
        if (named.size() > 1
                && named.stream().map(ClusterHosts::clusterOf).distinct().count() > 1) {
            throw Failure.refused(
                    location.host(),
                    "This host has several etcd clusters: "
                            + named.stream()
                                    .map(member -> member.deployment().label())
                                    .collect(joining(", ")) + ".",
                    "Pick one with --unit, or name its unit in the plan.");
        }
        named.stream().skip(1).forEach(LiveMember::disconnect);
        return named.get(0);
    }

    private static String clusterOf(LiveMember member) {
        return member.health()
                .membership()
                .map(Membership::clusterId)
                .orElse(member.deployment().definition().orElse(""));
    }

    private Found search(Member member) {
        String known = found.stream()
                .filter(seen -> seen.live().isPresent())
                .findFirst()
                .orElse(found.get(0))
                .location()
                .host();
        List<String> hosts = new ArrayList<>(HostGuesses.of(
                member, known, found.stream().map(Found::location).toList(), connector));
        Optional.ofNullable(containerHosts.get(member.name())).ifPresent(host -> hosts.add(0, host));
        List<Found> failures = new ArrayList<>();
        for (String host : hosts.stream().distinct().toList()) {
            Found tried = examine(guess(member, host));
            if (tried.live().isPresent() && tried.is(member)) {
                return tried;
            }
            tried.live().ifPresent(LiveMember::close);
            tried.problem().ifPresent(problem -> failures.add(tried));
        }
        Failure none = Failure.refused(
                member.name(),
                "No host was found for this member.",
                "Name its SSH address with --host, or list it in the plan.");
        return failures.stream()
                .min(Comparator.comparing(failed -> failed.health().problem().contains("does not resolve")))
                .orElse(Found.missing(guess(member, member.name()), none));
    }

    private static MemberLocation guess(Member member, String host) {
        return MemberLocation.on(host, StartedBy.UNKNOWN).found(member.name(), StartedBy.UNKNOWN);
    }

    private Optional<Membership> readMembership() {
        Optional<Membership> served = found.stream()
                .map(Found::health)
                .filter(health -> health.membership().isPresent())
                .min(Comparator.comparing((Health health) -> !health.serving())
                        .thenComparing(health -> !health.leader()))
                .flatMap(Health::membership);
        return served.or(() -> Parallel.map(members(), this::askPeerPort).stream()
                .flatMap(Optional::stream)
                // An update that not every member has applied yet is committed all the same, and updates go to https.
                .max(Comparator.comparingLong(list ->
                        list.members().stream().filter(Member::securePeer).count())));
    }

    private Optional<Membership> askPeerPort(LiveMember member) {
        for (Url url : member.runtime().settings().listeners(Side.PEER)) {
            try {
                if (url.network()
                        && (member.runtime().process().isPresent()
                                || member.runtime().withoutRoot().isPresent())) {
                    return Optional.of(Probes.membership(member.endpoint(Side.PEER, url), access.dialTimeout()));
                }
            } catch (IOException e) {
                // The audit reports a port that does not answer; here the next one may.
            }
        }
        return Optional.empty();
    }

    /** With no member list to be had, the list that the cluster was started with still says where to look. */
    private List<Member> bootstrapMembers() {
        Map<String, Member> listed = new TreeMap<>();
        for (LiveMember member : members()) {
            Map<String, List<Url>> initial = member.runtime().settings().initialCluster();
            initial.forEach((name, urls) -> listed.putIfAbsent(name, new Member("", name, urls, List.of(), false)));
        }
        return List.copyOf(listed.values());
    }

    @Override
    public void close() {
        members().forEach(LiveMember::close);
        others.values().forEach(Host::close);
    }

    /** The started members that no host was named for, or found. */
    public List<Member> unplanned() {
        return notFound(membership.map(Membership::members).orElse(List.of()));
    }

    private List<Member> notFound(List<Member> expected) {
        return expected.stream()
                .filter(member -> member.started() && found.stream().noneMatch(seen -> seen.mayBe(member)))
                .toList();
    }
}
