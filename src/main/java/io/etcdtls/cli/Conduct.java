package io.etcdtls.cli;

import io.etcdtls.cluster.Blob;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.Schedule;
import java.util.Map;

/** How a command deals with its operator. Guided mode asks; an unattended run has its answers already. */
interface Conduct {
    boolean dryRun();

    /** Whether to go ahead with these steps. */
    boolean confirm(Schedule schedule, String what);

    boolean confirm(String question);

    RunView watch(Run run, Map<String, Blob> contents);

    record Unattended(Outputs outputs, boolean dryRun) implements Conduct {
        @Override
        public boolean confirm(Schedule schedule, String what) {
            return true;
        }

        @Override
        public boolean confirm(String question) {
            return true;
        }

        @Override
        public RunView watch(Run run, Map<String, Blob> contents) {
            return new RunView(run, outputs);
        }
    }
}
