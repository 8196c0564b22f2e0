package io.etcdtls.machine;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.ApiServers;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real gate. Health alone proves nothing, because old streams outlive a broken URL, so it also wants every link. */
public final class QuorumGate implements Gate {
    // Members are sampled at slightly different times, so a busy cluster always shows some lag.
    private static final long MAX_LAG = 5000;

    @Override
    public Verdict before(Run run, Progress progress, int index, Observation seen) {
        String member = run.step(index).member();
        if (!run.allowDowntime() && endsTheLastApiServer(run.step(index), seen)) {
            return Verdict.waitFor(
                    Verdict.Cause.OTHERS,
                    "no other kube-apiserver is ready, so a restart of the one on " + member
                            + " would take Kubernetes' API down; bring another up, or accept that with --allow-downtime");
        }
        // A restart into the operator's edits is there to bring back a member that does not serve, too.
        boolean ours = progress.touched().contains(index)
                || (run.step(index).after().ownEdits().isPresent() && !seen.serving(member));
        // Restarting a member that our step left down takes no vote away, and may be what brings quorum back.
        if (!seen.serving(member) && !seen.unreachable().contains(member) && ours && isDown(run, index, seen)) {
            return membershipChange(run, progress, seen).orElse(Verdict.proceed(member + " is down already"));
        }
        // With one or two voters every restart stops writes, which needs consent. A learner has no vote.
        if (run.step(index).restart()
                && !run.membership().canSpareOne()
                && !run.allowDowntime()
                && !run.membership().named(member).orElseThrow().learner()) {
            return Verdict.refuse(Verdict.Cause.OTHERS, "the other voters would not hold quorum");
        }
        // A host that is away is not waited for, so the votes that are left have to be counted.
        List<String> away = run.membership().voters().stream()
                .filter(voter -> seen.away(voter.name()))
                .map(Member::label)
                .toList();
        if (run.step(index).restart()
                && !away.isEmpty()
                && !run.membership().named(member).orElseThrow().learner()
                && run.membership().voters().size() - away.size() - 1
                        < run.membership().quorum()) {
            return Verdict.refuse(
                    Verdict.Cause.OTHERS,
                    "with " + String.join(" and ", away) + " out of reach, a restart of " + member
                            + " would cost quorum (" + voters(run, seen) + ")");
        }
        // A member that we have not touched and that does not serve has a fault that this run did not cause.
        // One that moves may have lost its old address, and with every other member serving, quorum does not need it.
        boolean moves = !run.step(index)
                .before()
                .peerHostsBeyond(run.step(index).after())
                .isEmpty();
        Predicate<String> matters = name -> !name.equals(member) || !(moves || ours);
        return cluster(run, progress, seen, matters)
                .orElseGet(
                        () -> links(run, progress, seen, link -> matters.test(link.from()) && matters.test(link.to())));
    }

    /** A kube-apiserver that has read its CA file already is left running, so its step needs no other. */
    private static boolean endsTheLastApiServer(Step step, Observation seen) {
        return step.apiServer()
                .filter(url -> seen.apiServers().getOrDefault(step.member(), List.of()).stream()
                        .noneMatch(server -> server.url().equals(url) && !server.stale()))
                .filter(url -> !ApiServers.anotherIsReady(seen.apiServers(), step.member(), url))
                .isPresent();
    }

    /** Not serving is not enough: a member that merely cannot be seen may still be the vote that quorum needs. */
    private static boolean isDown(Run run, int index, Observation seen) {
        HostView host = seen.hosts().get(index);
        return (host != null && !host.running())
                || (!run.membership().canSpareOne()
                        && seen.unreachable().isEmpty()
                        && run.membership().voters().stream().noneMatch(voter -> seen.away(voter.name()))
                        && seen.health().values().stream().noneMatch(Health::serving));
    }

    @Override
    public Verdict after(Run run, Progress progress, int index, Observation seen) {
        String member = run.step(index).member();
        Optional<Verdict> others = cluster(run, progress, seen, name -> !name.equals(member));
        // Trouble elsewhere is named first: without quorum a sound member cannot serve, and undoing it would not help.
        if (!seen.serving(member)) {
            // With one or two voters, the others cannot serve without this member, and are not to blame.
            return others.filter(verdict -> run.membership().canSpareOne()
                            || verdict.cause() == Verdict.Cause.SSH
                            || verdict.kind() == Verdict.Kind.REFUSE)
                    .orElse(Verdict.waitFor(
                            Verdict.Cause.MEMBER,
                            member + " does not serve: " + seen.of(member).problem()));
        }
        if (others.isPresent()) {
            return others.get();
        }
        // The next step counts on this member's vote, and it cannot acknowledge a write until it has caught up.
        if (isBehind(seen, member)) {
            return Verdict.waitFor(Verdict.Cause.MEMBER, member + " is " + lag(seen, member) + " entries behind");
        }
        // Raft can be well while the client port or the JSON gateway is not. An undo does not insist on them: it
        // restores what was there.
        List<String> faults = seen.portFaults().get(member);
        if (faults == null) {
            return Verdict.PROBE;
        }
        Verdict links = links(run, progress, seen, link -> link.touches(member));
        return links.kind() == Verdict.Kind.PROCEED && progress.forward() && !faults.isEmpty()
                ? Verdict.waitFor(Verdict.Cause.LINKS, member + ": " + String.join("; ", faults))
                : links;
    }

    private static Optional<Verdict> cluster(Run run, Progress progress, Observation seen, Predicate<String> matters) {
        Optional<Verdict> changed = membershipChange(run, progress, seen);
        if (changed.isPresent()) {
            return changed;
        }
        for (Member member : run.membership().members()) {
            String name = member.name();
            if (seen.away(name)) {
                continue;
            }
            // The member of a host that does not answer may be up or down. No link from it can be probed, and no undo
            // could reach it.
            if (seen.unreachable().contains(name)) {
                return Optional.of(Verdict.waitFor(
                        Verdict.Cause.SSH,
                        "the host of " + name + " does not answer: "
                                + seen.of(name).problem()));
            }
            // Every member must serve, not just a quorum: one that is away now may come back unable to reach its peers.
            if (matters.test(name) && !seen.serving(name)) {
                return Optional.of(Verdict.waitFor(
                        Verdict.Cause.OTHERS,
                        name + " does not serve: " + seen.of(name).problem() + " (" + voters(run, seen) + ")"));
            }
            // While one member restarts, commits wait for the slowest voter that quorum needs.
            if (matters.test(name) && isBehind(seen, name)) {
                return Optional.of(
                        Verdict.waitFor(Verdict.Cause.OTHERS, name + " is " + lag(seen, name) + " entries behind"));
            }
        }
        // Under NOSPACE or CORRUPT etcd refuses writes, and a restart may not bring a member back.
        if (!seen.alarms().isEmpty()) {
            return Optional.of(Verdict.waitFor(Verdict.Cause.OTHERS, "alarm: " + String.join(", ", seen.alarms())));
        }
        // A member that has not applied the last update still dials the old URL.
        return seen.memberships().size() > 1
                ? Optional.of(Verdict.waitFor(Verdict.Cause.OTHERS, "the members do not agree on the member list"))
                : Optional.empty();
    }

    /**
     * The steps, the certificates and the quorum arithmetic were made for one list of members. Waiting will not bring
     * it back, so a change is refused at once. The next process takes the run up with the new list.
     */
    private static Optional<Verdict> membershipChange(Run run, Progress progress, Observation seen) {
        return seen.membership()
                .flatMap(now -> {
                    if (!now.clusterId().equals(run.membership().clusterId())) {
                        return Optional.of("the members now form another cluster, " + now.clusterId());
                    }
                    if (!roles(now).equals(roles(run.membership()))) {
                        return Optional.of("the membership has changed: it is now "
                                + now.members().stream()
                                        .map(member -> member.label() + (member.learner() ? " (a learner)" : ""))
                                        .collect(joining(", "))
                                + ", with " + now.voters().size() + " voters");
                    }
                    return now.members().stream()
                            .filter(member -> planned(run, progress, member.id())
                                    .noneMatch(urls -> Url.same(urls, member.peerUrls())))
                            .findFirst()
                            .map(member -> "the membership has changed: " + member.label() + " is now registered as "
                                    + Url.join(member.peerUrls()));
                })
                .map(reason -> Verdict.refuse(Verdict.Cause.OTHERS, reason));
    }

    private static Set<String> roles(Membership membership) {
        return membership.members().stream()
                .map(member -> member.id() + " " + member.learner())
                .collect(Collectors.toSet());
    }

    /** What a member may be registered as: both sides of a step in flight, and otherwise one thing. */
    private static Stream<List<Url>> planned(Run run, Progress progress, String memberId) {
        Member member = run.membership().withId(memberId).orElseThrow();
        return progress.touched().stream()
                .filter(index -> run.step(index).member().equals(member.name()) && !run.skips(index))
                .max(Comparator.naturalOrder())
                .map(index -> progress.forward() && progress.done().contains(index)
                        ? Stream.of(run.step(index).after().peerUrls())
                        : Stream.of(
                                run.step(index).before().peerUrls(),
                                run.step(index).after().peerUrls()))
                .orElseGet(() -> Stream.of(member.peerUrls()));
    }

    /** An undo accepts a link that works one way, as raft does: the fault that forced the undo may still be there. */
    private static Verdict links(Run run, Progress progress, Observation seen, Predicate<Link> matters) {
        // Streams that are open outlive a bad URL or certificate. Only a new connection shows what a restart will meet.
        if (seen.links().isEmpty()) {
            return Verdict.PROBE;
        }
        List<Link> all = seen.links().get().stream()
                .filter(link -> !seen.away(link.to()))
                .toList();
        List<Link> broken = all.stream()
                .filter(link -> matters.test(link) && !link.works())
                .filter(link -> progress.forward()
                        || all.stream()
                                .noneMatch(back -> back.works()
                                        && back.from().equals(link.to())
                                        && back.to().equals(link.from())))
                .toList();
        if (!broken.isEmpty()) {
            return Verdict.waitFor(
                    // A probe that could not run is no evidence against the step, so it must not start an undo.
                    broken.stream().allMatch(link -> link.state() == Link.State.UNKNOWN)
                            ? Verdict.Cause.SSH
                            : Verdict.Cause.LINKS,
                    "a new peer connection fails: "
                            + broken.stream().limit(4).map(Link::describe).collect(joining("; ")));
        }
        long lag = seen.health().keySet().stream()
                .filter(seen::serving)
                .mapToLong(name -> lag(seen, name))
                .max()
                .orElse(0);
        return Verdict.proceed(voters(run, seen) + ", links "
                + all.stream().filter(Link::works).count() + "/" + all.size() + ", lag " + lag);
    }

    private static String voters(Run run, Observation seen) {
        List<Member> voters = run.membership().voters();
        return "voters "
                + voters.stream().filter(voter -> seen.serving(voter.name())).count() + "/" + voters.size()
                + ", quorum " + run.membership().quorum();
    }

    static boolean isBehind(Observation seen, String member) {
        return lag(seen, member) > MAX_LAG;
    }

    /** The v2 API gives no index. There the quorum read alone shows that a member has caught up. */
    private static long lag(Observation seen, String member) {
        long index = seen.of(member).index();
        return index == 0
                ? 0
                : Math.max(
                        0, seen.leader().map(leader -> seen.of(leader).index()).orElse(0L) - index);
    }
}
