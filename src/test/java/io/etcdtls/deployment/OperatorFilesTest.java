package io.etcdtls.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.survey.MemoryHosts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorFilesTest {
    private static final String UNIT = "/etc/systemd/system/etcd.service";
    private static final String FOLDER = "/etc/etcdtls/a";
    private static final Map<String, String> TLS = Map.of(
            "listen-peer-urls", "https://a:1", "peer-cert-file", FOLDER + "/peer.pem", "peer-client-cert-auth", "true");

    /** Each row is the unit's lines, another file, and a piece of the export, with ~ for a line break. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            EnvironmentFile=/other~ExecStart=/bin/etcd | `# lan~ETCD_LISTEN_PEER_URLS="http://a:1"~#ETCD_PEER_CERT_FILE=""` | `"https://a:1"~#ETCD_PEER_CERT_FILE=""`
            Environment="ETCD_LISTEN_PEER_URLS=http://a:1"~ExecStart=/bin/etcd | `` | ~Environment="ETCD_PEER_CLIENT_CERT_AUTH=true"~
            Environment="ETCD_NAME=a" "ETCD_LISTEN_PEER_URLS=http://a:1"~ExecStart=/bin/etcd | `` | AUTH=true" "ETCD_LISTEN
            Environment=ETCD_LISTEN_PEER_URLS=http://a:1 ETCD_NAME=a~ExecStart=/bin/etcd | `` | AUTH=true ETCD_LISTEN
            ExecStart=/bin/etcd --listen-peer-urls http://a:1 --peer-client-cert-auth=false | `` | --listen-peer-urls https://a:1 --peer-client-cert-auth=true
            ExecStart=/bin/etcd \\~  --name a \\~  --listen-peer-urls http://a:1 | `` | `~  --peer-client-cert-auth=true \\~  --listen`
            ExecStart=/bin/etcd --name a "--listen-peer-urls=http://a:1" | `` | auth=true" "--listen
            EnvironmentFile=/other~ExecStart=/bin/etcd $DAEMON_ARGS | DAEMON_ARGS="--listen-peer-urls http://a:1 --name a" | auth=true --listen-peer-urls https://a:1 --name a"
            EnvironmentFile=/other~ExecStart=/bin/bash -c "/bin/etcd --name=\\"${ETCD_NAME}\\"" | ETCD_NAME=a~ETCD_LISTEN_PEER_URLS=http://a:1 | ETCD_PEER_CLIENT_CERT_AUTH=true
            ExecStart=/bin/etcd --config-file /other | listen-peer-urls: http://a:1 | client-cert-auth: true
            ExecStart=/bin/docker run -v /d:/d --env-file /other etcd:v3.5.9 etcd --data-dir /d | ETCD_LISTEN_PEER_URLS=http://a:1 | run --volume=/etc/etcdtls/a:/etc/etcdtls/a:ro -v
            ExecStart=/bin/docker run -v /d:/d -e ETCD_LISTEN_PEER_URLS=http://a:1 etcd:v3.5.9 etcd --data-dir /d | `` | AUTH=true -e ETCD_LISTEN
            """)
    void theExportGivesOurSettingsWithoutOurFiles(String service, String other, String piece) throws NotInControl {
        for (String newline : List.of("\n", "\r\n")) {
            Map<String, String> original = Map.of(
                    UNIT, ("[Service]~" + service + "~").replace("~", "\n"), "/other", other.replace("~", newline));
            Deployment migrated = new Editor(MemoryHosts.deployment(MemoryHosts.files(original)), FOLDER)
                    .set(TLS)
                    .after()
                    .deployment();
            OperatorFiles before = OperatorFiles.of(migrated);
            assertThat(before.shortOf(migrated.settings()).isEmpty())
                    .isEqualTo(before.ours().isEmpty());

            Map<String, String> installed = new HashMap<>(original);
            before.withOurSettings()
                    .forEach((path, file) -> installed.put(path, file.content().text()));

            assertThat(installed).containsOnlyKeys(original.keySet());
            assertThat(String.join("", installed.values()).replace("\r", "")).contains(piece.replace('~', '\n'));
            Deployment after = MemoryHosts.deployment(MemoryHosts.files(installed));
            assertThat(after.settings().differences(migrated.settings())).isEmpty();
            assertThat(after.hostPath(FOLDER + "/peer.pem")).isEqualTo(FOLDER + "/peer.pem");
            assertThat(after.problems()).hasSameSizeAs(migrated.problems());
        }
    }

    @Test
    void aQuadletGetsItsMountAndVariables() throws NotInControl {
        String path = "/etc/containers/systemd/etcd.container";
        String text =
                "[Container]\nImage=etcd:v3.5.9\nVolume=/d:/d\nEnvironment=ETCD_DATA_DIR=/d\nEnvironment=ETCD_LISTEN_PEER_URLS=http://a:1\n";
        Deployment migrated = MemoryHosts.deployment(MemoryHosts.files(Map.of(
                path,
                text,
                path + ".d/zz-etcdtls.conf",
                "[Container]\nVolume=/t:/t:ro\nEnvironment=ETCD_PEER_CERT_FILE=/t/p.pem\n")));

        assertThat(OperatorFiles.of(migrated).shortOf(migrated.settings()).values())
                .containsExactly("do not mount /t", "do not set peer-cert-file");
        assertThat(OperatorFiles.of(migrated).withOurSettings())
                .containsOnlyKeys(path)
                .hasEntrySatisfying(
                        path,
                        file -> assertThat(file.content().text())
                                .contains("\nVolume=/t:/t:ro\n", "\nEnvironment=ETCD_PEER_CERT_FILE=/t/p.pem\n"));
    }

    @Test
    void aValueThatTheTextEditWouldSplitIsRefused() throws NotInControl {
        Deployment plain = MemoryHosts.deployment(
                MemoryHosts.files(Map.of(UNIT, "[Service]\nExecStart=/bin/etcd --listen-peer-urls http://a:1\n")));
        Deployment migrated = new Editor(plain, FOLDER)
                .set(Map.of("cert-file", "/a b"))
                .after()
                .deployment();

        assertThatThrownBy(() -> OperatorFiles.of(migrated).withOurSettings()).isInstanceOf(NotInControl.class);
    }
}
