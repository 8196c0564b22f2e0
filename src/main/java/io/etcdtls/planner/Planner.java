package io.etcdtls.planner;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Side;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.Drift;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.Invariant;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Move;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes every member from what is observed to what is wanted, in {@link Pass}es, followers first.
 *
 * <p>A member goes through several passes in one step if all of them restart it, or none does, and the {@link Invariant}
 * holds at once. That makes 2N-1 restarts for a migration or a revert, N for auto-tls and none for a renewal.
 */
public final class Planner {
    /** One member's way: its state before the first pass, and after each. */
    private static final class Way {
        final Node node;
        final Layout layout;
        private final Map<Pass, MemberTls> before = new EnumMap<>(Pass.class);
        private final Map<Pass, MemberTls> after = new EnumMap<>(Pass.class);
        /** The passes that it has been through. */
        final Set<Pass> done = EnumSet.noneOf(Pass.class);

        MemberTls now;

        Way(Survey survey, Node node, Wanted wanted) {
            this.node = node;
            this.layout = Layout.of(node, wanted);
            this.now = wanted.from(node);
            MemberTls state = now;
            for (Pass pass : Pass.values()) {
                before.put(pass, state);
                state = pass.next(survey, node, state, wanted.to(node), wanted.move(node));
                after.put(pass, state);
            }
        }

        void goThrough(Pass first, Pass last) {
            done.addAll(EnumSet.range(first, last));
            now = after(last);
        }

        MemberTls before(Pass pass) {
            return requireNonNull(before.get(pass));
        }

        MemberTls after(Pass pass) {
            return requireNonNull(after.get(pass));
        }

        boolean changes(Pass pass) {
            return !before(pass).same(after(pass)) || (pass == Pass.SWITCH && layout.hasCompanions(after(pass)));
        }

        boolean restarts(Pass pass) {
            return layout.needsRestart(before(pass), after(pass));
        }
    }

    private final Wanted wanted;
    private final boolean merges;
    private final Invariant invariant;
    private final ScheduleBuilder builder;
    private final List<Way> ways;
    /** The steps of the present stage, as each member's state before its step. */
    private final Map<Way, MemberTls> inStage = new HashMap<>();

    private int stage;

    private Planner(Survey survey, Wanted wanted, boolean merges) {
        this.wanted = wanted;
        this.merges = merges;
        this.invariant = new Invariant(survey);
        this.builder = new ScheduleBuilder(wanted);
        String overdue = Move.overdue(survey, wanted.terms().addressing()).orElse("");
        this.ways = ScheduleBuilder.followersFirst(survey.nodes()).stream()
                .sorted(Comparator.comparing(node -> !node.name().equals(overdue)))
                .map(node -> new Way(survey, node, wanted))
                .toList();
    }

    public static Schedule plan(Survey survey, Wanted wanted) {
        return plan(survey, wanted, true);
    }

    /** Without merging, each pass has steps of its own. A test holds the merged schedules against those. */
    static Schedule plan(Survey survey, Wanted wanted, boolean merges) {
        requirePlannable(survey, wanted);
        return new Planner(survey, wanted, merges).plan();
    }

    /** The member as it would start at the end. If it cannot be changed it is left as it is, and planning says why. */
    public static Node atTheEnd(Node node, Wanted wanted) {
        try {
            requireCertificates(node, wanted);
            ScheduleBuilder builder = new ScheduleBuilder(wanted);
            ScheduleBuilder.Change change = builder.change(node);
            Layout.of(node, wanted).edit(change, wanted.from(node), wanted.to(node), true);
            change.add("", 1, Step.Guard.NONE, false);
            return builder.started(node);
        } catch (Refusal refusal) {
            return node;
        }
    }

    /** No lowered check can make up for a member, or a certificate, that is not there. */
    static void requirePlannable(Survey survey, Wanted wanted) {
        for (Node node : survey.nodes()) {
            if (node.member().isEmpty()
                    || !node.readable()
                    || survey.membership().map(list -> list.members().size()).orElse(0)
                            != survey.nodes().size()) {
                throw new Refusal(
                        Refusal.Reason.MEMBERSHIP,
                        node.name(),
                        node.location().host(),
                        "No steps can be planned without every member.",
                        "Fix the findings that --ignore-check lowered.");
            }
            requireCertificates(node, wanted);
        }
    }

    static void requireCertificates(Node node, Wanted wanted) {
        for (Side side : Side.values()) {
            Port port = wanted.to(node).port(side);
            boolean changes =
                    !port.credentials().equals(wanted.from(node).port(side).credentials())
                            || port.servesTls() != wanted.from(node).port(side).servesTls();
            if (changes && port.credentials().pair().map(pair -> !pair.usable()).orElse(port.servesTls())) {
                throw new Refusal(
                        Refusal.Reason.CERTIFICATE,
                        node.name(),
                        node.location().host(),
                        "No steps can be planned without a readable certificate and key for its " + side.label()
                                + " port.",
                        "Supply them, and fix the findings that --ignore-check lowered.");
            }
        }
    }

    private Schedule plan() {
        if (wanted.terms().restoresFiles()) {
            restoreFiles();
        }
        // An API server has to read both CAs between two passes, so no step may reach across that point.
        boolean barrier =
                ways.stream().anyMatch(way -> !apiServersToRestart(way).isEmpty());
        for (Pass pass : Pass.values()) {
            if (pass == Pass.SWITCH) {
                restartApiServers();
            }
            inStage.clear();
            Pass furthest = !merges ? pass : barrier && pass.compareTo(Pass.SWITCH) < 0 ? Pass.WIDEN : Pass.NARROW;
            ways.stream().filter(way -> !way.done.contains(pass)).toList().forEach(way -> advance(way, pass, furthest));
        }
        tidy();
        return builder.schedule();
    }

    /** It comes first and restarts nothing, so that no later restart, ours or anybody's, finds the files as they are. */
    private void restoreFiles() {
        for (Way way : ways) {
            Drift.of(way.node).ifPresent(drift -> {
                stage = 1;
                ScheduleBuilder.Change change = builder.change(way.node);
                drift.running().forEach(change::set);
                change.add("put its TLS settings back into its files", stage, Step.Guard.FULL, false);
            });
        }
    }

    private void advance(Way way, Pass first, Pass furthest) {
        if (!way.changes(first)) {
            way.goThrough(first, first);
            return;
        }
        requireLinks(way, way.after(first));
        Pass last = first;
        for (Pass later : EnumSet.range(first, furthest)) {
            if (later != first
                    && way.changes(later)
                    && (way.restarts(later) != way.restarts(first) || !linksAll(way, way.after(later)))) {
                break;
            }
            last = later;
        }
        MemberTls from = way.now;
        MemberTls to = way.after(last);
        boolean switches = first.compareTo(Pass.SWITCH) <= 0 && last.compareTo(Pass.SWITCH) >= 0;
        ScheduleBuilder.Change change = builder.change(way.node);
        way.layout.edit(change, from, to, switches);
        Impact impact = Impact.of(way.node.name(), from, to, wanted.supply().clientAuthorities());
        change.watching(Step.Canary.of(way.node, impact))
                .add(
                        title(way, first, to, impact) + (switches ? way.layout.note(to) : ""),
                        stageOf(way, to),
                        Step.Guard.FULL,
                        way.layout.needsRestart(from, to));
        way.goThrough(first, last);
    }

    private String title(Way way, Pass first, MemberTls to, Impact impact) {
        if (first != Pass.MOVE) {
            return StepTitle.of(way.now, to, wanted.to(way.node), impact);
        }
        MemberTls moved = way.after(Pass.MOVE);
        return "move to " + wanted.move(way.node).orElseThrow().to()
                + (moved.same(to) ? "" : ", " + StepTitle.of(moved, to, wanted.to(way.node), impact));
    }

    private boolean linked(Way one, MemberTls state, Way other, MemberTls otherState) {
        return one.equals(other) || invariant.holds(one.node.name(), state, other.node.name(), otherState);
    }

    private boolean linksAll(Way way, MemberTls state) {
        return ways.stream().allMatch(other -> linked(way, state, other, other.now));
    }

    /** A link that is broken already is for the audit and the gate to judge. No step may break another. */
    private void requireLinks(Way way, MemberTls next) {
        for (Way other : ways) {
            if (linked(way, way.now, other, other.now) && !linked(way, next, other, other.now)) {
                throw new Refusal(
                        Refusal.Reason.LINK,
                        way.node.name(),
                        way.node.location().host(),
                        "No order of steps keeps " + way.node.name() + " and " + other.node.name()
                                + " able to dial each other.",
                        "Give every member a peer CA file that holds the CA of each peer certificate, present and new.");
            }
        }
    }

    /** An undo takes a stage in any order, so a step joins one only if it does not depend on another step of it. */
    private int stageOf(Way way, MemberTls to) {
        boolean independent = inStage.entrySet().stream()
                .allMatch(earlier -> linked(way, way.now, earlier.getKey(), earlier.getValue())
                        ? linked(way, to, earlier.getKey(), earlier.getValue())
                        : !linked(way, way.now, earlier.getKey(), earlier.getKey().now));
        if (inStage.isEmpty() || !independent) {
            inStage.clear();
            stage++;
        }
        inStage.put(way, way.now);
        return stage;
    }

    private List<ApiServer> apiServersToRestart(Way way) {
        return wanted.supply().kubeadm().apiServers(way.node).stream()
                .filter(server -> server.restartable()
                        && way.layout.changesSharedCa(way.after(Pass.NARROW), way.after(Pass.WIDEN)))
                .toList();
    }

    /** While its CA file has both. It is in the stage of that file, so that an undo comes here with both in it again. */
    private void restartApiServers() {
        for (Way way : ways) {
            for (ApiServer server : apiServersToRestart(way)) {
                stage = Math.max(1, stage);
                builder.change(way.node)
                        .restarting(server)
                        .force("have kube-apiserver trust both CAs", stage, Step.Guard.FULL, false);
            }
        }
    }

    /** etcd no longer reads the lent files. The data folder ends as it began, and no backup of it holds the real key. */
    private void tidy() {
        for (Way way : ways) {
            if (way.changes(Pass.LEND)) {
                ScheduleBuilder.Change change = builder.change(way.node);
                new AutoTlsFiles(way.node).putBack(change);
                change.add("put the self-made files back", stage + 1, Step.Guard.FULL, false);
            }
        }
    }
}
