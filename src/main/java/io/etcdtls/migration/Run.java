package io.etcdtls.migration;

import io.etcdtls.cluster.Membership;
import io.etcdtls.plan.FileState;
import io.etcdtls.plan.MemberState;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.Intent;
import java.util.List;

/** Everything that one run will do, fixed before it starts. The journal and every host keep a copy. */
public record Run(
        String id,
        Intent.Kind kind,
        Membership membership,
        List<Step> steps,
        boolean allowDowntime,
        List<String> ignoredChecks) {
    /** A run is also read back from files, which may be damaged. */
    public Run {
        for (Step step : steps) {
            if ((kind != Intent.Kind.RESCUE && membership.named(step.member()).isEmpty())
                    || !paths(step.before()).equals(paths(step.after()))) {
                throw new IllegalArgumentException("the step for " + step.member() + " does not fit its run");
            }
        }
    }

    private static List<String> paths(MemberState state) {
        return state.files().stream().map(FileState::path).toList();
    }

    public Step step(int index) {
        return steps.get(index);
    }

    public String memberId(String name) {
        return membership.named(name).orElseThrow().id();
    }

    public String label() {
        return switch (kind) {
            case MIGRATE -> "migration";
            case ROTATE, DROP_OLD_CA -> "rotation";
            case RESCUE -> "rescue";
        };
    }
}
