package io.etcdtls.deployment.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.survey.MemoryHosts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerInUnitTest {
    private static final String UNIT = "/etc/systemd/system/etcd.service";
    private static final String DROP_IN = UNIT + ".d/zz-etcdtls.conf";
    private static final String FOLDER = "/etc/etcdtls/a";
    private static final String VARIABLES = FOLDER + "/etcdtls.vars";
    private static final String DATA = "-v data:/default.etcd";
    private static final Map<String, String> TLS =
            Map.of("listen-peer-urls", "https://192.0.2.1:2380", "peer-cert-file", FOLDER + "/peer.pem");

    private static Deployment unit(String service, String path, String text) {
        return MemoryHosts.deployment(
                MemoryHosts.files(Map.of(UNIT, "[Service]\n" + service.replace('~', '\n') + "\n", path, text)));
    }

    /** Makes two edits in a row, as a migration does, and returns the first. */
    private static Editor.Edit migrate(Deployment member) throws NotInControl {
        Editor.Edit edit = new Editor(member, FOLDER).set(TLS);
        Deployment after = edit.after()
                .set(Map.of("listen-client-urls", "https://192.0.2.1:2379"))
                .after()
                .deployment();
        TLS.forEach((key, value) -> assertThat(after.settings().value(key)).isEqualTo(value));
        assertThat(after.hostPath(FOLDER + "/peer.pem")).isEqualTo(FOLDER + "/peer.pem");
        assertThat(after.problems()).isEmpty();
        assertThat(edit.written().keySet())
                .allMatch(path -> member.editedFiles(FOLDER).contains(path)
                        || path.equals(member.hostPath(member.settings().value("config-file"))));
        return edit;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ExecStart=/bin/docker run --rm --env-file /e DATA etcd:3.5.9
            ExecStart=/bin/docker run -dite ETCD_DEBUG=true -e ETCD_LISTEN_PEER_URLS=http://a:1 DATA --name etcd etcd:3.5.9 etcd
            ExecStart=/bin/podman --log-level info container run --env "ETCD_LISTEN_PEER_URLS=http://a:1" DATA etcd:3.5.9
            ExecStart=/bin/nerdctl run --mount type=bind,src=/d,dst=/default.etcd etcd:3.5.9 etcd --listen-peer-urls http://a:1
            Environment=IMAGE=etcd:3.5.9 "FLAGS=--listen-peer-urls http://a:1"~ExecStart=/bin/docker run DATA ${IMAGE} etcd $FLAGS
            Environment="ALL=DATA etcd:3.5.9"~ExecStart=/bin/docker run $ALL
            ExecStart=/bin/sh -c "exec docker run --env-file=/e DATA etcd:3.5.9 --listen-client-urls=http://a:2"
            """)
    void aUnitIsChangedThroughOurOwnFilesOnly(String service) throws NotInControl {
        assertThat(migrate(unit(service.replace("DATA", DATA), "/e", "ETCD_LISTEN_PEER_URLS=http://a:1"))
                        .written())
                .containsKeys(DROP_IN, VARIABLES)
                .doesNotContainKeys(UNIT, "/e");
    }

    @Test
    void aLocalWrapperIsEditedInPlace() throws NotInControl {
        Editor.Edit edit = migrate(unit("ExecStart=/usr/local/bin/etcd", "/usr/local/bin/etcd", """
                #!/bin/bash
                docker run --rm -v /d:/d busybox chown 1 /d
                flags=(
                  --listen-client-urls=http://a:2
                )
                /usr/bin/docker run \\
                  -v /d:/default.etcd:Z \\
                  quay.example.test/etcd:v3.5.9 \\
                  /usr/local/bin/etcd \\
                  --listen-peer-urls http://"$IP":1 \\
                  "${flags[@]}" "$@"
                """));
        assertThat(edit.written()).containsOnlyKeys(VARIABLES, "/usr/local/bin/etcd");
        assertThat(edit.written().get("/usr/local/bin/etcd").text()).endsWith("""
                  -v /d:/default.etcd:Z \\
                  --env-file=/etc/etcdtls/a/etcdtls.vars --volume=/etc/etcdtls/a:/etc/etcdtls/a:ro,z quay.example.test/etcd:v3.5.9 \\
                  /usr/local/bin/etcd \\
                  "${flags[@]}" "$@"
                """);
    }

    @ParameterizedTest
    @CsvSource({"--name=flag, flag", "--debug, variable"})
    void theSystemsWrapperIsCopied(String flag, String name) throws NotInControl {
        String wrapper = "/usr/lib/flatcar/etcd-wrapper";
        Deployment member = unit(
                "Environment=ETCD_NAME=variable URL=etcd TAG=v3.5.9~ExecStart=" + wrapper
                        + " --listen-peer-urls=http://a:1 " + flag,
                wrapper,
                """
                #!/bin/bash
                for word in "${@}"; do
                  if [[ $word =~ ^-?-name=? ]]; then
                    unset ETCD_NAME
                  fi
                done
                /usr/libexec/sdnotify-proxy /run/notify /usr/bin/docker run -u $(id -u ${WHO}) -v /d:/flag.etcd -v /d:/variable.etcd \\
                  --env-file <(env; echo ETCD_METRICS=basic) --entrypoint /bin/etcd ${IMAGE:-${URL}:${TAG}} "$@"
                """);
        assertThat(List.of(member.settings().name(), member.settings().value("metrics"), member.user()))
                .containsExactly(name, "basic", "");
        assertThat(member.version()).isEqualTo(Version.find("3.5.9"));
        Editor.Edit edit = migrate(member);
        assertThat(edit.written()).containsOnlyKeys(VARIABLES, FOLDER + "/etcdtls.sh", DROP_IN);
        assertThat(editedLater(edit, wrapper, "#!/bin/bash\n")).containsExactly(wrapper);
    }

    @Test
    void aLaterEditThatWeMaskIsReported() throws NotInControl {
        Editor.Edit edit = migrate(unit(
                "ExecStart=/bin/docker run --env-file /e " + DATA + " etcd", "/e", "ETCD_LISTEN_PEER_URLS=http://a:1"));
        assertThat(editedLater(edit, "/e", "ETCD_LISTEN_PEER_URLS=http://b:1")).containsExactly("/e:1");
    }

    private static Stream<String> editedLater(Editor.Edit edit, String path, String text) {
        FileSnapshot files = edit.after().deployment().configuration().files().with(Map.of(path, Blob.of(text)));
        return MemoryHosts.deployment(files::get).problems().stream().map(ConfigProblem::where);
    }

    @Test
    void aConfigFileIsEditedAndTheUnitOnlyGainsAMount() throws NotInControl {
        assertThat(migrate(unit(
                                "ExecStart=/bin/docker run " + DATA + " -v /srv:/conf etcd --config-file /conf/e",
                                "/srv/e",
                                "debug: true\n"))
                        .written())
                .containsOnlyKeys("/srv/e", DROP_IN);
    }

    @ParameterizedTest
    @CsvSource({"-u 7, 7:0", "--user=7:8, 7:8", "-u etcd, ''", "-u 7 --userns=auto, ''"})
    void onlyAPlainNumberTellsWhoReadsTheKeys(String options, String user) {
        assertThat(unit("ExecStart=/bin/podman run " + options + " etcd", "/e", "")
                        .user())
                .isEqualTo(user);
    }

    @ParameterizedTest
    @CsvSource({"https://a:2380, true", "http://a:3380, false"})
    void aNamesakeOfAnotherClusterIsNotOurs(String advertised, boolean ours) {
        String flag = "--initial-advertise-peer-urls=";
        StartCommand command =
                new StartCommand(List.of(new SourceText("etcd", ""), new SourceText(flag + advertised, "")), Map.of());
        EtcdProcess process = new EtcdProcess(1, 1, Instant.EPOCH, "0:0", "", true, "/", command);
        assertThat(unit("ExecStart=/bin/docker run etcd " + flag + "http://a:2380", "/e", "")
                        .started(process, named -> true))
                .isEqualTo(ours);
    }

    @Test
    void aContainerStartedByHandIsRefusedWithAdvice() {
        StartCommand command = new StartCommand(List.of(new SourceText("etcd", "")), Map.of());
        EtcdProcess process =
                new EtcdProcess(1, 1, Instant.EPOCH, "0:0", "", true, "/", command, "a".repeat(64), false);
        HostFiles files = HostSpecifiers.over(
                MemoryHosts.files(Map.of(UNIT, "[Service]\nExecStart=/bin/docker run --name other etcd\n")),
                new Output(0, "", ""),
                script -> new Output(script.text().contains("{{.Name}}") ? 0 : 1, "/by-hand\n", ""));
        Deployment found = Deployments.of(process, StartedBy.UNKNOWN, files).orElseThrow();
        assertThatThrownBy(found::requireControl).hasMessageContaining("docker container by-hand");
        assertThat(found.remedy("", "")).contains("into a systemd unit");
    }
}
