package io.etcdtls.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Membership;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import io.etcdtls.machine.ForeignEdit;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planner.MemberState;
import io.etcdtls.survey.MemoryHosts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a restart would apply, where the process alone cannot tell. */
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
        RestartPreview preview = preview(surveyed, files(lines.replace("; ", "\n")), Map.of());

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

    @Test
    void anUndoDoesNotInheritTheRunsVariablesFromTheProcess() {
        StartedBy init = StartedBy.command("true", "/env");
        Deployment migrated = Deployments.read(
                init, MemoryHosts.files(Map.of("/env", "ETCD_NAME=m1\nETCD_CERT_FILE=/c\n")), Optional.empty());

        RestartPreview preview =
                preview(migrated, MemoryHosts.files(Map.of("/env", "ETCD_NAME=m1\n")), Map.of("cert-file", ""));

        assertThat(preview.foreignEdits()).isEmpty();
        assertThat(preview.runtime().settings().tlsPaths()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"/moved, ETCD_NAME=m1, 0", "/env, ETCD_NAME=m1~ETCD_DATA_DIR=/d, 1"})
    void onlyANewConflictIsSomebodysEdit(String file, String variables, int edits) {
        String unit = "/etc/systemd/system/etcd.service";
        String service = "[Service]\nExecStart=/bin/etcd --name=m1 --data-dir=/d\nEnvironmentFile=";
        Deployment surveyed =
                MemoryHosts.deployment(MemoryHosts.files(Map.of(unit, service + "/env", "/env", "ETCD_NAME=m1")));

        assertThat(preview(
                                surveyed,
                                MemoryHosts.files(Map.of(unit, service + file, file, variables.replace('~', '\n'))),
                                Map.of())
                        .foreignEdits())
                .hasSize(edits);
    }

    private static RestartPreview preview(Deployment surveyed, HostFiles now, Map<String, String> settings) {
        Run run = new Run("", RunKind.MIGRATE, new Membership("", List.of()), List.of(), false, List.of());
        return RestartPreview.of(
                surveyed,
                surveyed.command().map(command -> MemoryHosts.process(command, STARTED)),
                new FilesAtState(now, run, "m1", new MemberState(List.of(), List.of(), settings), HostFile::absent),
                Optional.of(RestartPreview.baseline(surveyed)));
    }
}
