package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.host.FakePrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemberLogTest {
    @Test
    void theErrorsOfANormalStopExplainNothing() {
        List<String> log = Stream.of(
                        "mux: server closed",
                        "mux: listener closed",
                        "http: Server closed",
                        "accept tcp 192.0.2.1:2379: use of closed network connection",
                        "open /pki/a.pem: permission denied")
                .map(error ->
                        "{\"level\":\"error\",\"msg\":\"setting up serving from embedded etcd failed.\",\"error\":\""
                                + error + "\"}")
                .toList();

        assertThat(MemberLog.explaining(log))
                .containsExactly("setting up serving from embedded etcd failed.: open /pki/a.pem: permission denied");
    }

    @Test
    void theRecentLinesAreTheNewestOnAnOldSystemd(@TempDir Path folder) throws IOException, InterruptedException {
        Deployment unit = MemoryHosts.deployment(
                MemoryHosts.files(Map.of("/etc/systemd/system/etcd.service", "[Service]\nExecStart=/usr/bin/etcd\n")));
        // Before 254, journalctl counts -n from the time that --since gives.
        String journalctl = "case $* in *--since*' -n 300') seq 300 ;; *) seq 1000 ;; esac";

        assertThat(FakePrograms.run(unit.log(Optional.empty()).orElseThrow(), folder, Map.of("journalctl", journalctl))
                        .lines())
                .hasSize(300)
                .endsWith("1000");
    }
}
