package io.etcdtls.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Membership;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import io.etcdtls.migration.ForeignEdit;
import io.etcdtls.migration.Run;
import io.etcdtls.plan.MemberState;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.MemoryHosts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** /proc does not show what a config file held when etcd read it, so there the host's baseline has to tell. */
class RestartPreviewTest {
    private static final String CONFIG = "/etc/etcd.yml";
    private static final Instant STARTED = Instant.parse("2026-01-01T00:00:00Z");
    private static final String ORIGINAL = "name: m1\nsnapshot-count: 5\n";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "name: m1; snapshot-count: 5; # a comment |",
                "name: m1; snapshot-count: 7 | snapshot-count",
                "name: m1 | snapshot-count",
                "name: m1; snapshot-count: 5; force-new-cluster: true | force-new-cluster"
            })
    void aConfigFileThatWasSavedAfterTheStartIsComparedWithTheBaseline(String lines, String edited) {
        Deployment surveyed = Deployments.read(StartedBy.service("etcd"), files(ORIGINAL), Optional.empty());
        Run run = new Run("", Intent.Kind.MIGRATE, new Membership("", List.of()), List.of(), false, List.of());

        RestartPreview preview = RestartPreview.of(
                surveyed,
                surveyed.command().map(command -> MemoryHosts.process(command, STARTED)),
                new FilesAtState(
                        files(lines.replace("; ", "\n")),
                        run,
                        "m1",
                        new MemberState(List.of(), List.of(), Map.of()),
                        HostFile::absent),
                Optional.of(RestartPreview.baseline(surveyed)));

        assertThat(preview.foreignEdits())
                .extracting(ForeignEdit::setting)
                .isEqualTo(Stream.ofNullable(edited).toList());
        assertThat(preview.foreignEdits())
                .allSatisfy(edit -> assertThat(edit.where()).contains(CONFIG));
    }

    private static HostFiles files(String config) {
        String unit = "/etc/systemd/system/etcd.service";
        Map<String, HostFile> files = Map.of(
                unit,
                HostFile.file(unit, Blob.of("[Service]\nExecStart=/usr/bin/etcd --config-file " + CONFIG + "\n")),
                CONFIG,
                new HostFile(
                        HostFile.Kind.FILE,
                        CONFIG,
                        "644",
                        "0:0",
                        STARTED.plusSeconds(60),
                        Blob.of(config),
                        List.of(),
                        ""));
        return path -> files.getOrDefault(path, HostFile.absent(path));
    }
}
