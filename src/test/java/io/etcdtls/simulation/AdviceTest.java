package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Finding;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.OperatorFiles;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.ReportedCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A command that cannot go on names one that can. */
class AdviceTest {
    private static Trial migrated() {
        return new Trial(Trial.after(3, 0, Command.MIGRATE_AND_CLOSE), List.of(), 1);
    }

    private static void installExport(Trial trial) throws NotInControl {
        for (ModelMember member : trial.cluster.hosts) {
            OperatorFiles.of(member.disk.deployment)
                    .withOurSettings()
                    .forEach((path, file) -> member.disk =
                            member.disk.edited(path, text -> file.content().text()));
        }
    }

    private static String said(Trial trial, Command command) {
        return ReportedCommand.said(
                reporter -> trial.run(command, false, reporter).orElseThrow());
    }

    @Test
    void aRollbackAfterAnExportNamesARevertThatWorks() throws NotInControl {
        Trial trial = migrated();
        installExport(trial);

        assertThat(trial.run(Command.ROLLBACK)).contains(Exit.REFUSED);
        List<Finding> errors = trial.refusal.only(Finding::error).findings();
        assertThat(errors).extracting(Finding::member).containsExactly("m1", "m2", "m3");
        assertThat(errors).allSatisfy(error -> {
            assertThat(error.where()).startsWith(ModelMember.DEFAULTS);
            assertThat(error.remedy()).endsWith("etcdtls revert -f plan.yaml").doesNotContain("restart");
        });

        assertThat(trial.run(Command.REVERT)).as("%s", trial).contains(Exit.DONE);
        assertThat(trial.cluster.membership().anySecurePeer()).isFalse();
        assertThat(trial.cluster.hosts)
                .allSatisfy(
                        member -> assertThat(member.boot.settings.tlsPaths()).isEmpty());
    }

    @Test
    void anEditOfAnotherSettingIsStillCuredByARestart() {
        Trial trial = migrated();
        ModelMember member = trial.cluster.named("m2");
        member.disk = member.disk.edited(ModelMember.DEFAULTS, text -> text + "ETCD_SNAPSHOT_COUNT=5\n");

        assertThat(said(trial, Command.ROLLBACK))
                .contains("snapshot-count", "restart")
                .doesNotContain("revert");
    }

    @Test
    void aRollbackWithoutQuorumNamesRescueAndRemovesNobody(@TempDir Path work) throws IOException {
        Trial trial = migrated();
        for (String name : List.of("m1", "m2")) {
            trial.cluster.named(name).gone = true;
            trial.cluster.named(name).running = false;
        }

        assertThat(said(trial, Command.ROLLBACK))
                .contains("Too few members serve", "etcdtls rescue -f plan.yaml")
                .doesNotContain("member remove");
        assertThat(ReportedCommand.page(
                        work.resolve("report.html"),
                        Command.ROLLBACK.operation.apply(trial.workspace),
                        false,
                        reporter -> trial.run(Command.ROLLBACK, false, reporter).orElseThrow()))
                .containsSubsequence("The way back", "etcdtls rescue -f plan.yaml");
    }

    @Test
    void withQuorumOnlyTheAbsentMemberMayBeRemoved() {
        Trial trial = migrated();
        trial.cluster.named("m1").gone = true;
        trial.cluster.named("m1").running = false;

        assertThat(said(trial, Command.ROLLBACK))
                .containsOnlyOnce("member remove")
                .contains("member remove m1")
                .doesNotContain("etcdtls rescue");
    }
}
