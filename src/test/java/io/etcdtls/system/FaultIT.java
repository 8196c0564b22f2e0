package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Faults;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Site;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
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
    }

    @Test
    void aPeerPortThatIsBlockedOneWayRollsTheRunBack() {
        try (Running run = site.start("migrate")) {
            int to = member(run.awaitLine(FIRST_STEP));
            int from = to % 3 + 1;
            run.whileFrozen(() -> faults.blockPeerPort(from, to));

            assertThat(run.finish().expect(5).words()).contains("a new peer connection fails: m" + from + " -> m" + to);
        }
        site.assertAsAtFirst();
    }

    @Test
    void aFullDiskRollsTheRunBack() {
        int leader = lab.leader();
        faults.mountSmallDisk(leader, UNITS);
        try (Running run = site.start("migrate")) {
            run.awaitLine(FIRST_STEP);
            run.whileFrozen(() -> faults.fillDisk(leader, UNITS));

            assertThat(run.finish().expect(5).words()).contains("m" + leader + ": ", "No space left on device");
        }
        faults.freeDisk(leader, UNITS);
        site.assertAsAtFirst();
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
    }

    @Test
    void aChangeOfMembershipStopsTheRun() {
        List<Long> pids = site.pids();
        try (Running run = site.start("migrate")) {
            run.awaitLine(FIRST_STEP);
            run.whileFrozen(() -> lab.changeMembers("add", "m9", "--learner", "--peer-urls=http://127.0.0.1:2480"));

            assertThat(run.finish().expect(4).words()).contains("the membership has changed");
        }
        List<Long> now = site.pids();
        assertThat(IntStream.range(0, 3).filter(i -> !now.get(i).equals(pids.get(i))))
                .as("restarted members")
                .hasSizeLessThanOrEqualTo(1);
    }

    private static int member(String progressLine) {
        return Integer.parseInt(progressLine.replaceAll(".*] m(\\d).*", "$1"));
    }
}
