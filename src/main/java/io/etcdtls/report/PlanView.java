package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.JsonDocument.PlanDocument;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.nio.file.Path;

/** The cluster that a new plan is for, and whether migrate will take the plan. */
public final class PlanView {
    private PlanView() {}

    /** Says which cluster the lines below are about, if the plan gives it a name. */
    public static void name(Screen screen, Plan plan) {
        plan.title().ifPresent(title -> screen.line("Plan for " + title));
    }

    public static void show(Outputs outputs, Path file, Survey survey, Audit audit, boolean adopted) {
        if (outputs.json()) {
            outputs.document(new PlanDocument(file.toString(), AuditView.document(survey, audit)));
            return;
        }
        AuditView.cluster(outputs.out(), survey);
        AuditView.findings(outputs.err(), AuditView.notable(audit));
        String local = MemberLocation.localFlag(
                survey.nodes().stream().map(Node::location).toList());
        outputs.out()
                .line("Wrote " + file
                        + (audit.failed()
                                ? ", but migrate will refuse it until the errors above are fixed."
                                : adopted
                                        ? ". The cluster is on TLS already. Next: etcdtls certs expiry -f " + file
                                                + local
                                        : ". Next: etcdtls migrate -f " + file + local + " --dry-run"));
    }
}
