package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings are read as etcd would get them, each with the line that it comes from. */
class SettingsOriginTest {
    private HostCopy host;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        host = new HostCopy(root);
    }

    private void expect(String key, String value, String where) {
        assertThat(host.settings().value(key)).isEqualTo(value);
        assertThat(host.settings().where(key, "nowhere")).startsWith(where);
    }

    @Test
    void etcBeatsRunBeatsUsrLib() {
        for (String folder : List.of("/usr/lib", "/run", "/etc")) {
            host.service(folder + "/systemd/system/etcd.service", "ExecStart=/usr/bin/etcd --data-dir " + folder);
            host.service(folder + "/systemd/system/etcd.service.d/10.conf", "Environment=ETCD_NAME=" + folder);
            expect("data-dir", folder, folder + "/systemd/system/etcd.service:2");
            expect("name", folder, folder + "/systemd/system/etcd.service.d/10.conf:2");
        }
    }

    @Test
    void dropInsApplyByNameWhateverTheirFolder() {
        host.service(HostCopy.UNIT, "ExecStart=/usr/bin/etcd")
                .service("/etc/systemd/system/etcd.service.d/10.conf", "Environment=ETCD_NAME=early")
                .service("/usr/lib/systemd/system/etcd.service.d/90.conf", "Environment=ETCD_NAME=late")
                .service("/etc/systemd/system/etcd.service.d/99.conf.bak", "Environment=ETCD_NAME=backup");
        expect("name", "late", "/usr/lib/systemd/system/etcd.service.d/90.conf:2");
    }

    @Test
    void anEmptyExecStartResetsAndASecondOneIsAnError() {
        String dropIn = "/etc/systemd/system/etcd.service.d/start.conf";
        host.service(HostCopy.UNIT, "ExecStart=/usr/bin/etcd --name old --data-dir /old")
                .service(dropIn, "ExecStart=", "ExecStart=/usr/bin/etcd \\", "# why", "  --name 'new one'");
        expect("name", "new one", dropIn + ":3");
        assertThat(host.settings().has("data-dir")).isFalse();

        host.service(dropIn, "ExecStart=/usr/bin/etcd --name new");
        assertThat(host.places(FindingId.CONFIG_MALFORMED)).containsExactly(dropIn + ":2");
    }

    @Test
    void specifiersOfAnInstanceAreFilledIn() throws IOException {
        host.service(
                        "/etc/systemd/system/etcd@.service",
                        "EnvironmentFile=%E/%p/%i.env",
                        "ExecStart=/usr/bin/etcd --data-dir=%S/%i/100%%")
                .put("/etc/etcd/events.env", "ETCD_NAME=events\n");
        Files.createSymbolicLink(
                host.local("/etc/systemd/system/multi-user.target.wants/etcd@events.service"),
                Path.of("../etcd@.service"));
        expect("data-dir", "/var/lib/events/100%", "/etc/systemd/system/etcd@.service:3");
        expect("name", "events", "/etc/etcd/events.env:1");
    }

    @Test
    void daemonArgsBecomeFlags() {
        host.debian("# options\nDAEMON_ARGS=\"--name a -data-dir=/d --client-cert-auth --log-level warn\"\n");
        expect("name", "a", "/etc/default/etcd:2");
        expect("data-dir", "/d", "/etc/default/etcd:2");
        expect("client-cert-auth", "true", "/etc/default/etcd:2");
        expect("log-level", "warn", "/etc/default/etcd:2");
    }

    @Test
    void aWrapperScriptIsFollowed() {
        host.service(HostCopy.UNIT, "ExecStart=/opt/bin/start-etcd --name a").put("/opt/bin/start-etcd", """
                #!/bin/sh
                DATA=/srv/etcd
                export ETCD_LOG_LEVEL="${LEVEL:-info}"
                exec /usr/bin/etcd --data-dir "$DATA" "$@"
                """);
        expect("data-dir", "/srv/etcd", "/opt/bin/start-etcd:");
        expect("log-level", "info", "/opt/bin/start-etcd:3");
        assertThat(host.settings().name()).isEqualTo("a");
    }

    @Test
    void dockerKeepsQuotesAndSeesOnlyItsOwnVariables() {
        host.service(
                        HostCopy.UNIT,
                        "Environment=ETCD_DATA_DIR=/outside",
                        "ExecStart=/usr/bin/docker run --rm --net host --env-file /etc/etcd.env -e ETCD_NAME=a registry.example.test/etcd:v3.5.9 /usr/local/bin/etcd")
                .put("/etc/etcd.env", "ETCD_LISTEN_CLIENT_URLS=\"http://192.0.2.1:2379\"\n");
        expect("name", "a", HostCopy.UNIT);
        assertThat(host.settings().has("data-dir")).isFalse();
        assertThat(host.places(FindingId.URL_INVALID)).containsExactly("/etc/etcd.env:1");
    }

    @Test
    void aTrailingCommentIsPartOfTheValue() {
        host.debian("ETCD_LISTEN_CLIENT_URLS=http://192.0.2.1:2379 # public\n");
        assertThat(host.places(FindingId.URL_INVALID)).containsExactly("/etc/default/etcd:1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DAEMON_ARGS=--config-file /etc/etcd/any.name", "ETCD_CONFIG_FILE=/etc/etcd/any.name"})
    void aConfigFileSilencesEverythingElse(String reference) {
        host.debian("ETCD_DATA_DIR=/ignored\n" + reference + "\n")
                .put("/etc/etcd/any.name", "name: a\npeer-transport-security:\n  cert-file: /p.pem\n");
        expect("peer-cert-file", "/p.pem", "/etc/etcd/any.name:3");
        assertThat(host.settings().has("data-dir")).isFalse();
        assertThat(host.places(FindingId.CONFIG_IGNORED)).containsExactly("/etc/default/etcd:1");
    }
}
