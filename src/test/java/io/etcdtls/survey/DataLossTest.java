package io.etcdtls.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataLossTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PrivateTmp=yes                                          | --data-dir=/var/tmp/d       | /var/tmp/d
            PrivateTmp=yes                                          | --data-dir=/srv/../tmp/d    | /tmp/d
            PrivateTmp=yes                                          | --data-dir=/d --wal-dir=/tmp/w | /tmp/w
            PrivateTmp=yes;WorkingDirectory=/tmp                    | --name=a                    | /tmp/a.etcd
            PrivateTmp=yes;BindPaths=/srv/d:/tmp/d                  | --data-dir=/tmp/d           |
            PrivateTmp=yes                                          | --data-dir=/tmpdata         |
            PrivateTmp=no                                           | --data-dir=/tmp/d           |
            DynamicUser=yes                                         | --data-dir=/tmp/d           | /tmp/d
            RuntimeDirectory=x etcd                                 | --data-dir=/var/run/etcd/d  | /var/run/etcd/d
            RuntimeDirectory=etcd;BindPaths=/run/etcd:/d            | --data-dir=/d               | /d
            RuntimeDirectory=etcd;RuntimeDirectoryPreserve=restart  | --data-dir=/run/etcd        | /run/etcd
            RuntimeDirectory=etcd;RuntimeDirectoryPreserve=yes      | --data-dir=/run/etcd        |
            TemporaryFileSystem=/var:size=1G                        | --data-dir=/var/d           | /var/d
            TemporaryFileSystem=/var:ro;BindPaths=/var/d            | --data-dir=/var/d           |
            ExecStartPre=-/bin/rm -rf /var/d                        | --data-dir=/var/d           | /var/d
            ExecStartPre=-/bin/rm -rf /var/d/lost+found             | --data-dir=/var/d           |
            """)
    void inAUnit(String lines, String flags, @Nullable String lost) {
        assertThat(inUnit(lines.replace(';', '\n') + "\nExecStart=/usr/bin/etcd " + flags))
                .isEqualTo(Optional.ofNullable(lost));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --rm                                           | /d
            -v /d                                          | /d
            --tmpfs /d                                     | /d
            -v /srv:/d:O                                   | /d
            -v /run/etcd:/d                                | /d
            -v data:/d --tmpfs /d/wal:size=1g              | /d/wal
            -v data:/d -v /d/wal                           | /d/wal
            -v data:/d --mount type=tmpfs,target=/d/wal    | /d/wal
            -v data:/d --tmpfs /tmp                        |
            -v /srv:/d:Z                                   |
            --mount type=volume,src=data,dst=/d            |
            """)
    void inAContainer(String options, @Nullable String lost) {
        assertThat(inUnit("RuntimeDirectory=etcd\nExecStart=/bin/podman run " + options
                        + " etcd --data-dir /d --wal-dir /d/wal"))
                .isEqualTo(Optional.ofNullable(lost));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /d/data | emptyDir: {}           | /d/data
            /d/data | unknown: {}            | /d/data
            /other  | hostPath: {path: /srv} | /other
            data    | hostPath: {path: /srv} | /data
            /d/data | hostPath: {path: /srv} |
            """)
    void inAPod(String folder, String volume, @Nullable String lost) {
        String manifest = """
                kind: Pod
                metadata: {name: etcd}
                spec:
                  containers:
                  - {name: etcd, command: [etcd, --data-dir=%s], volumeMounts: [{name: v, mountPath: /d}]}
                  volumes:
                  - {name: v, %s}
                """.formatted(folder, volume);
        Deployment pod = Deployments.find(MemoryHosts.files(Map.of("/etc/kubernetes/manifests/etcd.yaml", manifest)))
                .get(0);

        assertThat(lost(pod, List.of())).isEqualTo(Optional.ofNullable(lost));
    }

    @Test
    void aLinkDoesNotHideWhereTheStoresAreOpen() {
        assertThat(lost(unit("PrivateTmp=yes\nExecStart=/usr/bin/etcd --data-dir=/link"), List.of("/tmp/d/member/wal")))
                .contains("/tmp/d/member/wal");
    }

    private static Optional<String> inUnit(String lines) {
        return lost(unit(lines), List.of());
    }

    private static Deployment unit(String lines) {
        return MemoryHosts.deployment(
                MemoryHosts.files(Map.of("/etc/systemd/system/etcd.service", "[Service]\n" + lines + "\n")));
    }

    private static Optional<String> lost(Deployment deployment, List<String> open) {
        assertThat(deployment.command()).isPresent();
        return DataLoss.of(deployment, MemberRuntime.NONE, open).map(DataLoss::folder);
    }
}
