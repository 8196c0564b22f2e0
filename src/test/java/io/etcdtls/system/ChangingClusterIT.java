package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Faults;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Site;
import io.etcdtls.lab.Tool;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** People edit files, change the membership and lose hosts under a run, and there is still a way on and a way back. */
class ChangingClusterIT {
    private static final String RESTART = "files and restart";

    @TempDir
    Path folder;

    @Test
    void anEditIsNeverAppliedAndALostHostIsLeftAndPutRightLater() {
        try (Site site = new Site(Lab.builder().start(), folder)) {
            Lab lab = site.lab();
            site.planWithSuppliedCertificates();
            int edited = lab.leader();
            long process = lab.pid(edited);
            try (Running run = site.start("migrate")) {
                run.awaitLine("\\[1/5].*" + RESTART);
                run.whileFrozen(() -> lab.must(edited, "echo ETCD_FORCE_NEW_CLUSTER=true >>/etc/default/etcd"));
                assertThat(run.finish().expect(4).words()).contains("force-new-cluster", "/etc/default/etcd:");
            }
            assertThat(site.run("resume").expect(3).words()).contains("config-unsafe", "force-new-cluster");
            assertThat(lab.pid(edited)).isEqualTo(process);
            lab.must(edited, "sed -i '$d' /etc/default/etcd");
            site.run("resume").expect(0);
            site.assertMigrated();

            List<String> migrated = lab.fingerprint();
            assertThat(Tool.run("rollback", "-f", site.planFile().toString(), "--dry-run")
                            .expect(0)
                            .words())
                    .contains("A rollback would undo the migration", "undo trust", "-ETCD_PEER_CERT_FILE=");
            lab.assertUnchanged(migrated);

            // Of three voters none may restart while one is out of sight.
            Faults faults = new Faults(lab);
            faults.cutSsh(3);
            assertThat(site.run("rollback").expect(4).words()).contains("m3 out of reach");
            lab.assertUnchanged(migrated);
            faults.mendNetwork(3);
            site.run("resume").expect(0);
            site.assertAsAtFirst();
            site.assertNoWriteLost();
        }
    }

    @Test
    void aMemberThatLeftIsSkippedAndOneThatJoinedIsNamed() {
        try (Site site = new Site(Lab.builder().members(4).start(), folder)) {
            Lab lab = site.lab();
            site.planWithSuppliedCertificates();
            site.run("migrate").expect(0);
            lab.changeMembers("remove", id(lab, lab.address(4)));
            new Faults(lab).cutSsh(4);

            lab.changeMembers("add", "m5", "--learner", "--peer-urls", "https://" + lab.address(5) + ":2380");
            String joiner = id(lab, lab.address(5));
            assertThat(site.run("rollback").expect(3).words())
                    .contains("member-foreign", "etcdctl member remove " + joiner);
            lab.changeMembers("remove", joiner);

            assertThat(site.run("rollback").expect(0).words()).contains("m4 is in the plan and not in the cluster");
            assertThat(lab.etcdctl("member", "list").expect(0).out())
                    .hasLineCount(3)
                    .doesNotContain("https");
            site.assertNoWriteLost();
        }
    }

    @Test
    void aRescueMakesDoWithAQuorumOfHostsAndAppliesNoOtherEdit() {
        OpensslPki pki = OpensslPki.sound(folder.resolve("old"), 3);
        Path sound = OpensslPki.sound(folder.resolve("sound"), 3).folder();
        try (Lab lab = TlsLab.start(pki)) {
            lab.etcdctl("put", "before", "kept").expect(0);
            String gone = id(lab, lab.address(3));
            for (int n = 1; n <= 3; n++) {
                lab.must(n, "systemctl kill -s KILL etcd; systemctl stop etcd");
            }
            new Faults(lab).cutSsh(3);
            lab.must(1, "systemctl start --no-block etcd");
            Desk.await("etcd runs", () -> lab.on(1, "pgrep -x etcd").exit() == 0);
            lab.must(1, "echo ETCD_SNAPSHOT_COUNT=7 >>/etc/default/etcd");
            String[] rescue = {
                "rescue",
                "--host=m1",
                "--host=m2",
                "--host=m3",
                "--certs=" + sound,
                "--new-ca",
                "--yes",
                "--work-folder=" + folder,
                "--command-timeout=2s"
            };

            assertThat(Tool.run(rescue).expect(3).words()).contains("config-pending", "snapshot-count");
            lab.must(1, "sed -i '$d' /etc/default/etcd");

            assertThat(Tool.run(rescue).expect(6).words()).contains("m1 and m2 serve", "etcdctl member remove " + gone);
            assertThat(lab.useTls(sound).etcdctl("get", "before").expect(0).out())
                    .contains("kept");
        }
    }

    private static String id(Lab lab, String address) {
        return lab.etcdctl("member", "list")
                .expect(0)
                .out()
                .lines()
                .filter(line -> line.contains(address + ":2380"))
                .map(line -> line.split(",")[0])
                .findFirst()
                .orElseThrow();
    }
}
