package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.AuditView;
import io.etcdtls.report.Outputs;
import io.etcdtls.report.Pager;
import io.etcdtls.report.Screen;
import io.etcdtls.report.StepsView;
import io.etcdtls.report.SummaryView;
import io.etcdtls.survey.ClientList;
import java.util.Optional;

/**
 * A person at a terminal is asked before anything changes.
 *
 * @param onAgreement what follows a yes to the steps, before the first of them
 */
record Guided(Outputs outputs, Prompts prompts, Optional<ClientList> watched, Runnable onAgreement) implements Consent {
    Guided(Outputs outputs, Prompts prompts) {
        this(outputs, prompts, Optional.empty(), () -> {});
    }

    Screen screen() {
        return outputs.text();
    }

    Pager pager() {
        return new Pager(screen(), prompts);
    }

    @Override
    public boolean dryRun() {
        return false;
    }

    @Override
    public boolean asks() {
        return true;
    }

    @Override
    public boolean toSteps(Plan plan, Proposal.Start proposal, String what) {
        new Pager(outputs.err(), prompts).show(screen -> AuditView.notableFindings(screen, proposal.audit()));
        pager().show(screen -> SummaryView.show(screen, plan, proposal, what));
        if (!outputs.json() && outputs.stdoutFailed()) {
            throw Failure.invalid(
                    "standard output",
                    "The diffs cannot be shown there, so you are not asked to agree to them.",
                    "Run it again with the output on the terminal.");
        }
        return prompts.typedYesOrDiff(() -> pager().show(screen -> StepsView.show(screen, proposal.schedule())));
    }

    @Override
    public void stepsBegin() {
        onAgreement.run();
    }

    @Override
    public boolean to(String question) {
        return prompts.typedYes(question);
    }
}
