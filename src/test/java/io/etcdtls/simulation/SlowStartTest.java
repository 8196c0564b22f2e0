package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lifecycle.Exit;
import io.etcdtls.machine.Gate;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.QuorumGate;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.Verdict;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A large database takes longer to load than the gate waits for links or for other members. */
class SlowStartTest {
    private static final long LOADING_MILLIS = 12_000;

    private Trial trial;

    @ParameterizedTest
    @EnumSource(names = {"OTHERS", "LINKS"})
    void aPassingDoubtAfterASlowStartIsWaitedOut(Verdict.Cause cause) {
        assertThat(drive(cause, 1)).as("%s", trial).contains(Exit.DONE);
    }

    @ParameterizedTest
    @CsvSource({"OTHERS,STOPPED", "LINKS,ROLLED_BACK"})
    void aLastingOneStillEndsTheRun(Verdict.Cause cause, Exit ending) {
        assertThat(drive(cause, 1000)).as("%s", trial).contains(ending);
    }

    private Optional<Exit> drive(Verdict.Cause cause, int looks) {
        trial = Trial.after(3, 0);
        trial.rules = BrokenRulesTest.gated(new SlowGate(cause, looks));
        return trial.run(Command.MIGRATE_AND_CLOSE);
    }

    /** After the first restart it waits for the member, and then for another cause. */
    private final class SlowGate implements Gate {
        private final Gate real = new QuorumGate();
        private final Verdict.Cause cause;
        private int doubts;
        private long loaded;

        SlowGate(Verdict.Cause cause, int doubts) {
            this.cause = cause;
            this.doubts = doubts;
        }

        @Override
        public Verdict before(Run run, Progress progress, int step, Observation seen) {
            return real.before(run, progress, step, seen);
        }

        @Override
        public Verdict after(Run run, Progress progress, int step, Observation seen) {
            loaded = loaded == 0 ? trial.cluster.now + LOADING_MILLIS : loaded;
            if (trial.cluster.now < loaded) {
                return Verdict.waitFor(Verdict.Cause.MEMBER, "loading");
            }
            return progress.forward() && doubts-- > 0
                    ? Verdict.waitFor(cause, "a doubt")
                    : real.after(run, progress, step, seen);
        }
    }
}
