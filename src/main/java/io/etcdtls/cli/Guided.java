package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.operation.Consent;
import io.etcdtls.plan.Schedule;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.StepsView;

/** A person at a terminal is asked before anything changes. */
record Guided(Outputs outputs, Prompts prompts) implements Consent {
    @Override
    public boolean dryRun() {
        return false;
    }

    @Override
    public boolean asks() {
        return true;
    }

    @Override
    public boolean toSteps(Schedule schedule, String what) {
        StepsView.review(outputs.text(), schedule);
        if (!outputs.json() && outputs.stdoutFailed()) {
            throw Failure.invalid(
                    "standard output",
                    "The diffs cannot be shown there, so you are not asked to agree to them.",
                    "Run it again with the output on the terminal.");
        }
        return prompts.typedYes(
                "\nThis " + what + " has " + AuditView.count(schedule.steps().size(), "step") + " and "
                        + AuditView.count(schedule.restarts(), "restart") + ". The diffs are above.");
    }

    @Override
    public boolean to(String question) {
        return prompts.typedYes(question);
    }
}
