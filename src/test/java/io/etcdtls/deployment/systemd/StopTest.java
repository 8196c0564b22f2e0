package io.etcdtls.deployment.systemd;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Stop;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.survey.MemoryHosts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StopTest {
    @ParameterizedTest
    @CsvSource({"AUTO,,true", "GRACEFUL,,false", "KILL,,false", "AUTO,ExecStop=/usr/local/bin/drain,false"})
    void onlyAutoEndsADrainedMainProcess(Stop stop, @Nullable String line, boolean ended) {
        Deployment service = MemoryHosts.deployment(MemoryHosts.files(Map.of(
                "/etc/systemd/system/etcd.service",
                "[Service]\nExecStart=/usr/bin/etcd\n" + (line == null ? "" : line))));
        EtcdProcess process = new EtcdProcess(
                7,
                1,
                Instant.EPOCH,
                "0:0",
                "etcd.service",
                false,
                "/",
                service.command().orElseThrow());

        String script = service.activate(new Activation(
                        List.of(), true, true, "/state", Duration.ofSeconds(30), Optional.of(process), stop))
                .text();

        assertThat(script.contains("kill -s HUP")).isEqualTo(ended);
        assertThat(script.contains("= 'MainPID=7' ]; then")).isEqualTo(ended);
    }
}
