package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A host changes between an unattended run's survey and its first step. */
class StaleLookIT {
    @Test
    void neitherAnotherRunNorAnOldTemplateGoesUnnoticed(@TempDir Path folder) throws IOException {
        try (Lab lab = Lab.builder().members(1).start()) {
            Desk desk = new Desk(lab, folder);
            desk.plan("--allow-downtime", "--canary", "3s");
            desk.run("migrate").expect(0);
            aLockFileAppears(desk);
            theOldTemplateComesBack(desk);
        }
    }

    /** As when two first runs overlap: the file is missing at the survey, and there when the lock is taken. */
    private static void aLockFileAppears(Desk desk) throws IOException {
        Lab lab = desk.lab();
        desk.edit("plaintext: keep", "plaintext: close");
        lab.must(1, "rm /var/lib/etcdtls/*/lock");
        List<String> before = lab.fingerprint();
        try (Running run = Tool.start("migrate", "-f", desk.planFile().toString(), "--yes")) {
            run.awaitLine("Looking for clients that would be locked out");
            run.whileFrozen(() -> lab.must(1, "cd /var/lib/etcdtls/m1-*/ && touch lock"));
            assertThat(run.finish().expect(3).words()).contains("Another run has held this cluster");
        }
        lab.assertUnchanged(before);
    }

    private static void theOldTemplateComesBack(Desk desk) throws IOException {
        Lab lab = desk.lab();
        lab.must(1, "cp /etc/default/etcd /root/http");
        Tool.run("export", "-f", desk.planFile().toString(), "--out", desk.folder() + "/export")
                .expect(0);
        String install = "cp -r export/m1/. " + lab.root(1);
        desk.shell(install).expect(0);
        // The host's own etcdctl takes the snapshot, which is after the audit and before the step.
        Files.writeString(desk.planFile(), "hosts:\n  snapshot-folder: /var/backups\n", StandardOpenOption.APPEND);
        lab.must(1, """
                printf '#!/bin/sh\\ncp /root/http /etc/default/etcd\\nexec /usr/bin/etcdctl "$@"\\n' >/usr/local/bin/etcdctl
                chmod +x /usr/local/bin/etcdctl
                """);
        String dropIn = "find /etc -name '*etcdtls.conf'";

        assertThat(desk.run("handover").expect(4).words()).contains("our drop-in stays on m1", "peer-cert-file");
        assertThat(desk.run("resume").expect(3).words()).contains("do not set peer-cert-file");
        assertThat(lab.must(1, dropIn)).isNotEmpty();

        lab.must(1, "rm /usr/local/bin/etcdctl");
        desk.shell(install).expect(0);
        desk.run("resume").expect(0);
        assertThat(lab.must(1, dropIn)).isEmpty();
    }
}
