package io.etcdtls.operation;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.deployment.YamlEdit;
import io.etcdtls.plan.Plan;
import io.etcdtls.plan.PlanReader;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Survey;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes the members that a plan file lists, and leaves every other byte of it. */
public final class PlanMembers {
    private static final List<String> LIST = List.of("members");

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

    /** The members that the cluster has. The old host of one that was replaced may still have files under its name. */
    public static List<MemberLocation> refreshed(Survey survey) {
        Map<String, MemberLocation> members = new LinkedHashMap<>();
        survey.nodes().stream()
                .filter(node -> node.member().isPresent())
                .sorted(Comparator.comparing(node -> !node.health().serving()))
                .forEach(node -> members.putIfAbsent(node.name(), node.location()));
        return List.copyOf(members.values());
    }

    /** A member that is listed on that host already keeps its entry, with whatever the operator has added to it. */
    public static void write(Plan plan, List<MemberLocation> members) {
        try {
            String text = LocalFiles.text(LocalFiles.read(plan.file()));
            List<MemberLocation> listed = PlanReader.parse(plan.file(), text).members();
            for (MemberLocation member : members) {
                if (listed.stream().noneMatch(old -> same(old, member))) {
                    text = YamlEdit.append(text, LIST, entry(member));
                }
            }
            for (int index = listed.size() - 1; index >= 0; index--) {
                MemberLocation old = listed.get(index);
                if (members.stream().noneMatch(member -> same(old, member))) {
                    text = YamlEdit.remove(text, LIST, index);
                }
            }
            // A layout that the edit has broken is not saved, and the reader says why.
            PlanReader.parse(plan.file(), text);
            LocalFiles.write(plan.file(), text, false);
        } catch (IOException | Yaml.Malformed e) {
            throw Failure.invalid(
                    plan.file().toString(),
                    "The plan's members cannot be changed: " + Failure.reason(e) + ".",
                    "Edit the list by hand, or write the plan again with etcdtls plan.");
        }
    }

    private static boolean same(MemberLocation one, MemberLocation other) {
        return one.name().equals(other.name()) && one.host().equals(other.host());
    }

    private static String entry(MemberLocation member) {
        return Stream.concat(
                        Stream.of(Map.entry("name", member.name()), Map.entry("host", member.host())),
                        member.startedBy().planKeys().stream())
                .filter(key -> !key.getValue().isEmpty())
                .map(key -> key.getKey() + ": " + Yaml.quote(key.getValue()))
                .collect(Collectors.joining(", ", "{", "}"));
    }
}
