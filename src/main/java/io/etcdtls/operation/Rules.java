package io.etcdtls.operation;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.migration.Gate;
import io.etcdtls.migration.QuorumGate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.plan.HandoverPlanner;
import io.etcdtls.plan.MigrationPlanner;
import io.etcdtls.plan.RescuePlanner;
import io.etcdtls.plan.RevertPlanner;
import io.etcdtls.plan.RotationPlanner;
import io.etcdtls.plan.Schedule;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Set;

/** The pure functions that a lifecycle consults. The simulation keeps their answers, or breaks one to see it noticed. */
public interface Rules {
    Rules STANDARD = new Rules() {};

    default Audit audit(Survey survey, Set<String> lowered) {
        return Audit.of(survey, lowered);
    }

    default List<Finding> auditEnd(RunEnd end) {
        return end.findings();
    }

    default Schedule plan(Survey survey) {
        return switch (survey.intent().orElseThrow().kind()) {
            case MIGRATE -> MigrationPlanner.plan(survey);
            case ROTATE, DROP_OLD_CA -> RotationPlanner.plan(survey);
            case RESCUE -> RescuePlanner.plan(survey);
            case REVERT -> RevertPlanner.plan(survey);
            case HANDOVER -> HandoverPlanner.plan(survey);
            case ENROLL -> throw new IllegalArgumentException("an enrolment is planned for one host");
        };
    }

    default CrossSignedCa crossSign(CertificateFolder old, Survey survey) {
        return CrossSignedCa.between(old, survey);
    }

    /** Whether the intended CAs have issued every leaf that is in use. */
    default boolean issued(Survey survey) {
        return OutdatedPlan.issued(survey);
    }

    default Gate gate() {
        return new QuorumGate();
    }
}
