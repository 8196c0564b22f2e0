package io.etcdtls.report;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Parallel;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Machine;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jline.utils.AttributedString;

/** A run as a live table below its progress lines, with a question before each member. */
final class GuidedView extends RunView {
    private static final int BAR = 10;

    private final Map<String, Blob> contents;
    private final Dialogue prompts;
    private final Screen screen;
    private final TimeLeft timeLeft = new TimeLeft();
    private Duration stepBegan = Duration.ZERO;
    private Duration atQuestions = Duration.ZERO;
    private String doing = "";
    private boolean askEach;
    private boolean asking;
    private boolean closed;
    private int drawnLines;

    GuidedView(Run run, Map<String, Blob> contents, Outputs outputs, StopRequests stops, Dialogue prompts) {
        super(run, outputs, stops);
        this.contents = contents;
        this.prompts = prompts;
        this.screen = outputs.err();
        // A rescue cannot pause half-way.
        this.askEach = run.reversible();
        if (live()) {
            Parallel.background(() -> {
                while (redraw()) {
                    Parallel.sleep(Duration.ofMillis(200));
                }
            });
        }
    }

    @Override
    public Choice atSafePoint(int index, boolean forward) {
        if (!forward || !askEach || stops.requested()) {
            return super.atSafePoint(index, forward);
        }
        Step step = run.step(index);
        return ask(
                () -> {
                    screen.line(Screen.tone(
                            Screen.Tone.STRONG,
                            "Next is step " + (index + 1) + "/" + run.steps().size() + ": " + step.member() + ", "
                                    + step.title() + "."));
                    while (true) {
                        String answer = prompts.choose(
                                "continue, all, diff, pause or rollback?",
                                "continue",
                                "all",
                                "diff",
                                "pause",
                                "rollback");
                        askEach = !answer.equals("all");
                        if (!answer.equals("diff")) {
                            return answer.equals("pause")
                                    ? Choice.PAUSE
                                    : answer.equals("rollback") ? Choice.ROLL_BACK : Choice.CONTINUE;
                        }
                        if (contents.isEmpty()) {
                            // A resumed run has its files on the hosts only.
                            step.after().settings().entrySet().stream()
                                    .filter(setting ->
                                            !step.before().settings().entrySet().contains(setting))
                                    .forEach(setting -> screen.line(Screen.tone(
                                            Screen.Tone.GOOD, "+" + setting.getKey() + "=" + setting.getValue())));
                        } else {
                            new Pager(screen, prompts).show(page -> StepsView.diff(page, step, contents));
                        }
                    }
                },
                Choice.INTERRUPT);
    }

    @Override
    public boolean retry(int step, String reason, List<String> log) {
        return !stops.requested()
                && ask(
                        () -> {
                            screen.paragraph("\n" + Screen.tone(Screen.Tone.BAD, "A check failed: ") + reason + ".");
                            EndView.quote(screen, log);
                            screen.paragraph(
                                    "Nothing else is touched while you decide. Retry if you can remove the cause now.");
                            return prompts.choose("rollback or retry?", "rollback", "retry")
                                    .equals("retry");
                        },
                        false);
    }

    @Override
    public synchronized void recorded(Event event, Progress now) {
        if (event.type() == Event.Type.PASSED && !event.detail().equals(Machine.LEFT)) {
            timeLeft.passed(run.step(event.step()), working().minus(stepBegan));
        }
        if (event.type() == Event.Type.PASSED || event.type() == Event.Type.ROLLING_BACK) {
            stepBegan = working();
        }
        super.recorded(event, now);
        if (event.type() == Event.Type.PASSED && !live()) {
            print(progressLine());
        }
    }

    private boolean live() {
        return prompts.canRedraw() && !outputs.json();
    }

    /** The time that a person takes to answer says nothing of the steps to come. */
    private Duration working() {
        return elapsed().minus(atQuestions);
    }

    private <T> T ask(Supplier<T> question, T ifAbandoned) {
        Duration asked = elapsed();
        setAsking(true);
        try {
            return question.get();
        } catch (Dialogue.Abandoned e) {
            return ifAbandoned;
        } finally {
            synchronized (this) {
                atQuestions = atQuestions.plus(elapsed().minus(asked));
                setAsking(false);
            }
        }
    }

    /** The table stays in view above a question. */
    private synchronized void setAsking(boolean now) {
        if (now && seen.isPresent()) {
            redraw();
            drawnLines = 0;
        }
        erase();
        asking = now;
    }

    @Override
    synchronized void print(String line) {
        erase();
        doing = "";
        super.print(line);
        redraw();
    }

    @Override
    synchronized void passing(String line) {
        if (live()) {
            doing = line;
            redraw();
        } else {
            print(line);
        }
    }

    @Override
    synchronized void close() {
        doing = "";
        // The end of an unfinished run has a table of its own.
        if (progress.closed()) {
            redraw();
        } else {
            erase();
        }
        closed = true;
    }

    private void erase() {
        if (drawnLines > 0) {
            System.err.print("\r\u001B[" + drawnLines + "A\u001B[J");
            drawnLines = 0;
        }
    }

    private synchronized boolean redraw() {
        if (!closed && !asking && live() && seen.isPresent()) {
            int width = prompts.width();
            List<String> lines = table().stream()
                    .map(line -> AttributedString.fromAnsi(screen.render(line))
                            .columnSubSequence(0, width - 1)
                            .toAnsi())
                    .toList();
            erase();
            System.err.print(String.join("\n", lines) + "\n");
            drawnLines = lines.size();
        }
        return !closed;
    }

    private List<String> table() {
        Progress now = progress;
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "ROLE", "PEER", "CLIENT", "LINKS", "STEP")));
        for (Member member : run.membership().members()) {
            List<Link> own =
                    links.stream().filter(link -> link.touches(member.name())).toList();
            long working = own.stream().filter(Link::works).count();
            String role = busy(member.name()) ? "restarting" : role(member.name());
            rows.add(List.of(
                    member.name(),
                    Screen.tone(role.matches("down|restarting") ? Screen.Tone.WARN : Screen.Tone.PLAIN, role),
                    scheme(member, Side.PEER, now),
                    scheme(member, Side.CLIENT, now),
                    own.isEmpty()
                            ? "-"
                            : Screen.tone(
                                    working == own.size() ? Screen.Tone.GOOD : Screen.Tone.BAD,
                                    working + "/" + own.size()),
                    EndView.standing(run, now, member.name())));
        }
        List<String> lines = new ArrayList<>(List.of(""));
        lines.addAll(Screen.layOut(rows));
        lines.add(progressLine());
        if (!doing.isEmpty()) {
            lines.add(doing.replace('\n', ' '));
        }
        return lines;
    }

    private String progressLine() {
        Progress now = progress;
        List<Member> voters = run.membership().voters();
        long serving = voters.stream()
                .filter(voter -> !busy(voter.name()) && !role(voter.name()).equals("down"))
                .count();
        int filled = BAR * now.done().size() / run.steps().size();
        List<Step> remaining = IntStream.range(0, run.steps().size())
                .filter(index -> !run.skips(index) && !now.done().contains(index))
                .mapToObj(run::step)
                .toList();
        String outlook = stops.requested()
                ? ", stopping"
                : !now.forward()
                        ? ", undoing"
                        : timeLeft.of(remaining, working().minus(stepBegan))
                                .map(left -> ", " + TimeLeft.about(left) + " left")
                                .orElse("");
        return "[" + "#".repeat(filled) + ".".repeat(BAR - filled) + "] "
                + now.done().size() + "/" + run.steps().size()
                + "  " + working().toSeconds() + " s" + outlook + "  voters " + serving + "/" + voters.size()
                + ", quorum margin " + (serving - run.membership().quorum());
    }

    private boolean busy(String member) {
        Progress.Attempt attempt = progress.attempt();
        return attempt.step() >= 0
                && run.step(attempt.step()).member().equals(member)
                && run.step(attempt.step()).restart()
                && attempt.applies() > 0
                && !attempt.applied();
    }

    /** The member's state as of the last gate that it passed. */
    private String scheme(Member member, Side side, Progress now) {
        List<Integer> own = IntStream.range(0, run.steps().size())
                .filter(index -> run.step(index).member().equals(member.name()))
                .boxed()
                .toList();
        Optional<MemberState> state = own.stream()
                .filter(now.done()::contains)
                .reduce((earlier, later) -> later)
                .map(index -> run.step(index).after())
                .or(() -> own.stream().findFirst().map(index -> run.step(index).before()));
        String scheme = Url.schemes(state.map(known -> known.settings().get(side.listen()))
                .filter(urls -> !urls.isEmpty())
                .map(Url::parseList)
                .orElse(side == Side.PEER ? member.peerUrls() : member.clientUrls()));
        return Screen.tone(scheme.equals("https") ? Screen.Tone.GOOD : Screen.Tone.PLAIN, scheme);
    }
}
