package io.etcdtls.report;

import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Machine;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.Risks;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.report.ReportPage.RunPart;
import io.etcdtls.report.ReportPage.StepDiff;
import io.etcdtls.report.ReportPage.Styled;
import io.etcdtls.report.ReportPage.Table;
import io.etcdtls.report.ReportPage.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of a command, from its proposal to its end: what was planned, and when each step passed or did not. */
final class RunLog {
    /** One attempt on a step, in one direction. */
    private record Passage(int step, boolean forward, Instant from, Instant to, List<String> results) {}

    final Schedule schedule;
    final Risks risks;
    /** Whether the command set out to undo the run. */
    final boolean undoing;

    /** What the person would be asked to agree to. It is empty for a run that an earlier command began. */
    String purpose = "";

    Optional<Run> run = Optional.empty();
    Optional<RunSummary> summary = Optional.empty();

    private final List<Passage> passages = new ArrayList<>();
    private final List<String> results = new ArrayList<>();
    private @Nullable Timeline timeline;
    private boolean forward;
    private boolean started;
    private int open = -1;
    private Instant since = Instant.EPOCH;

    RunLog(Schedule schedule, Risks risks, boolean undoing) {
        this.schedule = schedule;
        this.risks = risks;
        this.undoing = undoing;
        this.forward = !undoing;
    }

    void started(Run begun, Instant now) {
        run = Optional.of(begun);
        started = true;
        since = now;
    }

    boolean started() {
        return started;
    }

    void recorded(Event event, Instant now) {
        boolean turning = event.type() == Event.Type.ROLLING_BACK;
        if (turning && event.step() >= 0) {
            open = event.step();
        }
        if (open >= 0 && (turning || open != event.step())) {
            // The run has turned back, ended or moved on, with no entry that says that this step passed.
            results.add("did not pass" + (turning ? ": " + event.detail() : ""));
            close(now);
        }
        open = turning ? -1 : event.step();
        switch (event.type()) {
            case FAILED -> results.add(event.action() + " failed: " + event.detail());
            case UNKNOWN -> results.add(event.action() + " got no answer: " + event.detail());
            case REPEAT -> results.add("restarted again: " + event.detail());
            case PASSED -> {
                results.add(
                        event.detail().equals(Machine.LEFT)
                                ? "skipped: " + event.detail()
                                : "passed: " + event.detail());
                close(now);
            }
            case ROLLING_BACK -> forward = false;
            case TAKEN_UP, INTENT, SUCCEEDED, ENDED -> {}
        }
    }

    /** A step's time begins where the last one's ended, so it holds the gate before it too. */
    private void close(Instant now) {
        passages.add(new Passage(open, forward, since, now, List.copyOf(results)));
        results.clear();
        since = now;
        open = -1;
    }

    void ended(RunSummary ended, RunView view) {
        summary = Optional.of(ended);
        List<List<String>> rows = new ArrayList<>(List.of(List.of("AFTER", "MEMBER", "EVENT", "SERVING")));
        view.timeline.forEach(moment -> rows.add(List.of(
                Words.seconds(moment.at()),
                moment.member(),
                moment.text(),
                moment.serving() + " of " + view.run.membership().members().size())));
        timeline = new Timeline(view.looks, view.looksWithQuorum, Table.of(rows));
    }

    String title() {
        return run.map(known -> (undoing ? "rollback of the " : "") + known.label() + " " + known.id())
                .orElse("planned run");
    }

    RunPart part() {
        return new RunPart(
                title(),
                Table.of(started ? taken(run.orElseThrow()) : planned()),
                timeline,
                schedule.steps().stream()
                        .map(step -> new StepDiff(
                                step.member(),
                                step.title(),
                                StepsView.actions(step),
                                StepsView.diff(step, schedule.contents()).stream()
                                        .map(Styled::diffLine)
                                        .toList()))
                        .toList());
    }

    private List<List<String>> planned() {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("STEP", "MEMBER", "WHAT", "ACTIONS")));
        schedule.steps()
                .forEach(step -> rows.add(
                        List.of(String.valueOf(rows.size()), step.member(), step.title(), StepsView.actions(step))));
        return rows;
    }

    private List<List<String>> taken(Run taken) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("STEP", "MEMBER", "WHAT", "BEGAN (UTC)", "TOOK", "GATE")));
        for (Passage passage : passages) {
            Step step = taken.step(passage.step());
            rows.add(List.of(
                    String.valueOf(passage.step() + 1),
                    step.member(),
                    (passage.forward() ? "" : "undo ") + step.title(),
                    Words.clock(passage.from()),
                    Words.seconds(Duration.between(passage.from(), passage.to())),
                    String.join("\n", passage.results())));
        }
        Set<Integer> done =
                summary.map(ended -> ended.result().progress().done()).orElse(Set.of());
        Set<Integer> attempted = passages.stream().map(Passage::step).collect(Collectors.toSet());
        // The table follows the order in which things happened, so the steps of earlier commands come first.
        int earlier = 0;
        for (int index = 0; index < taken.steps().size(); index++) {
            if (attempted.contains(index)) {
                continue;
            }
            rows.add(
                    done.contains(index) ? ++earlier : rows.size(),
                    List.of(
                            String.valueOf(index + 1),
                            taken.step(index).member(),
                            taken.step(index).title(),
                            "",
                            "",
                            done.contains(index) ? "in place from an earlier command" : "not taken by this command"));
        }
        return rows;
    }
}
