package io.etcdtls.command;

import io.etcdtls.host.Script;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.lifecycle.Workspace;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberLocation;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which members a plan should list. */
public final class PlanMembers {

    private PlanMembers() {}

    /** Members are reached as the plan says. One that no longer answers there may have moved, and is looked for anew. */
    public static LiveCluster reach(
            Plan plan, List<MemberLocation> hosts, Function<List<MemberLocation>, LiveCluster> connect) {
        Function<List<MemberLocation>, List<MemberLocation>> withHosts = known -> Stream.concat(
                        known.stream(),
                        hosts.stream()
                                .filter(host -> known.stream()
                                        .noneMatch(member -> member.host().equals(host.host()))))
                .toList();
        LiveCluster first = connect.apply(withHosts.apply(plan.members()));
        if (first.problems().isEmpty()) {
            return first;
        }
        try (first) {
            return connect.apply(withHosts.apply(
                    first.members().stream().map(LiveMember::location).toList()));
        }
    }

    /**
     * The members that the cluster has, and the hosts that are about to join. The old host of a member that was replaced
     * may still have files under its name.
     */
    public static List<MemberLocation> refreshed(Plan plan, ConnectedCluster cluster, Workspace workspace) {
        Map<String, MemberLocation> members = new LinkedHashMap<>();
        cluster.survey().nodes().stream()
                .filter(node -> node.member().isPresent())
                .sorted(Comparator.comparing(node -> !node.health().serving()))
                .forEach(node -> members.putIfAbsent(node.name(), node.location()));
        if (!cluster.departed().isEmpty()) {
            try (RunHosts hosts = cluster.hosts(plan.stateFolder())) {
                awaited(plan, cluster, new RunHistory(workspace.journal(plan), hosts, plan.clusterId()))
                        .forEach(host -> members.putIfAbsent(host.name(), host));
            }
        }
        return List.copyOf(members.values());
    }

    /** The plan's hosts that were enrolled and have not joined. The member list cannot tell them from those that left. */
    static List<MemberLocation> awaited(Plan plan, ConnectedCluster cluster, RunHistory history) {
        return plan.members().stream()
                .filter(host -> cluster.departed().contains(host.name()))
                .filter(host -> history.starts().stream()
                        .map(RunStart::run)
                        .takeWhile(run -> run.membership().named(host.name()).isEmpty())
                        .flatMap(run -> run.steps().stream())
                        .anyMatch(step -> step.member().equals(host.name())))
                .toList();
    }

    /** The command that brings a plan's members up to date. */
    public static String command(Plan plan) {
        return "etcdtls plan " + plan.members().get(0).option() + " --out "
                + Script.word(plan.file().toString());
    }
}
