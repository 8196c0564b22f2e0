package io.etcdtls.machine;

import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Everything that one run will do, fixed before it starts. The journal and every host keep a copy.
 *
 * @param left the members of its steps that the cluster no longer has; a stored run has none
 */
public record Run(
        String id,
        RunKind kind,
        Membership membership,
        List<Step> steps,
        boolean allowDowntime,
        List<String> ignoredChecks,
        Set<String> left) {
    public Run(
            String id,
            RunKind kind,
            Membership membership,
            List<Step> steps,
            boolean allowDowntime,
            List<String> ignoredChecks) {
        this(id, kind, membership, steps, allowDowntime, ignoredChecks, Set.of());
    }
    /** A run is also read back from files, which may be damaged. */
    public Run {
        for (Step step : steps) {
            if ((!kind.reachesOutsiders() && membership.named(step.member()).isEmpty() && !left.contains(step.member()))
                    || !paths(step.before()).equals(paths(step.after()))) {
                throw new IllegalArgumentException("the step for " + step.member() + " does not fit its run");
            }
        }
    }

    private static List<String> paths(MemberState state) {
        return state.files().stream().map(FileState::path).toList();
    }

    public Step step(int index) {
        return steps.get(index);
    }

    /** Whether the step's member has left, so that there is nothing to do or undo. */
    public boolean skips(int index) {
        return left.contains(step(index).member());
    }

    /**
     * The same steps, for the members that the cluster has now.
     *
     * @param sameHost the names that were removed and added again on a host that still holds this run
     */
    public Run among(Membership present, Progress progress, Set<String> sameHost, boolean downtime) {
        Set<String> gone = membership.members().stream()
                .filter(member -> present.withId(member.id()).isEmpty()
                        && !(sameHost.contains(member.name())
                                && present.named(member.name()).isPresent()))
                .map(Member::name)
                .collect(Collectors.toSet());
        // The gate checks a member's URLs against the steps only while the run still has a say in them.
        Set<String> managed = IntStream.range(0, steps.size())
                .filter(index -> progress.forward() || progress.touched().contains(index))
                .mapToObj(index -> step(index).member())
                .filter(name -> !gone.contains(name))
                .collect(Collectors.toSet());
        List<Member> members = present.members().stream()
                .map(now -> managed.contains(now.name())
                        ? new Member(
                                now.id(),
                                now.name(),
                                membership.named(now.name()).orElseThrow().peerUrls(),
                                now.clientUrls(),
                                now.learner())
                        : now)
                .toList();
        return new Run(
                id,
                kind,
                new Membership(membership.clusterId(), members),
                steps,
                allowDowntime || downtime,
                ignoredChecks,
                gone);
    }

    /** Empty for a host that has yet to join. */
    public String memberId(String name) {
        return membership.named(name).map(Member::id).orElse("");
    }

    public String label() {
        return kind.label;
    }

    public boolean reversible() {
        return kind.reversible();
    }
}
