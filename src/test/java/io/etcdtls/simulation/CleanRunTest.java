package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Version;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.ReportedCommand;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What whole commands do to a cluster that holds still. */
class CleanRunTest {
    @ParameterizedTest
    @CsvSource({"1,0", "3,2", "5,2", "7,2"})
    void aMigrationTakesTheFewestRestartsAndHandOvers(int size, int handOvers) {
        for (Command migration : List.of(Command.MIGRATE, Command.MIGRATE_TO_LOOPBACK, Command.MIGRATE_AND_CLOSE)) {
            Trial trial = Trial.after(size, 0, migration);
            assertThat(trial.restarts).isEqualTo(2 * size - 1);
            assertThat(trial.handOvers).as("%s", trial).isEqualTo(handOvers);
            assertThat(trial.cluster.hosts)
                    .allMatch(member -> member.registered.get(0).secure());
        }
    }

    @Test
    void onlyAChangeOfCaTakesRestarts() {
        assertThat(Scenario.rolling(3, 0).subList(2, 5))
                .extracting(scenario -> scenario.clean().restarts)
                .containsExactly(0, 3, 3);
    }

    @ParameterizedTest
    @EnumSource(names = {"MIGRATE", "MIGRATE_TO_LOOPBACK", "MIGRATE_AND_CLOSE"})
    void planningAgainAfterEachStepGivesOnlyWhatIsLeft(Command migration) {
        Trial whole = Trial.after(3, 0, migration);
        for (int done = 0; done <= 5; done++) {
            int steps = done;
            Trial trial = Trial.after(3, 0);
            trial.rules = BrokenRulesTest.planning(all -> all.subList(0, steps));
            assertThat(trial.run(migration)).contains(Exit.DONE);
            trial.rules = new KeptRules();
            assertThat(trial.run(migration)).as("%s", trial).contains(Exit.DONE);
            assertThat(trial.restarts).isEqualTo(5);
            assertThat(trial.cluster.hosts)
                    .allMatch(member -> member.disk.equals(whole.cluster.named(member.name).disk));
        }
    }

    @Test
    void afterAKilledRotationTwoRollbacksUndoItAndThenTheMigration() {
        Scenario rotation = Scenario.rolling(3, 0).get(3);
        // Before the journal's first line there is no rotation to speak of.
        for (int write = 0; write < rotation.chances(Fault.Kind.CRASH_AFTER_WRITE); write++) {
            Trial trial = new Trial(rotation.start(), List.of(new Fault(Fault.Kind.CRASH_AFTER_WRITE, write)), write);
            assertThat(trial.run(Command.NEW_CA)).isEmpty();
            assertThat(trial.run(Command.ROLLBACK)).as("%s", trial).contains(Exit.DONE);
            assertThat(trial.cluster.hosts)
                    .as("%s", trial)
                    .allMatch(member ->
                            member.disk.equals(rotation.start().cluster.named(member.name).disk));
            assertThat(trial.run(Command.ROLLBACK)).contains(Exit.DONE);
            assertThat(trial.cluster.hosts).allMatch(member -> member.disk.equals(new ModelMember(member.number).disk));
            assertThat(trial.judge.broken).isEmpty();
        }
    }

    @Test
    void aRotationThatWasKilledBeforeItsFilesReachedTheHostsIsResumedFromItsFirstRecord() {
        Trial trial = new Trial(
                Trial.after(3, 0, Command.MIGRATE_AND_CLOSE), List.of(new Fault(Fault.Kind.CRASH_AFTER_WRITE, 0)), 1);
        assertThat(trial.run(Command.NEW_CA)).isEmpty();
        assertThat(trial.run(Command.RESUME)).as("%s", trial).contains(Exit.DONE);
        assertThat(trial.workspace.folder).isEqualTo(Folder.NEW_CA);
        assertThat(trial.restarts).isEqualTo(3);
    }

    @Test
    void theWordThatARotationHadDoesNotCoverItsRollback() {
        Trial start = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE);
        start.waivesClients = true;
        Trial trial = start.then(Command.NEW_CA);
        trial.waivesClients = false;
        trial.cluster.clients = List.of(new ModelClient(ClientKind.NEW_CA, ModelClient.Habit.BUSY));
        assertThat(trial.run(Command.ROLLBACK)).as("%s", trial).contains(Exit.REFUSED);
        trial.waivesClients = true;
        assertThat(trial.run(Command.ROLLBACK)).as("%s", trial).contains(Exit.DONE);
    }

    @Test
    void aLearnerThatAnUpdateWouldPromoteStopsTheMigration() {
        Trial trial = Trial.after(3, 1);
        trial.cluster.version = new Version(3, 5, 16);
        assertThat(trial.run(Command.MIGRATE)).contains(Exit.REFUSED);
        assertThat(trial.toString()).contains("MEMBER_LEARNER");
    }

    @Test
    void aRollbackDoesNotPutBackCertificatesThatHaveExpiredSince() {
        Trial trial = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE, Command.RENEW_BRIEFLY, Command.RENEW);
        trial.cluster.day = 10;
        assertThat(trial.run(Command.ROLLBACK)).contains(Exit.REFUSED);
        assertThat(trial.refusal.only(Finding::error).findings())
                .extracting(Finding::id)
                .containsOnly(FindingId.CERT_VALIDITY);
        assertThat(trial.run(Command.NEW_CA)).contains(Exit.DONE);
        assertThat(trial.run(Command.ROLLBACK)).contains(Exit.DONE);
        assertThat(trial.cluster.everyLinkWorks()).isTrue();
    }

    @Test
    void aPlanFromBeforeTheNewCaDoesNotDropIt() {
        Trial trial = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE, Command.NEW_CA);
        for (int dropped = 0; dropped < 2; dropped++) {
            trial.workspace.folder = Folder.FIRST;
            assertThat(trial.run(Command.DROP_OLD_CA)).as("%s", trial).contains(Exit.REFUSED);
            trial.workspace.folder = Folder.NEW_CA;
            assertThat(trial.run(Command.DROP_OLD_CA)).contains(Exit.DONE);
        }
        assertThat(trial.toString()).contains("This plan or its folder is out of date");
    }

    @Test
    void aJournalThatAnotherMachineHasOvertakenDoesNotUndoARunTwice() {
        Trial trial = Trial.after(3, 0, Command.MIGRATE_AND_CLOSE, Command.RENEW);
        List<RecordedRun> stale = trial.workspace.read();
        assertThat(trial.run(Command.ROLLBACK)).contains(Exit.DONE);
        trial.workspace.restore(stale);
        assertThat(trial.run(Command.ROLLBACK)).contains(Exit.DONE);
        assertThat(trial.cluster.membership().anySecurePeer()).isFalse();
    }

    @Test
    void aRescueMakesDoWithAQuorumOfHosts() {
        Trial trial = Scenario.rescues(3).get(0).start();
        trial.cluster.named("m3").gone = true;
        trial.cluster.stop(trial.cluster.named("m3"));
        assertThat(trial.run(Command.RESCUE)).as("%s", trial).contains(Exit.NEEDS_OPERATOR);
        assertThat(trial.cluster.takesWrites()).isTrue();
        assertThat(trial.cluster.members()).hasSize(3);
    }

    @Test
    void aRollbackOfARescueIsRefused() {
        Trial trial = Scenario.rescues(3).get(2).start();
        assertThat(trial.run(Command.RESCUE)).as("%s", trial).contains(Exit.DONE);

        assertThat(ReportedCommand.said(reporter -> {
                    Exit exit = trial.run(Command.ROLLBACK, false, reporter).orElseThrow();
                    assertThat(exit).isEqualTo(Exit.REFUSED);
                    return exit;
                }))
                .contains("cannot be undone", "etcdtls revert -f plan.yaml");
        assertThat(trial.cluster.everyLinkWorks()).isTrue();
    }
}
