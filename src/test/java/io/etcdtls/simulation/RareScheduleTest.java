package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.FindingId;
import io.etcdtls.lifecycle.Exit;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Stories that need several faults at once, so that only a long search comes upon them. */
class RareScheduleTest {
    private static Scenario named(List<Scenario> scenarios, String name) {
        return scenarios.stream()
                .filter(scenario -> scenario.name().startsWith(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void noRunStartsBeforeARollbackHasPutThePlanBack() {
        Scenario undo = named(Scenario.rolling(1, 0), "undo a new CA");
        int lastGate = undo.chances(Fault.Kind.CRASH_AFTER_WRITE) - 2;
        Trial trial = new Trial(undo.start(), List.of(new Fault(Fault.Kind.CRASH_AFTER_WRITE, lastGate)), 1);
        assertThat(trial.run(Command.ROLLBACK)).isEmpty();
        assertThat(trial.workspace.folder).isEqualTo(Folder.NEW_CA);

        assertThat(trial.run(Command.RENEW)).as("%s", trial).contains(Exit.REFUSED);
        assertThat(trial.run(Command.RESUME)).as("%s", trial).contains(Exit.DONE);
        assertThat(trial.workspace.folder).isEqualTo(Folder.FIRST);
    }

    @Test
    void aNewerRunThatWasRolledBackHidesNoUnfinishedRollback() {
        Trial start = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE, Command.NEW_CA, Command.REVERT, Command.ROLLBACK);
        int lastGate = Scenario.of("undo", start, Command.ROLLBACK).chances(Fault.Kind.CRASH_AFTER_WRITE) - 2;
        Trial trial = new Trial(start, List.of(new Fault(Fault.Kind.CRASH_AFTER_WRITE, lastGate)), 1);
        assertThat(trial.run(Command.ROLLBACK)).isEmpty();

        assertThat(trial.run(Command.ROLLBACK)).as("%s", trial).contains(Exit.DONE);
        assertThat(trial.workspace.folder).isEqualTo(Folder.FIRST);
        assertThat(trial.cluster.membership().anySecurePeer()).as("%s", trial).isTrue();
    }

    @Test
    void theUndoOfAMoveDoesNotEndWhileTheMemberListCannotBePutBack() {
        Scenario move = named(Scenario.policies(3), "an address that is gone");
        int afterTheUpdate = 3;
        Trial trial = new Trial(move.start(), List.of(new Fault(Fault.Kind.CRASH_AFTER_WRITE, afterTheUpdate)), 1);
        assertThat(trial.run(move.job())).isEmpty();
        assertThat(trial.cluster.named("m2").registered.get(0).host()).isEqualTo(ModelMember.secondAddress(1));
        trial.cluster.stop(trial.cluster.named("m3"));

        assertThat(trial.run(Command.ROLLBACK)).as("%s", trial).contains(Exit.STOPPED);
        assertThat(trial.judge.broken).as("%s", trial).isEmpty();
    }

    @Test
    void aDropThatChangedNothingIsNotResumedWithAnotherFolder() {
        Trial start = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE, Command.NEW_CA);
        Trial trial = new Trial(start, List.of(new Fault(Fault.Kind.CRASH_AFTER_WRITE, 0)), 1);
        assertThat(trial.run(Command.DROP_OLD_CA)).isEmpty();
        assertThat(trial.run(Command.RENEW)).contains(Exit.DONE);
        assertThat(trial.workspace.folder).isEqualTo(Folder.RENEWED);

        assertThat(trial.run(Command.RESUME)).contains(Exit.DONE);
        assertThat(trial.restarts).as("%s", trial).isZero();
    }

    @Test
    void aFinishedRunIsNotTurnedBackWhileNoneOfItsHostsAnswers() {
        Trial trial = Trial.after(1, 0, Command.MIGRATE_AND_CLOSE);
        trial.operator.addMember();
        trial.cluster.named("m1").silentUntil = Long.MAX_VALUE;

        assertThat(trial.run(Command.ROLLBACK)).as("%s", trial).contains(Exit.REFUSED);
        assertThat(trial.workspace.read()).allMatch(run -> run.progress().closed());
    }

    @Test
    void theSecondOfTwoUnansweredRestartsDoesNotLandInTheNextStep() {
        Scenario migration = named(Scenario.rolling(3, 0), "migrate");
        for (int action = 0; action < 2 * migration.chances(Fault.Kind.TIMES_OUT_AND_APPLIES_LATE); action++) {
            for (int seed = 0; seed < 10; seed++) {
                Trial trial = new Trial(
                        migration.start(),
                        List.of(
                                new Fault(Fault.Kind.WILL_NOT_START_CHANGED, 2),
                                new Fault(Fault.Kind.TIMES_OUT_AND_APPLIES_LATE, action),
                                new Fault(Fault.Kind.TIMES_OUT_AND_APPLIES_LATE, action + 1)),
                        seed);
                trial.run(migration.job());
                assertThat(trial.judge.broken).as("%s", trial).isEmpty();
            }
        }
    }

    @Test
    void aResumeStartsTheMemberThatAnUndoHasLeftDown() {
        Scenario undo = named(Scenario.rolling(3, 0), "undo a new CA");
        for (int look = 0; look < undo.chances(Fault.Kind.ANOTHER_MEMBER_DIES); look++) {
            for (int seed = 0; seed < 6; seed++) {
                Trial trial = new Trial(
                        undo.start(),
                        List.of(
                                new Fault(Fault.Kind.ANOTHER_MEMBER_DIES, look),
                                new Fault(Fault.Kind.WILL_NOT_START_CHANGED, 1)),
                        seed);
                trial.run(Command.ROLLBACK);
                trial.run(Command.ROLLBACK);
                trial.operator.mend();
                assertThat(trial.run(Command.RESUME)).as("%s", trial).contains(Exit.DONE);
            }
        }
    }

    /** A seed chooses whom a fault strikes and for how long, so each story is told many times. */
    private static void keepsEveryPromise(Scenario scenario, List<Fault> faults, Command... afterwards) {
        for (int seed = 0; seed < 30; seed++) {
            Trial trial = new Trial(scenario.start(), faults, seed);
            trial.run(scenario.job());
            List.of(afterwards).forEach(trial::run);
            Trial ended = WayOut.check(trial, scenario.job());
            assertThat(ended.judge.broken).as("%s", ended).isEmpty();
        }
    }

    @Test
    void anUndoWithoutItsJournalDoesNotEndWhileAHostIsSilent() {
        Scenario revert = named(Scenario.rolling(2, 0), "revert");
        for (int look = 12; look < 24; look++) {
            keepsEveryPromise(
                    revert,
                    List.of(new Fault(Fault.Kind.ACTION_FAILS, 4), new Fault(Fault.Kind.HOST_FALLS_SILENT, look)),
                    Command.LOSE_THE_JOURNAL,
                    Command.RESUME);
        }
    }

    @Test
    void anUndoWithoutItsJournalStartsAMemberThatItLeftDownAfterAnotherHasLeft() {
        keepsEveryPromise(
                named(Scenario.rolling(3, 1), "undo a migration"),
                List.of(new Fault(Fault.Kind.WILL_NOT_START_CHANGED, 2), new Fault(Fault.Kind.HOST_DIES_FOR_GOOD, 2)),
                Command.RESUME,
                Command.LOSE_THE_JOURNAL);
    }

    @Test
    void anUnansweredRestartOfARescueDoesNotLandInTheNextOne() {
        keepsEveryPromise(
                named(Scenario.rescues(3), "rescue, expired"),
                List.of(new Fault(Fault.Kind.TIMES_OUT_AND_APPLIES_LATE, 2), new Fault(Fault.Kind.ACTION_FAILS, 3)),
                Command.RESCUE);
    }

    @Test
    void anUndoWithoutItsJournalKeepsTheCaThatASilentHostStillShows() {
        keepsEveryPromise(
                named(Scenario.rolling(5, 0), "undo a new CA"),
                List.of(new Fault(Fault.Kind.HOST_FALLS_SILENT, 3)),
                Command.LOSE_THE_JOURNAL,
                Command.RESUME);
    }

    @Test
    void aRestartRefusesAMemberWhoseAddressIsGone() {
        Trial trial =
                new Trial(named(Scenario.policies(3), "an address that is gone").start(), List.of(), 1);

        assertThat(trial.run(Command.RESTART)).as("%s", trial).contains(Exit.REFUSED);
        assertThat(trial.refusal.findings())
                .anyMatch(finding -> finding.error() && finding.id() == FindingId.MEMBER_ADDRESS);
    }

    @Test
    void aMemberThatJoinedWithTheOldCaDoesNotMakeThePlanLookOutOfDate() {
        Scenario rotation = named(Scenario.rolling(1, 0), "new CA");
        for (int look = 0; look < rotation.chances(Fault.Kind.MEMBER_IS_ADDED); look++) {
            Trial trial = new Trial(rotation.start(), List.of(new Fault(Fault.Kind.MEMBER_IS_ADDED, look)), look);
            trial.run(rotation.job());
            Trial ended = WayOut.check(trial, rotation.job());
            assertThat(ended.judge.broken).as("%s", ended).isEmpty();
        }
    }
}
