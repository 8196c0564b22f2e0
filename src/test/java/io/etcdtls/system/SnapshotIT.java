package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database large enough for the snapshot's fast way, over plain HTTP and TLS, on both transports and on a host. */
class SnapshotIT {
    private static final int MEGABYTES = 12;

    @Test
    void everyWayGivesAPrivateSnapshotThatEtcdAccepts(@TempDir Path folder) throws IOException {
        try (Lab lab = Lab.builder().members(1).start()) {
            lab.fill(MEGABYTES);
            Desk desk = new Desk(lab, folder);
            desk.plan("--allow-downtime", "--plaintext", "close", "--canary", "0s");

            assertSound(lab, Path.of(snapshot(desk.run("migrate"))));
            assertSound(lab, Path.of(snapshot(desk.run("rotate"))));
            assertSound(lab, Path.of(snapshot(desk.run("rotate", "--transport", "openssh"))));

            Files.writeString(
                    desk.planFile(), "hosts:\n  snapshot-folder: /var/backups/etcd's\n", StandardOpenOption.APPEND);
            String kept = snapshot(desk.run("rotate"));
            assertThat(kept).startsWith("m1:/var/backups/etcd's/snapshot-");
            assertSound(lab, lab.root(1).resolve(kept.substring("m1:/".length())));

            lab.must(1, "rm /usr/bin/etcdctl");
            assertThat(Desk.words(desk.run("rotate").expect(3)))
                    .contains("this host has no etcdctl", "The cluster was not changed");
            assertThat(lab.must(1, "journalctl --sync; journalctl -o cat -u etcd"))
                    .doesNotContain("Failed with result");
        }
    }

    private static String snapshot(Result run) {
        return run.expect(0).err().replaceFirst("(?s).*Snapshot verified: ([^\\n]*).*", "$1");
    }

    private static void assertSound(Lab lab, Path file) throws IOException {
        assertThat(Files.size(file)).isGreaterThan(MEGABYTES * 1_000_000L);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        lab.etcdctl("snapshot", "status", file.toString()).expect(0);
    }
}
