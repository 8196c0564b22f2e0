package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Faults;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Site;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cluster or the network fails in the middle of a run, under write load. */
class FaultIT {
    private static final String FIRST_STEP = "\\[1/5].*files and restart";
    private static final String UNITS = "/etc/systemd/system";

    private Site site;
    private Lab lab;
    private Faults faults;

    @BeforeEach
    void start(@TempDir Path folder) {
        lab = Lab.builder().start();
        site = new Site(lab, folder);
        faults = new Faults(lab);
        site.planWithSuppliedCertificates();
    }

    @AfterEach
    void noWriteWasLost() {
        try (Site open = site) {
            open.assertNoWriteLost();
        }
    }

    @Test
    void aRunOutlastsCutSshAndAKilledLeader() {
        try (Running run = site.start("migrate")) {
            int member = member(run.awaitLine(FIRST_STEP));
            run.whileFrozen(() -> faults.cutSsh(member));
            run.awaitLine("waiting: the host of m" + member + " does not answer");
            faults.mendNetwork(member);

            run.awaitLine("\\[4/5].*gate passed");
            // The packaged unit starts etcd again after a crash.
            run.whileFrozen(() -> lab.must(lab.leader(), "systemctl kill -s KILL etcd"));

            run.finish().expect(0);
        }
        site.assertMigrated();
        // The crash adds a start, unless the last step's restart overtakes it, and an election that may split once.
        site.disruption().assertRestarts(5, 6).assertTerms(2, 2);
    }

    @Test
    void aBlockedPortAndAFullDiskRollTheRunBackAndANewMemberStopsIt() {
        aPeerPortThatIsBlockedOneWayRollsTheRunBack();
        site.startOver();
        aFullDiskRollsTheRunBack();
        site.startOver();
        aChangeOfMembershipStopsTheRun();
    }

    private void aPeerPortThatIsBlockedOneWayRollsTheRunBack() {
        try (Running run = site.start("migrate")) {
            int to = member(run.awaitLine(FIRST_STEP));
            int from = to % 3 + 1;
            run.whileFrozen(() -> faults.blockPeerPort(from, to));

            assertThat(run.finish().expect(5).words()).contains("a new peer connection fails: m" + from + " -> m" + to);
            faults.mendNetwork(to);
        }
        site.assertAsAtFirst();
        site.disruption().assertRestarts(1 + 1).assertTerms(0);
    }

    private void aFullDiskRollsTheRunBack() {
        int leader = lab.leader();
        faults.mountSmallDisk(leader, UNITS);
        try (Running run = site.start("migrate")) {
            run.awaitLine(FIRST_STEP);
            run.whileFrozen(() -> faults.fillDisk(leader, UNITS));

            assertThat(run.finish().expect(5).words()).contains("m" + leader + ": ", "No space left on device");
        }
        faults.freeDisk(leader, UNITS);
        site.assertAsAtFirst();
        // The leader handed over, but its files could not be written, so only the other two restart.
        site.disruption().assertRestarts(2 + 2).assertTerms(1 + 2);
    }

    @Test
    void nothingMoreIsRestartedOnceAnotherMemberStops() {
        int leader = lab.leader();
        try (Running run = site.start("migrate")) {
            int first = member(run.awaitLine(FIRST_STEP));
            int bystander = 6 - leader - first;
            long bystanderPid = lab.pid(bystander);
            run.whileFrozen(() -> lab.must(leader, "systemctl stop etcd"));

            assertThat(run.finish().expect(4).words()).contains("m" + leader + " does not serve", "etcdtls resume -f");
            assertThat(lab.pid(bystander)).isEqualTo(bystanderPid);
            assertThat(lab.pid(leader)).isZero();
        }
        lab.must(leader, "systemctl start etcd");
        site.run("resume").expect(0);
        site.assertMigrated();
        // The stopped leader adds a start. It hands over, perhaps to the member that is about to restart and hands
        // over again, or leaves an election that may split once.
        site.disruption().assertRestarts(5 + 1).assertTerms(2 + 2, 2);
    }

    private void aChangeOfMembershipStopsTheRun() {
        try (Running run = site.start("migrate")) {
            run.awaitLine(FIRST_STEP);
            run.whileFrozen(() -> lab.changeMembers("add", "m9", "--learner", "--peer-urls=http://127.0.0.1:2480"));

            assertThat(run.finish().expect(4).words()).contains("the membership has changed");
        }
        site.disruption().assertRestarts(0, 1).assertTerms(0);
    }

    private static int member(String progressLine) {
        return Integer.parseInt(progressLine.replaceAll(".*] m(\\d).*", "$1"));
    }
}
