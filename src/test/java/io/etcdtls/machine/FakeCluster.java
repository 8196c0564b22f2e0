package io.etcdtls.machine;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Membership;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The cluster of one story. By itself it only counts votes and replaces a leader that is gone. */
final class FakeCluster {
    /** How much of an action takes place, whatever its answer says. */
    enum Effect {
        FULL_EFFECT,
        NO_EFFECT,
        ONLY_THE_FOLDER_MADE,
        ONLY_THE_FILES_WRITTEN,
        THE_FOLDER_LEFT,
        THE_MEMBER_DOWN,
        THE_UNIT_FAILED
    }

    private final Map<String, FakeMember> members = new TreeMap<>();
    final List<String> alarms = new ArrayList<>();
    String id = "first";
    String leader = "m1";

    FakeCluster(int voters) {
        for (int n = 1; n <= voters; n++) {
            add("m" + n);
        }
    }

    FakeMember add(String name) {
        return members.computeIfAbsent(name, FakeMember::new);
    }

    FakeMember member(String name) {
        return Objects.requireNonNull(members.get(name), "there is no member " + name);
    }

    Membership membership() {
        return Inputs.membership(
                id,
                members.values().stream()
                        .filter(member -> member.listed)
                        .map(member -> Inputs.member(member.name, member.registered, member.learner))
                        .toList());
    }

    private List<String> voting() {
        return members.values().stream()
                .filter(member -> member.listed && !member.learner && member.running)
                .map(member -> member.name)
                .toList();
    }

    void elect() {
        if (!voting().isEmpty() && !voting().contains(leader)) {
            leader = voting().get(0);
        }
    }

    /** Why the member does not serve, or nothing. */
    String problem(FakeMember member) {
        if (!member.reachable) {
            return "no route";
        }
        if (!member.running) {
            return Health.STOPPED.problem();
        }
        return voting().size() > membership().voters().size() / 2 ? member.problem : "no leader";
    }

    void perform(Action.Task task, Step step, Effect effect) {
        FakeMember member = member(step.member());
        if (effect == Effect.NO_EFFECT) {
            return;
        }
        if (task instanceof Action.MoveLeader move) {
            leader = move.to();
        } else if (task instanceof Action.UpdateMember update) {
            member.registered = update.urls();
        } else if (task instanceof Action.Apply apply) {
            if (effect != Effect.ONLY_THE_FOLDER_MADE) {
                member.write(step.target(apply.forward()));
            }
            if (effect == Effect.ONLY_THE_FOLDER_MADE || effect == Effect.THE_FOLDER_LEFT) {
                member.files.put(Inputs.FOLDER, FileState.FOLDER);
            }
            if (effect == Effect.THE_MEMBER_DOWN || effect == Effect.THE_UNIT_FAILED) {
                member.stop(effect == Effect.THE_UNIT_FAILED);
            } else if (apply.restart() && (effect == Effect.FULL_EFFECT || effect == Effect.THE_FOLDER_LEFT)) {
                member.start();
            }
        }
    }
}
