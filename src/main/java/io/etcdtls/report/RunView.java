package io.etcdtls.report;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.machine.Action;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Machine;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import io.etcdtls.report.JsonEvent.JournalEvent;
import io.etcdtls.report.JsonEvent.Position;
import io.etcdtls.report.JsonEvent.WaitingEvent;
import io.etcdtls.rollout.Operator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A run's progress as plain lines and as JSON events. It also keeps what the summary and the report need. */
class RunView implements Operator {
    /** @param serving how many members served at the last look */
    record Moment(Duration at, String member, String text, long serving) {}

    private static final Duration QUIET = Duration.ofSeconds(2);

    final Run run;
    final Outputs outputs;
    final StopRequests stops;
    final List<Moment> timeline = new ArrayList<>();
    volatile Optional<Observation> seen = Optional.empty();
    volatile List<Link> links = List.of();
    volatile Progress progress = Progress.START;

    int looks;
    int looksWithQuorum;

    private final long start = System.nanoTime();
    private Duration lastLine = Duration.ZERO;

    RunView(Run run, Outputs outputs, StopRequests stops) {
        this.stops = stops;
        this.run = run;
        this.outputs = outputs;
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    String role(String member) {
        return seen.map(now -> !now.serving(member)
                        ? "down"
                        : now.of(member).leader()
                                ? "leader"
                                : run.membership()
                                                .named(member)
                                                .filter(Member::learner)
                                                .isPresent()
                                        ? "learner"
                                        : "follower")
                .orElse("?");
    }

    @Override
    public Choice atSafePoint(int step, boolean forward) {
        return stops.requested() ? Choice.INTERRUPT : Choice.CONTINUE;
    }

    @Override
    public void observed(Observation now) {
        seen = Optional.of(now);
        links = now.links().orElse(links);
        looks++;
        looksWithQuorum += now.leader().isPresent() ? 1 : 0;
    }

    @Override
    public void waiting(int step, String reason) {
        if (elapsed().minus(lastLine).compareTo(QUIET) >= 0) {
            passing(note(step, "waiting: " + reason));
            outputs.event(new WaitingEvent(run.step(step).member(), reason));
        }
    }

    @Override
    public void recorded(Event event, Progress now) {
        progress = now;
        outputs.event(new JournalEvent(
                Words.word(event.type()),
                run.id(),
                now.forward() ? "forward" : "back",
                event.step() < 0
                        ? null
                        : new Position(
                                event.step() + 1,
                                run.steps().size(),
                                run.step(event.step()).member()),
                event.action(),
                event.detail()));
        switch (event.type()) {
            case INTENT ->
                passing(note(
                        event.step(),
                        switch (event.action()) {
                            case Action.MoveLeader.NAME -> "hand leadership to " + event.detail();
                            case Action.UpdateMember.NAME -> "member update " + event.detail();
                            case Action.Apply.NAME ->
                                run.step(event.step()).apiServer().isPresent()
                                        ? "restart kube-apiserver, unless it has read its CA file"
                                        : !run.kind().writes()
                                                ? "restart"
                                                : (now.forward() ? "write files" : "restore files")
                                                        + (event.detail().isEmpty() ? "" : " and restart");
                            default -> "watch";
                        }));
            case FAILED -> say(event.step(), Screen.tone(Screen.Tone.BAD, "failed: ") + event.detail());
            case UNKNOWN -> say(event.step(), "no answer (" + event.detail() + "), so looking");
            case REPEAT -> say(event.step(), event.detail() + ", so restarting again");
            case PASSED ->
                say(
                        event.step(),
                        event.detail().equals(Machine.LEFT)
                                ? "skipped: " + event.detail()
                                : event.detail().equals("not gated")
                                        ? "done"
                                        : Screen.tone(Screen.Tone.GOOD, "gate passed: ") + event.detail());
            case ROLLING_BACK -> say(-1, Screen.tone(Screen.Tone.WARN, "Rolling back: ") + event.detail());
            case TAKEN_UP, SUCCEEDED, ENDED -> {}
        }
    }

    private void say(int step, String text) {
        print(note(step, text));
    }

    /** Puts the event on the timeline, and returns its line. */
    private String note(int step, String text) {
        lastLine = elapsed();
        String member = step < 0 ? "" : run.step(step).member();
        timeline.add(new Moment(
                lastLine,
                member,
                Screen.plain(text),
                seen.map(now -> now.health().values().stream()
                                .filter(Health::serving)
                                .count())
                        .orElse(0L)));
        return step < 0
                ? text
                : "[" + (progress.forward() ? "" : "undo ") + (step + 1) + "/"
                        + run.steps().size() + "] " + member + "  " + text;
    }

    /** A line that matters only until the next. */
    void passing(String line) {
        print(line);
    }

    void print(String line) {
        if (!outputs.json()) {
            outputs.err().line(line);
        }
    }

    /** Called when the loop has ended. */
    void close() {
        // Plain lines leave nothing to clear.
    }
}
