package io.etcdtls.migration;

import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.plan.Step;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rebuilds a run's history from what it left on the hosts, for when its journal is lost. */
public final class Traces {
    private Traces() {}

    /**
     * The events that explain what the hosts show.
     *
     * @param views one for each step
     */
    public static List<Event> history(
            Run run, List<HostView> views, Optional<Membership> registered, boolean finished) {
        Map<String, Integer> furthest = new HashMap<>();
        for (int index = 0; index < run.steps().size(); index++) {
            Step step = run.step(index);
            HostView view = views.get(index);
            boolean moved = step.movesUrls()
                    && registered
                            .flatMap(list -> list.withId(run.memberId(step.member())))
                            .filter(member ->
                                    Url.same(member.peerUrls(), step.after().peerUrls()))
                            .isPresent();
            // An undo may have put the files back and not yet restarted the member.
            boolean stillRuns =
                    view.startedWith().filter(step.after().token()::equals).isPresent()
                            && !step.after().token().equals(step.before().token());
            if (finished || moved || stillRuns || view.showsTraceOf(step)) {
                furthest.put(step.member(), index);
            }
        }
        Set<Integer> touched = IntStream.range(0, run.steps().size())
                .filter(index -> index <= furthest.getOrDefault(run.step(index).member(), -1))
                .boxed()
                .collect(Collectors.toSet());
        int last = touched.stream().max(Comparator.naturalOrder()).orElse(-1);
        Set<Integer> done =
                touched.stream().filter(index -> finished || index != last).collect(Collectors.toSet());
        return events(new Progress(true, done, touched, Set.of(), Progress.START.attempt(), "", finished));
    }

    /** The shortest history that folds to this progress of a forward run. */
    public static List<Event> events(Progress progress) {
        Stream<Event> steps = progress.touched().stream()
                .sorted()
                .map(index -> progress.done().contains(index)
                        ? new Event(Event.Type.PASSED, index, "", "found on the host")
                        : new Event(Event.Type.INTENT, index, Action.Apply.NAME, "found on the host"));
        return Stream.concat(
                        steps,
                        progress.closed()
                                ? Stream.of(Event.of(Event.Type.ENDED, Ending.FINISHED.name()))
                                : Stream.empty())
                .toList();
    }
}
