package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Disruption;
import io.etcdtls.lab.Faults;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Site;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tool dies or is stopped, under write load, and there is still a way forward and a way back. */
class RecoveryIT {
    private static final String RESTART = "files and restart";

    private Site site;

    @BeforeEach
    void start(@TempDir Path folder) {
        site = new Site(Lab.builder().start(), folder);
        site.planWithSuppliedCertificates();
    }

    @AfterEach
    void noWriteWasLost() {
        try (Site open = site) {
            open.assertNoWriteLost();
        }
    }

    @Test
    void resumeFinishesARunThatWasKilledAgainAndAgain() throws IOException {
        killAt("migrate", "\\[2/5].*" + RESTART);
        Files.writeString(site.journal(), "{\"version\":1,\"run\":\"20", StandardOpenOption.APPEND);
        assertNext("resume");
        killBetweenUpdateAndRestart("resume");

        site.run("resume").expect(0);

        site.assertMigrated();
        // A restart that the kill left under way may be made again. The kill before a restart costs nothing.
        site.disruption().assertRestarts(5, 6).assertTerms(2);
        assertThat(site.run("status").expect(0).out()).contains("as the plan wants it");
    }

    @Test
    void thereIsAWayBackFromCtrlCFromAKillAndWithoutTheJournal(@TempDir Path elsewhere) throws IOException {
        aRunKeepsOthersOutAndStopsAtASafePointOnCtrlC(elsewhere);
        site.startOver();
        theHostsKnowEnoughWithoutTheJournalAndNobodysEditIsUndone();
        site.startOver();
        rollbackUndoesAMemberUpdateThatNoRestartFollowed();
    }

    private void rollbackUndoesAMemberUpdateThatNoRestartFollowed() {
        killBetweenUpdateAndRestart("migrate");
        killAt("rollback", "undo .*" + RESTART);
        assertNext("rollback");

        site.run("rollback").expect(0);

        site.assertAsAtFirst();
        // Two members were given trust and lose it again. The third was only registered anew.
        site.disruption().assertRestarts(2 + 2, 2 + 2 + 1).assertTerms(1 + 2);
    }

    private void theHostsKnowEnoughWithoutTheJournalAndNobodysEditIsUndone() throws IOException {
        killAt("migrate", "\\[4/5].*" + RESTART);
        Files.delete(site.journal());
        site.run("migrate").expect(0);
        site.assertMigrated();
        Disruption migrated = site.disruption();
        migrated.assertRestarts(5, 6).assertTerms(2);
        assertRollbackSparesAnEdit();

        Files.delete(site.journal());
        site.run("rollback").expect(0);
        site.assertAsAtFirst();
        site.disruption().since(migrated).assertRestarts(5).assertTerms(3);
    }

    private void assertRollbackSparesAnEdit() {
        String dropIn =
                site.lab().must(2, "ls /etc/systemd/system/etcd.service.d/*").strip();
        site.lab().must(2, "echo '# mine' >>" + dropIn);
        List<String> edited = site.lab().fingerprint();

        assertThat(site.run("rollback").expect(6).words()).contains("m2:" + dropIn, "does not overwrite");
        site.lab().assertUnchanged(edited);

        site.lab().must(2, "sed -i '$d' " + dropIn);
    }

    private void aRunKeepsOthersOutAndStopsAtASafePointOnCtrlC(Path elsewhere) throws IOException {
        // Another operator has a journal of their own, so only the hosts can tell them.
        Path copy = Files.copy(site.planFile(), elsewhere.resolve("plan.yaml"));
        OpensslPki.sound(elsewhere.resolve("pki"), 3);
        try (Running first = site.start("migrate")) {
            first.awaitLine(RESTART);
            first.whileFrozen(() -> {
                assertThat(Tool.run("migrate", "-f", copy.toString(), "--yes")
                                .expect(3)
                                .words())
                        .containsPattern("Another run holds this cluster: etcdtls migrate by root@\\S+ \\(pid \\d+\\)");
                first.interrupt();
            });

            assertThat(first.finish().expect(130).words())
                    .contains("Stopped at a safe point", "etcdtls resume -f")
                    .doesNotContain("in the middle of");
        }
        int made = site.disruption().assertRestarts(1, 4).restarts();
        site.run("rollback").expect(0);
        site.assertAsAtFirst();
        site.disruption().assertRestarts(2 * made).assertTerms(2 * (made - 1));
    }

    private void killAt(String command, String line) {
        try (Running run = site.start(command)) {
            run.awaitLine(line);
            run.kill();
        }
    }

    private void killBetweenUpdateAndRestart(String command) {
        Faults faults = new Faults(site.lab());
        faults.stallPeerSwitch();
        try (Running run = site.start(command)) {
            int member = Integer.parseInt(run.awaitLine("member update").replaceAll(".*] m(\\d).*", "$1"));
            long pid = site.lab().pid(member);
            faults.awaitStall(member);
            run.kill();
            faults.abortStall();

            assertThat(site.lab().pid(member)).isEqualTo(pid);
            assertThat(site.lab().etcdctl("member", "list").out())
                    .contains("https://" + site.lab().address(member) + ":2380");
        }
    }

    private void assertNext(String command) {
        assertThat(site.run("status").expect(0).out()).contains("Next: etcdtls " + command + " -f " + site.planFile());
    }
}
