package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.Exit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole commands that take back what a migration did. */
class DayTwoTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5})
    void aRevertNeedsNoJournalAndLeavesTheFirstFiles(int size) {
        Trial trial = new Trial(
                Trial.after(size, 0, Command.MIGRATE_AND_CLOSE, Command.NEW_CA, Command.LOSE_THE_JOURNAL),
                List.of(),
                1);

        assertThat(trial.run(Command.REVERT)).as("%s", trial).contains(Exit.DONE);

        assertThat(trial.restarts).isEqualTo(2 * size - 1);
        assertPlain(trial);
        assertThat(trial.run(Command.REVERT)).contains(Exit.DONE);
        assertThat(trial.restarts).isEqualTo(2 * size - 1);
        assertThat(trial.run(Command.ROLLBACK)).as("%s", trial).contains(Exit.DONE);
        assertThat(trial.cluster.membership().anySecurePeer()).isTrue();
        assertThat(trial.judge.broken).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 7})
    void aRevertWorksWhereverARunWasKilled(int job) {
        Scenario scenario = Scenario.rolling(3, 0).get(job);
        for (int write = 0; write < scenario.chances(Fault.Kind.CRASH_AFTER_WRITE); write++) {
            Trial trial = new Trial(scenario.start(), List.of(new Fault(Fault.Kind.CRASH_AFTER_WRITE, write)), write);
            assertThat(trial.run(scenario.job())).isEmpty();

            assertThat(trial.run(Command.REVERT)).as("%s", trial).contains(Exit.DONE);
            assertPlain(trial);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "MIGRATE_AND_CLOSE, MIGRATE_AND_OPEN, false",
        "MIGRATE_AND_CLOSE, MIGRATE_TO_LOOPBACK, true",
        "MIGRATE_TO_LOOPBACK, MIGRATE_AND_OPEN, false"
    })
    void plaintextOpensAgainAndThenThereIsNothingToDo(Command first, Command second, boolean loopbackOnly) {
        Trial trial = new Trial(Trial.after(3, 0, first, Command.LOSE_THE_JOURNAL), List.of(), 1);

        for (int round = 0; round < 2; round++) {
            assertThat(trial.run(second)).as("%s", trial).contains(Exit.DONE);
            assertThat(trial.restarts).isEqualTo(3);
        }
        assertThat(trial.cluster.hosts).allSatisfy(member -> {
            List<Url> listeners = member.boot.settings.listeners(Side.CLIENT);
            assertThat(Url.schemes(listeners)).isEqualTo("both");
            assertThat(listeners.stream().filter(Url::plain).allMatch(Url::loopback))
                    .isEqualTo(loopbackOnly);
        });
    }

    @Test
    void aPortThatNoRunOfOursClosedStaysClosed() {
        Trial trial = new Trial(Trial.after(3, 0, Command.MIGRATE_AND_CLOSE, Command.LOSE_THE_JOURNAL), List.of(), 1);
        trial.cluster.hosts.forEach(member -> member.records.clear());

        assertThat(trial.run(Command.MIGRATE_TO_LOOPBACK)).contains(Exit.DONE);
        assertThat(trial.restarts).isZero();
    }

    @ParameterizedTest
    @CsvSource({"MIGRATE_AND_CLOSE", "MIGRATE_TO_LOOPBACK"})
    void keepLeavesAClosedPortClosed(Command first) {
        Trial trial = new Trial(Trial.after(3, 0, first), List.of(), 1);

        assertThat(trial.run(Command.MIGRATE)).contains(Exit.DONE);

        assertThat(trial.restarts).isZero();
    }

    @ParameterizedTest
    @CsvSource({"RESUME", "ROLLBACK"})
    void anEnrolmentThatWasCutShortNeedsNoJournal(Command command) {
        Trial start = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE);
        start.operator.prepareHost();
        for (int seed = 0; seed < 10; seed++) {
            Trial trial = new Trial(start, List.of(new Fault(Fault.Kind.CUT_HALF_WAY, 0)), seed);
            assertThat(trial.run(Command.ENROLL)).isEmpty();
            trial.run(Command.LOSE_THE_JOURNAL);
            assertThat(trial.run(command)).as("%s", trial).contains(Exit.DONE);
            assertThat(trial.judge.broken).as("%s", trial).isEmpty();
        }
    }

    private static void assertPlain(Trial trial) {
        assertThat(trial.judge.broken).as("%s", trial).isEmpty();
        assertThat(trial.cluster.membership().anySecurePeer()).isFalse();
        assertThat(trial.cluster.hosts).allSatisfy(member -> {
            assertThat(member.boot.settings.differences(new ModelMember(member.number).disk.settings))
                    .isEmpty();
            assertThat(member.disk.digests.keySet()).noneMatch(path -> path.matches(".*(\\.pem|etcdtls\\.(conf|env))"));
        });
    }
}
