package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files etcd opens, and whether it may. */
class FilesAsEtcdSeesThemTest {
    private static final String RELATIVE = HostCopy.SECURE.replace("/pki/", "pki/");
    private static final String VARIABLES = "EnvironmentFile=/etc/default/etcd";
    private static final String START = "ExecStart=/usr/bin/etcd";

    private HostCopy host;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        host = new HostCopy(root);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rwxr-xr-x | User=etcd | | true
            rwxr-xr-- | User=etcd | | false
            rwx--x--x | User=etcd | | true
            rwxr-x--- | User=etcd | | false
            rwxr-x--- | User=54321 | | false
            rwxr-x--- | User=etcd | backup,etcd | true
            rwxr-x--- | User=etcd;Group=tls | | true
            rwxr-x--- | User=etcd;SupplementaryGroups=adm tls;SupplementaryGroups=disk | | true
            rwxr-x--- | User=etcd;SupplementaryGroups=tls;SupplementaryGroups= | | false
            rwx---r-x | User=etcd;Group=tls | | false
            rwx------ | User=root | | true
            """)
    void aFolderMustLetTheServiceUserIn(String mode, String lines, String inGroup, boolean enters) throws IOException {
        Path folder = host.issued().local("/pki");
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
            }
        }
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString(mode));
        host.debian(HostCopy.SECURE)
                .service(HostCopy.UNIT + ".d/user.conf", lines.split(";"))
                .put("/etc/passwd", "root:x:0:0::/:/bin/sh\netcd:x:54321:54321::/:/bin/false\n")
                .put(
                        "/etc/group",
                        "tls:x:" + Files.getAttribute(folder, "unix:gid") + ":" + (inGroup == null ? "" : inGroup));

        assertThat(host.verdicts()).isEqualTo(enters ? List.of() : List.of("warning cert-unreadable"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WorkingDirectory=/srv;ExecStart=/usr/bin/etcd | | true
            WorkingDirectory=-/srv/;ExecStart=/usr/bin/etcd | | true
            ExecStart=/usr/bin/etcd | | false
            ExecStart=/opt/start | cd /srv | true
            WorkingDirectory=/etc;ExecStart=/opt/start | cd ../srv | true
            WorkingDirectory=/srv;ExecStart=/opt/start | cd /etc | false
            ExecStart=/usr/bin/docker run --net=host --env-file /etc/default/etcd -v /srv:/in -w /in etcd:v3.5.16 etcd | | true
            WorkingDirectory=/srv;ExecStart=/usr/bin/docker run --net=host --env-file /etc/default/etcd -v /srv:/in -w /in/pki etcd:v3.5.16 etcd | | false
            """)
    void aRelativePathStartsAtTheWorkingFolder(String lines, String script, boolean found) {
        new HostCopy(host.local("/srv")).issued();
        host.service(HostCopy.UNIT, (VARIABLES + ";" + lines).split(";"))
                .put("/etc/default/etcd", RELATIVE)
                .put("/opt/start", "#!/bin/sh\n" + script + "\nexec /usr/bin/etcd\n");

        assertThat(host.verdicts()).isEqualTo(found ? List.of() : List.of("error cert-missing"));
    }

    @Test
    void pathsInARelativeConfigFileStartAtTheWorkingFolderToo() {
        new HostCopy(host.local("/srv")).issued();
        host.service(HostCopy.UNIT, "WorkingDirectory=/srv", START + " --config-file conf/etcd.yml")
                .put("/srv/conf/etcd.yml", """
                        name: a
                        listen-client-urls: https://192.0.2.1:2379
                        advertise-client-urls: https://192.0.2.1:2379
                        client-transport-security: {cert-file: pki/a.pem, key-file: pki/a-key.pem}
                        """);
        assertThat(host.settings().name()).isEqualTo("a");
        assertThat(host.audit()).noneMatch(Finding::error);

        host.put("/srv/pki/a-key.pem", "");
        assertThat(host.verdicts()).contains("error cert-key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /etc/systemd/system/etcd2.service.d/x.conf | | first
            /usr/lib/systemd/system/service.d/x.conf | | first
            /etc/systemd/system/other.service.d/x.conf | | default
            /usr/lib/systemd/system/etcd.service.d/x.conf | /etc/systemd/system/service.d/x.conf | first
            /usr/lib/systemd/system/etcd.service.d/x.conf | /etc/systemd/system/etcd2.service.d/x.conf | first
            /usr/lib/systemd/system/etcd2.service.d/x.conf | /etc/systemd/system/service.d/x.conf | first
            /etc/systemd/system/service.d/x.conf | /usr/lib/systemd/system/service.d/x.conf | first
            /etc/systemd/system/etcd.service.d/x.conf | /usr/lib/systemd/system/service.d/y.conf | second
            """)
    void dropInsOfAnAliasAndOfAllServicesApplyUnlessShadowed(String first, String second, String name)
            throws IOException {
        host.service(HostCopy.UNIT, START).service(first, "Environment=ETCD_NAME=first");
        Files.createSymbolicLink(host.local("/etc/systemd/system/etcd2.service"), Path.of("../../.." + HostCopy.UNIT));
        if (second != null) {
            host.service(second, "Environment=ETCD_NAME=second");
        }

        assertThat(host.settings().name()).isEqualTo(name);
    }
}
