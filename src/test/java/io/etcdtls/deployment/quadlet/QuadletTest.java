package io.etcdtls.deployment.quadlet;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Stop;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.host.FakePrograms;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.survey.MemoryHosts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuadletTest {
    private static final String PATH = "/etc/containers/systemd/etcd.container";
    private static final String FOLDER = "/etc/etcdtls/a";
    private static final String TEXT = """
            [Container]
            Image=registry.example.test/etcd:v3.5.9
            User=1002
            Volume=data.volume:/data
            Environment=ETCD_DATA_DIR=/data "ETCD_LISTEN_CLIENT_URLS=http://a:2"
            Exec=etcd --name %N --listen-peer-urls http://a:1

            [Service]
            Environment=ETCD_DEBUG=true
            """;

    private static Deployment quadlet(String text, String podman) {
        HostFiles files = HostSpecifiers.over(
                MemoryHosts.files(Map.of(
                        PATH,
                        text,
                        "/run/systemd/generator/etcd.service",
                        "[Service]\nExecStart=/bin/podman run etcd --listen-peer-urls=http://stale:1")),
                new Output(0, "", ""),
                script -> new Output(script.text().contains("--version") ? 0 : 1, "podman version " + podman, ""));
        assertThat(Deployments.find(files)).hasSize(1);
        return Deployments.find(files).get(0);
    }

    private static Editor.Edit twoEdits(Deployment member) throws NotInControl {
        return new Editor(member, FOLDER)
                .set(Map.of("listen-client-urls", "http://a:2,https://a:2", "cert-file", FOLDER + "/server.pem"))
                .after()
                .set(Map.of("listen-client-urls", "https://a:2", "listen-peer-urls", "https://a:1"));
    }

    @Test
    void itsOwnFileCountsAndNotTheGeneratedUnit() {
        Deployment member = quadlet(TEXT, "5.4.2");
        assertThat(member.settings().all())
                .containsOnlyKeys("name", "data-dir", "listen-client-urls", "listen-peer-urls");
        assertThat(member.settings().name()).isEqualTo("etcd");
        assertThat(member.settings().where("listen-peer-urls", "")).isEqualTo(PATH + ":6");
        assertThat(member.hostPath("/data")).isEqualTo("/var/lib/containers/storage/volumes/systemd-data/_data");
        assertThat(member.user()).isEqualTo("1002:0");
    }

    @Test
    void podmanFiveGetsADropIn() throws NotInControl {
        Editor.Edit edit = twoEdits(quadlet(TEXT, "5.4.2"));
        assertThat(edit.written()).containsOnlyKeys(PATH + ".d/zz-etcdtls.conf");
        Deployment after = edit.after().deployment();
        assertThat(after.problems()).isEmpty();
        FileSnapshot later = after.configuration().files().with(Map.of(PATH, Blob.of(TEXT.replace("//a:", "//b:"))));
        assertThat(after.reread(later::get, Optional.empty()).problems())
                .extracting(ConfigProblem::where)
                .containsExactlyInAnyOrder(PATH + ":5", PATH + ":6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void podmanFourIsEditedInPlace(String newline) throws NotInControl {
        String edited = twoEdits(quadlet(TEXT.replace("\n", newline), "4.9.3"))
                .written()
                .get(PATH)
                .text();
        assertThat(edited).containsOnlyOnce("Volume=" + FOLDER + ":" + FOLDER + ":ro" + newline);
        assertThat(edited.replaceFirst("(?s)# Added by etcdtls.*added\\." + newline, ""))
                .isEqualTo(TEXT.replace("\n", newline));
    }

    /** The first number is that of the containers that run in the pod, its own and etcd's included. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | stop --job-mode=ignore-requirements -- etcd.service store-pod.service; start -- etcd.service
            3 | restart --job-mode=ignore-dependencies -- etcd.service
            0 | stop --job-mode=ignore-requirements -- etcd.service; start -- etcd.service
            """)
    void aPodIsMadeAgainOnlyWhereEtcdIsAloneInIt(int containers, String jobs, @TempDir Path folder)
            throws IOException, InterruptedException {
        Script restart = quadlet(TEXT.replace("User=", "Pod=store.pod\nUser="), "5.4.2")
                .activate(new Activation(
                        List.of(), true, true, "/state", Duration.ofSeconds(30), Optional.empty(), Stop.GRACEFUL));
        String systemctl = """
                case $* in
                  *BindsTo*) echo data.mount store-pod.service ;;
                  *ExecStart*pod.service) echo 'ExecStart={ argv[]=/usr/bin/podman pod start store ; }' ;;
                  is-active*) if [ -s "$SAID" ]; then echo inactive; else echo active; fi ;;
                  stop* | start* | restart*) echo "$*" >>"$SAID" ;;
                esac""";
        String podman = "case $* in *label=*) seq @ | head -n 1 ;; *) seq @ ;; esac".replace("@", "" + containers);

        assertThat(FakePrograms.run(restart, folder, Map.of("systemctl", systemctl, "podman", podman))
                        .lines())
                .containsExactly(jobs.split("; ", -1));
    }
}
