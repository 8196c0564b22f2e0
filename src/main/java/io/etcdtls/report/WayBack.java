package io.etcdtls.report;

import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Run;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.ReportPage.Way;
import io.etcdtls.rollout.Snapshot;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How to get back from where a command left the cluster, or would leave it. */
final class WayBack {
    private WayBack() {}

    /** A command may make several runs, and the way back starts from the last that began. */
    static List<Way> of(Invocation invocation, Plan plan, List<RunLog> runs, boolean dryRun) {
        if (runs.isEmpty()) {
            return List.of();
        }
        List<RunLog> begun = runs.stream().filter(RunLog::started).toList();
        List<Way> ways = from(invocation, plan, begun.isEmpty() ? runs.get(0) : begun.get(begun.size() - 1), dryRun);
        if (begun.size() > 1 && !rescue(invocation)) {
            ways.add(say("This command made " + begun.size()
                    + " runs, and each takes a rollback of its own, the newest first."));
        }
        return ways;
    }

    private static boolean rescue(Invocation invocation) {
        return invocation.command().equals("rescue");
    }

    private static List<Way> from(Invocation invocation, Plan plan, RunLog log, boolean dryRun) {
        List<Way> ways = new ArrayList<>();
        Optional<Ending> ending = log.summary.map(ended -> ended.result().ending());
        if (rescue(invocation)) {
            ways.add(say(
                    "A rescue only goes forward. The original files, and any data folder that it copies aside, stay on each host under "
                            + plan.stateFolder() + "."));
        } else if (invocation.command().equals("restart")
                || log.run.filter(run -> !run.kind().writes()).isPresent()) {
            ways.add(new Way(
                    "A restart only goes forward. To finish one, or once you have taken an edit back in your files:",
                    invocation.onPlan("restart", plan, "--yes")));
        } else if (!dryRun && !log.started()) {
            ways.add(say("The " + log.title() + " was not started, so there is nothing of it to undo."));
        } else if (ending.equals(Optional.of(Ending.ROLLED_BACK)) || (dryRun && log.undoing)) {
            // No rollback is offered here, because it would undo the run before this one.
            ways.add(
                    say(
                            (dryRun ? "The rollback would leave" : "The rollback left")
                                    + " every file and peer URL as it was before the run. To make the change again, repeat the command that made it. Another rollback would undo an earlier run."));
        } else {
            if (dryRun) {
                log.risks.wayBack().stream().limit(1).map(WayBack::say).forEach(ways::add);
            }
            log.summary
                    .filter(ended -> !ended.finished() && ended.withoutQuorum())
                    .ifPresent(ended -> ways.add(new Way(
                            EndView.noQuorum(ended) + " Bring them back, or repair the cluster:",
                            invocation.onPlan("rescue", plan, "--yes"))));
            if (!ending.equals(Optional.of(Ending.FINISHED))) {
                ways.add(new Way(
                        dryRun
                                ? "To finish a run that was cut short:"
                                : "The run is unfinished. To go on in the direction that it had:",
                        invocation.onPlan("resume", plan, "--yes")));
            }
            ways.add(new Way(
                    "To see what an undo would do, and then to undo the run, in " + invocation.folder() + ":",
                    invocation.onPlan("rollback", plan, "--dry-run") + "\n"
                            + invocation.onPlan("rollback", plan, "--yes")));
        }
        snapshot(plan, log.run, dryRun).ifPresent(text -> ways.add(say(text)));
        return ways;
    }

    private static Optional<String> snapshot(Plan plan, Optional<Run> run, boolean dryRun) {
        if (run.isEmpty() && !dryRun) {
            return Optional.empty();
        }
        Path folder = plan.snapshotFolder().toAbsolutePath().normalize();
        String lastResort = ". Restoring it is the last resort, since every later write is lost: see docs/restore.md.";
        if (!plan.hostSnapshotFolder().isEmpty()) {
            return Optional.of("The plan keeps each run's snapshot on a member's host, as " + plan.hostSnapshotFolder()
                    + "/snapshot-" + run.map(Run::id).orElse("RUN") + ".db" + lastResort);
        }
        if (run.isEmpty()) {
            return Optional.of("While the cluster has quorum, a run saves a verified snapshot in " + folder
                    + " before its first change" + lastResort);
        }
        return Optional.of(Snapshot.of(folder, run.get().id())
                .map(file -> "The snapshot from before the run is " + file + lastResort)
                .orElse("There is no snapshot of this run in " + folder + "."));
    }

    private static Way say(String text) {
        return new Way(text, "");
    }
}
