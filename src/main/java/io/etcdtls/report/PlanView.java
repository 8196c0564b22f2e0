package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.JsonDocument.PlanDocument;
import io.etcdtls.survey.Survey;

/** The cluster that a new plan is for, and whether migrate will take the plan. */
public final class PlanView {
    private PlanView() {}

    /** Says which cluster the lines below are about, if the plan gives it a name. */
    public static void name(Screen screen, Plan plan) {
        plan.title().ifPresent(title -> screen.line("Plan for " + title));
    }

    public static void show(Outputs outputs, Plan plan, Survey survey, Audit audit, boolean adopted) {
        if (outputs.json()) {
            outputs.document(new PlanDocument(plan.file().toString(), AuditView.document(survey, audit)));
            return;
        }
        ClusterView.show(outputs.out(), survey);
        AuditView.findings(outputs.err(), AuditView.notable(audit));
        outputs.out()
                .line("Wrote " + plan.file()
                        + (audit.failed()
                                ? ", but migrate will refuse it until the errors above are fixed."
                                : next(plan, adopted)));
    }

    static String next(Plan plan, boolean adopted) {
        return adopted
                ? ". The cluster is on TLS already. Next: etcdtls certs expiry " + plan.options()
                : ". Next: etcdtls migrate " + plan.options() + " --dry-run";
    }
}
