package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @Test
    void migratesItsOwnClusterAndLeavesNothing(@TempDir Path temporary) throws IOException {
        Result demo = Tool.run(Map.of("ETCDTLS_JAVA_OPTS", "-Djava.io.tmpdir=" + temporary), "demo")
                .expect(0);

        assertThat(demo.out())
                .contains("Peers:     mutual TLS")
                .doesNotContain("etcdctl", "etcdtls export", "Next:")
                .containsPattern("Writes acknowledged: [1-9]\\d+\\. Writes lost: 0\\.");
        try (Stream<Path> left = Files.list(temporary)) {
            assertThat(left).isEmpty();
        }
        assertThat(ProcessHandle.allProcesses()
                        .filter(process -> Path.of("/proc/" + process.pid() + "/fd/2")
                                .toFile()
                                .exists())
                        .map(DemoIT::standardError))
                .noneMatch(file -> file.startsWith(temporary.toString()));
    }

    private static String standardError(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/fd/2"))
                    .toString();
        } catch (IOException e) {
            return "";
        }
    }
}
