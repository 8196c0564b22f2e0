package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.FindingId;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;

/** Everything that can be said of a folder's certificates, were they installed on this cluster. */
public final class FolderCheck {
    private FolderCheck() {}

    public static Audit of(Preflight preflight, Plan plan, CertificateFolder folder) {
        Survey survey = preflight.cluster().survey();
        Supply supply = preflight.supply(new Plan.Certificates(folder, false, false));
        Wanted observed = preflight.asObserved(plan);
        Wanted wanted = survey.usesTls()
                ? observed.replacing(survey, supply)
                : observed.securing(survey, survey.readable(), plan.goal(), supply, false);
        return preflight
                .check(wanted)
                .audit()
                .only(finding -> finding.id().ofCertificates() && finding.id() != FindingId.AUTO_TLS);
    }
}
