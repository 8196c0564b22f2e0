package io.etcdtls.machine;

import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rebuilds a run's history from what it left on the hosts, for when its journal is lost. */
public final class HistoryFromHosts {
    private HistoryFromHosts() {}

    /**
     * The events that explain what the hosts show.
     *
     * @param views one for each step
     */
    public static List<Event> history(
            Run run, List<HostView> views, Optional<Membership> registered, boolean finished) {
        return history(run, views, registered, finished, false);
    }

    /** As above, for a run that may have been turned back. */
    public static List<Event> history(
            Run run, List<HostView> views, Optional<Membership> registered, boolean finished, boolean turnedBack) {
        Map<String, Integer> furthest = new HashMap<>();
        Set<Integer> guessed = new HashSet<>();
        IntPredicate traceless = index ->
                hasLeft(run, index, registered) || !views.get(index).problem().isEmpty();
        for (int index = 0; index < run.steps().size(); index++) {
            Step step = run.step(index);
            HostView view = views.get(index);
            // An undo may have put the files back and not yet restarted the member.
            boolean stillRuns =
                    view.startedWith().filter(step.after().token()::equals).isPresent()
                            && !step.after().token().equals(step.before().token());
            // An undo may also not yet have started a member that was down. Then only the step's place in the run
            // tells.
            boolean leftDown = step.restart()
                    && view.problem().isEmpty()
                    && !view.running()
                    && (furthest.containsKey(step.member())
                            ? turnedBack
                                    && view.holds(step.before())
                                    && followsTracedStages(run, index, furthest, traceless)
                            : comesNext(run, index, furthest, registered));
            // A host that cannot be seen may be as far as the others allow. That is put right once it can be seen.
            boolean unseen = !view.problem().isEmpty() && !hasLeft(run, index, registered);
            // The member list tells whether a step began, but an undo puts the URL back before the files.
            boolean listTells = step.movesUrls() && registered.isPresent() && !turnedBack;
            if (unseen && followsTracedStages(run, index, furthest, traceless) && !listTells) {
                guessed.add(index);
            }
            // Any one trace is enough. Undoing a step that never ran is harmless, and missing one that did is not.
            if (finished || moved(run, step, registered) || stillRuns || leftDown || showsTrace(run, step, view)) {
                furthest.put(step.member(), index);
            }
        }
        // A member's steps run in order, and a later one overwrites the traces of those before it.
        Set<Integer> traced = steps(run)
                .filter(index -> index <= furthest.getOrDefault(run.step(index).member(), -1))
                .collect(Collectors.toSet());
        // With no member list to look at, any update whose stage had been reached may have applied.
        Set<Integer> touched = steps(run)
                .filter(index -> traced.contains(index)
                        || guessed.contains(index)
                        || passedByOthers(run, traced, views, index)
                        || (registered.isEmpty() && run.step(index).movesUrls() && reached(run, traced, views, index)))
                .collect(Collectors.toSet());
        // Nothing on a host shows that a gate was passed, so the last step is gated again.
        int last = traced.stream().max(Comparator.naturalOrder()).orElse(-1);
        // An undo takes a stage in any order, so a step before the last may be half undone too.
        Set<Integer> done = steps(run)
                .filter(index -> traced.contains(index) || passedByOthers(run, traced, views, index))
                .filter(index -> finished
                        || passedByOthers(run, traced, views, index)
                        || index < furthest.getOrDefault(run.step(index).member(), -1)
                        || (index != last && whole(run, run.step(index), views.get(index), registered)))
                .collect(Collectors.toSet());
        return events(new Progress(true, done, touched, Set.of(), Progress.START.attempt(), "", finished));
    }

    /** A file that a step puts back looks the same before the run, so such a step counts only when all of it shows. */
    private static boolean showsTrace(Run run, Step step, HostView view) {
        List<FileState> originals = run.steps().stream()
                .filter(other -> other.member().equals(step.member()))
                .findFirst()
                .orElseThrow()
                .before()
                .files();
        boolean putsBack = step.after().files().stream()
                .anyMatch(file -> file.holdsFile()
                        && originals.contains(file)
                        && !step.before().files().contains(file));
        return putsBack ? view.holds(step.after()) && !step.after().files().equals(originals) : view.showsTraceOf(step);
    }

    /** Of a host that cannot be seen, and of an API server's restart, the others tell: no stage begins before the last has ended everywhere. */
    private static boolean passedByOthers(Run run, Set<Integer> traced, List<HostView> views, int index) {
        return (!views.get(index).problem().isEmpty()
                        || run.step(index).apiServer().isPresent())
                && traced.stream()
                        .anyMatch(other ->
                                run.step(other).stage() > run.step(index).stage());
    }

    /**
     * Whether a member's files are at a point of the run that this progress does not allow. Then the run went on from
     * another machine, or the progress was a guess.
     */
    public static boolean contradicts(Run run, Progress progress, List<HostView> views) {
        Map<String, List<MemberState>> allowed = new HashMap<>();
        steps(run).forEach(index -> {
            Step step = run.step(index);
            if (progress.touched().contains(index)) {
                allowed.put(
                        step.member(),
                        progress.done().contains(index) ? List.of(step.after()) : List.of(step.before(), step.after()));
            } else {
                allowed.putIfAbsent(step.member(), List.of(step.before()));
            }
        });
        return steps(run).anyMatch(index -> {
            Step step = run.step(index);
            HostView view = views.get(index);
            return view.problem().isEmpty()
                    && (view.holds(step.before()) || view.holds(step.after()))
                    && allowed.getOrDefault(step.member(), List.of()).stream().noneMatch(view::holds);
        });
    }

    /** A member that has left the cluster shows no trace, so its steps are no gap. */
    private static boolean comesNext(
            Run run, int index, Map<String, Integer> furthest, Optional<Membership> registered) {
        return IntStream.range(0, index)
                .filter(earlier -> furthest.containsValue(earlier) || !hasLeft(run, earlier, registered))
                .boxed()
                .max(Comparator.naturalOrder())
                .map(furthest::containsValue)
                .orElse(true);
    }

    /** Steps that can show no trace are no gap. */
    private static boolean followsTracedStages(
            Run run, int index, Map<String, Integer> furthest, IntPredicate traceless) {
        Step step = run.step(index);
        return IntStream.range(0, index)
                .filter(other -> run.step(other).stage() < step.stage() && !traceless.test(other))
                .allMatch(other -> furthest.getOrDefault(run.step(other).member(), -1) >= other);
    }

    private static boolean hasLeft(Run run, int index, Optional<Membership> registered) {
        return registered
                .filter(list ->
                        list.withId(run.memberId(run.step(index).member())).isEmpty())
                .isPresent();
    }

    private static Stream<Integer> steps(Run run) {
        return IntStream.range(0, run.steps().size()).boxed();
    }

    /** No run gets past a member that would not start. */
    private static boolean reached(Run run, Set<Integer> traced, List<HostView> views, int index) {
        return steps(run)
                .filter(other -> run.step(other).stage() < run.step(index).stage())
                .allMatch(other -> traced.contains(other) && !views.get(other).failed());
    }

    private static boolean whole(Run run, Step step, HostView view, Optional<Membership> registered) {
        return view.holds(step.after())
                && (!step.restart() || view.runs(step.after()))
                && (!step.movesUrls() || moved(run, step, registered));
    }

    /** The update comes before the files, so the member list may be a step's only trace. */
    private static boolean moved(Run run, Step step, Optional<Membership> registered) {
        return step.movesUrls()
                && registered
                        .flatMap(list -> list.withId(run.memberId(step.member())))
                        .filter(member ->
                                Url.same(member.peerUrls(), step.after().peerUrls()))
                        .isPresent();
    }

    /** The shortest list of events that gives this progress. */
    public static List<Event> events(Progress progress) {
        Stream<Event> steps = progress.touched().stream()
                .sorted()
                .map(index -> progress.done().contains(index)
                        ? new Event(Event.Type.PASSED, index, "", "found on the host")
                        : new Event(Event.Type.INTENT, index, Action.Apply.NAME, "found on the host"));
        return Stream.concat(
                        steps,
                        !progress.forward()
                                ? Stream.of(Event.of(Event.Type.ROLLING_BACK, progress.reason()))
                                : progress.closed()
                                        ? Stream.of(Event.of(Event.Type.ENDED, Ending.FINISHED.name()))
                                        : Stream.empty())
                .toList();
    }
}
