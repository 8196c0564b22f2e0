package io.etcdtls.rollout;

import io.etcdtls.cluster.Goal;
import io.etcdtls.migration.Run;
import java.util.Optional;

/**
 * What is recorded before a run changes anything. It is all that a later process needs to finish or undo the run.
 *
 * @param goal empty in format 1, which did not record it
 */
public record RunStart(Run run, String command, Optional<Goal> goal, CertificateChange certificates) {
    /** The plan's "certificates" section, as text, before the run and once it has finished. */
    public record CertificateChange(String before, String after) {
        public static final CertificateChange NONE = new CertificateChange("", "");

        public boolean changes() {
            return !before.equals(after);
        }
    }

    public RunStart with(CertificateChange other) {
        return new RunStart(run, command, goal, other);
    }
}
