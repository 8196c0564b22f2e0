package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedPortIT {
    // The real crash comes about once in a thousand starts, so a hook fails one start with the line that etcd logs.
    private static final String CRASH_ONCE = """
            install /dev/stdin /usr/local/bin/crash-once <<'END'
            #!/bin/sh
            rm /var/lib/etcd/crash 2>/dev/null || exit 0
            echo 'FATAL: 2026/01/01 00:00:00 [core] grpc: Server.RegisterService after Server.Serve for "v3lockpb.Lock"'
            exit 1
            END
            mkdir -p /etc/systemd/system/etcd.service.d
            printf '[Service]\\nExecStartPre=+/usr/local/bin/crash-once\\n' >/etc/systemd/system/etcd.service.d/crash.conf
            systemctl daemon-reload && systemctl restart etcd && touch /var/lib/etcd/crash
            """;

    @Test
    void aStartThatTheRaceEndsIsRepeated(@TempDir Path folder) {
        try (Lab lab = Lab.builder().members(1).etcd("3.4").start()) {
            lab.must(1, CRASH_ONCE);
            Desk desk = new Desk(lab, folder);
            desk.plan("--allow-downtime", "--plaintext", "close", "--canary", "0s");

            assertThat(desk.run("migrate").expect(0).words()).contains("etcd crashed as it opened its client port");

            lab.assertMutualTls(desk.pki());
        }
    }
}
