package io.etcdtls.deployment.systemd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.host.Script;
import io.etcdtls.lab.Poll;
import io.etcdtls.lab.Tool;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script that spares a stopping etcd its last second, on a process that closes its files when it is told to. */
class EndDrainedIT {
    private static final int HANGUP = 128 + 1;

    @Test
    void aProcessIsEndedOnlyOnceItHasClosedBothItsDatabaseAndItsLog(@TempDir Path folder) throws Exception {
        Files.createDirectories(folder.resolve("member/snap"));
        Process process = new ProcessBuilder(
                        "env",
                        "--default-signal=HUP",
                        "bash",
                        "-c",
                        "exec 3>member/snap/db 4>0.wal; echo; read; exec 3>&-; sleep 0.3; echo log still open; exec 4>&-; read; exit 0")
                .directory(folder.toFile())
                .start();
        try (BufferedReader said = process.inputReader(UTF_8)) {
            said.readLine();
            Tool.run(
                            Path.of("sh"),
                            Map.of(),
                            "-c",
                            Script.resource(SystemdService.class, "end-drained.sh", process.pid())
                                    .text())
                    .expect(0);
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();

            assertThat(said.readLine()).isEqualTo("log still open");
            assertThat(Poll.until(Duration.ofSeconds(60), () -> !process.isAlive()))
                    .isTrue();
            assertThat(process.exitValue()).isEqualTo(HANGUP);
        } finally {
            process.destroyForcibly();
        }
    }
}
