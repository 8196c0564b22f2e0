package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.Outlook;
import io.etcdtls.certificates.CrossSignedCa;
import io.etcdtls.machine.Gate;
import io.etcdtls.machine.QuorumGate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planner.Planner;
import io.etcdtls.planner.RescuePlanner;
import io.etcdtls.planner.Schedule;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Impact;
import io.etcdtls.tls.Wanted;
import java.util.List;
import java.util.Set;

/** The pure functions that a lifecycle consults. The simulation keeps their answers, or breaks one to see it noticed. */
public interface Rules {
    Rules STANDARD = new Rules() {};

    default Audit audit(Outlook outlook, Set<String> lowered) {
        return Audit.of(outlook, lowered);
    }

    default List<Finding> auditEnd(RunEnd end) {
        return end.findings();
    }

    default Schedule plan(Survey survey, Wanted wanted) {
        return Planner.plan(survey, wanted);
    }

    default Schedule planRescue(Survey survey, Wanted wanted) {
        return RescuePlanner.plan(survey, wanted);
    }

    default Impact impact(Wanted wanted) {
        return wanted.impact();
    }

    default CrossSignedCa crossSign(CertificateFolder old, Survey survey, Supply supply) {
        return CrossSignedCa.between(old, survey, supply);
    }

    default Gate gate() {
        return new QuorumGate();
    }
}
