package io.etcdtls.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.host.HostFiles;
import io.etcdtls.survey.MemoryHosts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EditorTest {
    private static final String UNIT = "/etc/systemd/system/etcd.service";
    private static final String DROP_IN = UNIT + ".d/zz-etcdtls.conf";
    private static final String OURS = "/etc/etcdtls/a/etcdtls.env";
    private static final String LISTEN = "listen-peer-urls";
    private static final Map<String, String> TLS =
            Map.of(LISTEN, "https://192.0.2.1:2380", "peer-client-cert-auth", "true");

    /** The files that the editor's deployment read, with some written over them. */
    private static HostFiles with(Editor editor, Map<String, Blob> written) {
        return editor.deployment().configuration().files().with(written)::get;
    }

    private static Editor editor(String service, String other) {
        HostFiles files = MemoryHosts.files(
                Map.of(UNIT, "[Service]\n" + service.replace('~', '\n') + "\n", "/other", other.replace('~', '\n')));
        return new Editor(MemoryHosts.deployment(files), "/etc/etcdtls/a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Environment=ETCD_NAME=a ETCD_LISTEN_PEER_URLS=http://a:1~ExecStart=/bin/etcd | ``
            EnvironmentFile=/other~ExecStart=/bin/etcd | ETCD_NAME=a~ETCD_LISTEN_PEER_URLS=http://a:1
            ExecStart=/bin/etcd --listen-peer-urls http://a:1 --name a | ``
            ExecStart=/bin/etcd -listen-peer-urls="http://a:1" --peer-client-cert-auth=false --name=a | ``
            ExecStart=/bin/etcd --name a "--listen-peer-urls=http://a:1" | ``
            ExecStart=/bin/etcd --name a "--listen-peer-urls" "http://a:1" | ``
            EnvironmentFile=/other~ExecStart=/bin/etcd --listen-peer-urls=${URL} --name a | URL=http://a:1
            EnvironmentFile=/other~ExecStart=/bin/etcd $DAEMON_ARGS | DAEMON_ARGS="--listen-peer-urls http://a:1 --name a"
            ExecStart=/bin/bash -c "GOMAXPROCS=$(nproc) /bin/etcd --name a --listen-peer-urls=\\"http://a:1\\"" | ``
            ExecStart=/bin/sh -c 'exec /bin/etcd --name a --listen-peer-urls http://a:1' | ``
            ExecStart=/other | #!/bin/sh~exec /bin/etcd --name a
            """)
    void aUnitIsChangedThroughOurOwnFilesOnly(String service, String other) throws NotInControl {
        Editor.Edit edit = editor(service, other).set(TLS);
        assertThat(edit.written()).containsOnlyKeys(DROP_IN, OURS);
        Deployment after = edit.after().deployment();
        assertThat(after.settings().all()).containsOnlyKeys("name", LISTEN, "peer-client-cert-auth");
        TLS.forEach((key, value) -> assertThat(after.settings().value(key)).isEqualTo(value));
        assertThat(after.problems()).isEmpty();
        assertThat(edit.after().set(TLS).written()).isEmpty();
        assertThat(edit.after()
                        .set(Map.of("cert-file", "/c"))
                        .after()
                        .deployment()
                        .settings()
                        .differences(after.settings()))
                .containsExactly("cert-file");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ExecStart=/other | #!/bin/sh~exec /bin/etcd --listen-peer-urls http://a:1 | /other:2
            ExecStart=/other | #!/bin/sh~export ETCD_LISTEN_PEER_URLS=http://a:1~exec /bin/etcd | /other:2
            ExecStart=/other | #!/bin/sh~exec env -i /bin/etcd | would not override
            ExecStart=/other | a compiled program | cannot be followed
            """)
    void whatOverridesUsIsRefusedWithItsPlace(String service, String other, String said) {
        assertThatThrownBy(() -> editor(service, other).set(TLS))
                .isInstanceOf(NotInControl.class)
                .hasMessageContaining(said);
    }

    @Test
    void aConfigFileIsEditedInPlace() throws NotInControl {
        Editor.Edit edit = editor(
                        "ExecStart=/bin/etcd --config-file /other",
                        "# ours~listen-peer-urls: http://a:1 # lan~name: a~")
                .set(TLS);
        assertThat(edit.written()).containsOnlyKeys("/other");
        assertThat(edit.written().get("/other").text()).isEqualTo("""
                # ours
                listen-peer-urls: "https://192.0.2.1:2380" # lan
                name: a
                peer-transport-security:
                  client-cert-auth: true
                """);
    }

    @Test
    void ourDropInSortsAfterEveryOther() throws NotInControl {
        HostFiles files = MemoryHosts.files(Map.of(
                UNIT,
                "[Service]\nExecStart=/bin/etcd\n",
                "/other",
                "ETCD_LISTEN_PEER_URLS=http://a:1",
                UNIT + ".d/zzz.conf",
                "[Service]\nEnvironmentFile=/other\n"));
        Editor after = new Editor(MemoryHosts.deployment(files), "/etc/etcdtls/a")
                .set(TLS)
                .after();
        assertThat(after.deployment().settings().where(LISTEN, "")).startsWith(OURS);
    }

    @Test
    void aLaterEditThatWeMaskIsReported() throws NotInControl {
        Editor migrated = editor("EnvironmentFile=/other~ExecStart=/bin/etcd", "ETCD_LISTEN_PEER_URLS=http://a:1")
                .set(TLS)
                .after();
        assertThat(MemoryHosts.deployment(with(migrated, Map.of("/other", Blob.of("ETCD_LISTEN_PEER_URLS=http://a:2"))))
                        .problems())
                .extracting(ConfigProblem::where)
                .containsExactly("/other:1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/a b",
                "/$(id)/`id`/${HOME}",
                "/%i",
                "/a\"b'c\\",
                "/a\nETCD_FORCE_NEW_CLUSTER=true",
                "/a: #b, {c}",
                "/é\u2028\u0085x"
            })
    void anyTextStaysOneValue(String path) throws NotInControl {
        for (String service :
                List.of("ExecStart=/bin/etcd --cert-file /old", "ExecStart=/bin/etcd --config-file /other")) {
            Editor before = editor(service, "name: a~");
            Settings after =
                    before.set(Map.of("cert-file", path)).after().deployment().settings();
            assertThat(after.value("cert-file")).isEqualTo(path);
            assertThat(after.differences(before.deployment().settings())).containsExactly("cert-file");
        }
    }

    @Test
    void ourFilesOfVersion1OpenWholeAndTakeAnotherEdit() throws IOException, NotInControl {
        Path samples = Path.of("src/test/resources/formats/1");
        HostFiles files = with(
                editor(
                        "EnvironmentFile=/other~ExecStart=/bin/etcd --name a --listen-peer-urls http://a:1",
                        "ETCD_PEER_CLIENT_CERT_AUTH=false"),
                Map.of(
                        DROP_IN,
                        LocalFiles.read(samples.resolve("zz-etcdtls.conf")),
                        OURS,
                        LocalFiles.read(samples.resolve("etcdtls.env"))));
        Editor editor = new Editor(MemoryHosts.deployment(files), "/etc/etcdtls/a");
        assertThat(editor.deployment().problems()).isEmpty();
        assertThat(editor.set(TLS).written()).isEmpty();
        assertThat(editor.set(Map.of("cert-file", "/c"))
                        .after()
                        .deployment()
                        .settings()
                        .all())
                .containsOnlyKeys("name", LISTEN, "peer-client-cert-auth", "cert-file");
    }
}
