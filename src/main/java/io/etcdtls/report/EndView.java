package io.etcdtls.report;

import io.etcdtls.cluster.Member;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.Run;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.JsonEvent.OutcomeEvent;
import io.etcdtls.rollout.Rollout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Says how a run ended: what failed, what state things are in, and what to do next. */
final class EndView {
    private EndView() {}

    static void explain(Outputs outputs, Plan plan, RunSummary summary) {
        Screen err = outputs.err();
        Run run = summary.run();
        Rollout.Result result = summary.result();
        boolean asked = summary.undoAsked();
        if (summary.finished()) {
            return;
        }
        if (!result.progress().forward() && !asked) {
            err.error("a check failed", result.progress().reason() + ".");
            quote(err, result.log());
        }
        outputs.event(new OutcomeEvent(Words.word(result.ending()), result.reason(), result.log()));
        if (result.ending() == Ending.ROLLED_BACK) {
            (asked ? outputs.text() : err)
                    .paragraph("The " + run.label()
                            + " was rolled back: every file and URL is as it was"
                            + (run.left().isEmpty() ? "" : " on the members that are left")
                            + (result.absent().isEmpty()
                                    ? ", and the cluster serves."
                                    : ". Not serving: " + absent(result) + ".")
                            + (asked ? "" : " Remove the cause and run it again."));
            return;
        }
        if (!result.reason().isEmpty()) {
            err.error("the run stopped", result.reason() + ".");
            quote(err, result.progress().forward() ? result.log() : List.of());
        }
        err.table(standing(run, result.progress()));
        if (summary.withoutQuorum() && run.reversible()) {
            err.paragraph(noQuorum(summary));
            err.line("To repair:  etcdtls rescue " + plan.options());
            err.line("If bringing them back is enough:");
            next(err, plan, run, result.progress());
            return;
        }
        if (summary.withoutQuorum() && !run.kind().writes()) {
            err.paragraph(
                    "Too few members serve for a quorum, and etcdtls restart needs one. Correct the files or put the binary back, and start etcd there yourself.");
            err.line("Then go on:  etcdtls restart " + plan.options());
            return;
        }
        err.line(
                result.reason().isEmpty()
                        ? "Stopped at a safe point. The cluster serves, and can stay like this."
                        : "Nothing more will be restarted. Put that right first.");
        if (!result.reason().isEmpty() && !summary.withoutQuorum()) {
            for (Member member : result.absent()) {
                err.line("Bring " + member.label() + " back or, if it is gone for good:  etcdctl member remove "
                        + member.id());
            }
        }
        next(err, plan, run, result.progress());
    }

    static String noQuorum(RunSummary summary) {
        return "Too few members serve for a quorum, so the run can go neither on nor back. Not seen to serve: "
                + absent(summary.result()) + ".";
    }

    private static String absent(Rollout.Result result) {
        return result.absent().stream().map(Member::label).collect(Collectors.joining(", "));
    }

    static void quote(Screen screen, List<String> log) {
        if (!log.isEmpty()) {
            screen.line("  From the log:");
            log.forEach(line -> screen.line("    " + line));
        }
    }

    private static void next(Screen screen, Plan plan, Run run, Progress progress) {
        if (!run.kind().writes()) {
            screen.paragraph(
                    "Members that are done run with your edits, and untouched ones with what they had. If one does not serve, correct its files or put its binary back.");
            screen.line("To go on:  etcdtls restart " + plan.options());
            return;
        }
        if (!run.reversible()) {
            screen.paragraph(
                    "Run etcdtls audit for the cause, then etcdtls rescue again. The originals are on each host under "
                            + plan.stateFolder() + ".");
            return;
        }
        if (progress.forward()) {
            screen.line("To go on:  etcdtls resume " + plan.options());
        }
        screen.line("To undo:   etcdtls rollback " + plan.options());
    }

    static List<List<String>> standing(Run run, Progress progress) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("MEMBER", "STANDS")));
        run.membership()
                .members()
                .forEach(member -> rows.add(List.of(member.name(), standing(run, progress, member.name()))));
        return rows;
    }

    static String standing(Run run, Progress progress, String member) {
        Optional<Integer> last = progress.touched().stream()
                .filter(step -> run.step(step).member().equals(member))
                .max(Comparator.naturalOrder());
        if (last.isEmpty()) {
            return "untouched";
        }
        String title = "\"" + run.step(last.get()).title() + "\"";
        if (!progress.done().contains(last.get())) {
            return (progress.forward() ? "in the middle of " : "undoing ") + title;
        }
        return IntStream.range(last.get() + 1, run.steps().size())
                        .anyMatch(step -> run.step(step).member().equals(member))
                ? "after " + title
                : "done";
    }
}
