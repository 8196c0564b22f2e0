package io.etcdtls.cli;

import io.etcdtls.cluster.Blob;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.Schedule;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A person at a terminal is asked before anything changes. */
record Guided(Outputs outputs, Prompts prompts) implements Conduct {
    @Override
    public boolean dryRun() {
        return false;
    }

    @Override
    public boolean confirm(Schedule schedule, String what) {
        outputs.text().blank();
        StepsView.list(outputs.text(), schedule, true);
        // The diffs have scrolled the list away.
        outputs.text()
                .table(Stream.concat(
                                Stream.of(List.of("STEP", "MEMBER", "WHAT")),
                                IntStream.range(0, schedule.steps().size())
                                        .mapToObj(index -> List.of(
                                                String.valueOf(index + 1),
                                                schedule.steps().get(index).member(),
                                                schedule.steps().get(index).title())))
                        .toList());
        return prompts.typedYes(
                "\nThis " + what + " has " + AuditView.count(schedule.steps().size(), "step") + " and "
                        + AuditView.count(schedule.restarts(), "restart") + ". The diffs are above.");
    }

    @Override
    public boolean confirm(String question) {
        return prompts.typedYes(question);
    }

    @Override
    public RunView watch(Run run, Map<String, Blob> contents) {
        return new GuidedView(run, contents, outputs, prompts);
    }
}
