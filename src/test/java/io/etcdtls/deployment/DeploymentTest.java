package io.etcdtls.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Version;
import io.etcdtls.host.HostFiles;
import io.etcdtls.survey.MemoryHosts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every kind must do alike. */
class DeploymentTest {
    private static final String UNIT = "/etc/systemd/system/etcd.service";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            etcd.service    | /etc/systemd/system/etcd.service    | [Service]~EnvironmentFile=/s~ExecStart=/bin/etcd | ETCD_NAME=old
            etcd.service    | /etc/systemd/system/etcd.service    | [Service]~ExecStart=/bin/etcd --config-file /s | name: old
            etcd.service    | /etc/systemd/system/etcd.service    | [Service]~ExecStart=/s | #!/bin/sh~exec /bin/etcd --name old
            etcd.service    | /etc/systemd/system/etcd.service    | [Service]~ExecStart=/bin/docker run --env-file /s etcd | ETCD_NAME=old
            static pod      | /etc/kubernetes/manifests/etcd.yaml | spec: {containers: [{command: [etcd, --config-file=/s], volumeMounts: [{name: s, mountPath: /s}]}], volumes: [{name: s, hostPath: {path: /s}}]} | name: old
            restart command | /unused                             | nothing | export ETCD_NAME=old
            """)
    void itsPathsAreEnoughToReadItAgain(String label, String path, String definition, String settings) {
        Function<String, HostFiles> host = name -> MemoryHosts.files(Map.of(
                path,
                definition.replace('~', '\n'),
                "/s",
                settings.replace('~', '\n').replace("old", name)));
        Deployment before = label.equals("restart command")
                ? Deployments.read(StartedBy.command("true", "/s"), host.apply("old"), Optional.empty())
                : Deployments.find(host.apply("old")).get(0);
        FileSnapshot present = host.apply("new").snapshot(before.paths());
        Deployment after = before.reread(present::get, Optional.empty());

        assertThat(before.settings().name()).isEqualTo("old");
        assertThat(after.settings().name()).isEqualTo("new");
        assertThat(after.label()).isEqualTo(label);
        assertThat(after).hasSameClassAs(before);
        assertThat(after.problems()).isEmpty();
        assertThat(after.paths()).isEqualTo(before.paths());
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '`',
            value = {"/opt/prepare, here", "sh /opt/prepare, here", "sh -c 'cd /tmp', here", ". /opt/prepare, elsewhere"
            })
    void onlyASourcedScriptMovesItsCallerToAnotherFolder(String first, String name) {
        Deployment member = MemoryHosts.deployment(MemoryHosts.files(Map.of(
                UNIT,
                "[Service]\nWorkingDirectory=/srv\nExecStart=/opt/start\n",
                "/opt/start",
                "#!/bin/sh\n" + first + "\nexec etcd --config-file etcd.yml\n",
                "/opt/prepare",
                "#!/bin/sh\ncd /tmp\n",
                "/srv/etcd.yml",
                "name: here\n",
                "/tmp/etcd.yml",
                "name: elsewhere\n")));

        assertThat(member.settings().name()).isEqualTo(name);
    }

    @Test
    void aDropInThatAppearsLaterIsSeen() {
        String unit = "[Service]\nExecStart=/bin/etcd\n";
        Deployment before = MemoryHosts.deployment(MemoryHosts.files(Map.of(UNIT, unit)));
        HostFiles present = MemoryHosts.files(
                Map.of(UNIT, unit, UNIT + ".d/a.conf", "[Service]\nEnvironment=ETCD_FORCE_NEW_CLUSTER=true\n"));

        assertThat(before.paths()).contains(UNIT + ".d");
        assertThat(before.reread(present, Optional.empty()).settings().differences(before.settings()))
                .containsExactly("force-new-cluster");
    }

    @Test
    void aContainersPathsLeadThroughItsMounts() {
        Deployment container = MemoryHosts.deployment(MemoryHosts.files(Map.of(
                UNIT, "[Service]\nExecStart=/bin/podman run -v /srv/a:/pki:ro -v /srv/b/:/pki/ca etcd:v3.4.2\n")));

        assertThat(Stream.of("/pki/m.pem", "/pki/ca/ca.pem", "/pki2").map(container::hostPath))
                .containsExactly("/srv/a/m.pem", "/srv/b/ca.pem", "/proc/0/root/pki2");
        assertThat(container.openedOnHost(List.of("/pki/m.pem"))).isEmpty();
        assertThat(container.version()).isEqualTo(Version.find("3.4.2"));
    }
}
