package io.etcdtls.deployment.pod;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Settings;
import io.etcdtls.survey.MemoryHosts;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StaticPodTest {
    private static final String MANIFEST = "/etc/kubernetes/manifests/etcd.yaml";
    private static final String FOLDER = "/etc/etcdtls/a";
    private static final String OPEN = "http://127.0.0.1:2379";
    private static final Map<String, String> CLOSE = Map.of(
            "listen-client-urls",
            "https://127.0.0.1:2379",
            "cert-file",
            FOLDER + "/server.pem",
            "client-cert-auth",
            "true");

    private static String pod(String container) {
        return "metadata: {name: etcd}\nspec:\n  hostNetwork: true\n  containers:\n  - image: etcd:3.5.16\n    "
                + container.replace("~", "\n    ").replace("URL", OPEN) + "\n";
    }

    private static String probed(String probe) {
        return pod(
                "command: [etcd, '--listen-client-urls=URL,http://192.0.2.1:2379']~ports: [{name: client, containerPort: 2379}]~livenessProbe:~  "
                        + probe);
    }

    private static Deployment find(Map<String, String> files) {
        List<Deployment> found = Deployments.find(MemoryHosts.files(files));
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    private static Editor.Edit edit(String manifest, Map<String, String> settings) throws NotInControl {
        return new Editor(find(Map.of(MANIFEST, manifest)), FOLDER).set(settings);
    }

    private static String edited(String manifest, Map<String, String> settings) throws NotInControl {
        return edit(manifest, settings).written().get(MANIFEST).text();
    }

    /** What a live host reports of a kubelet with these arguments. */
    private static String kubelet(String arguments) {
        return Blob.of("/\n\0kubelet\0" + arguments.replace(' ', '\0')).base64();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void commentsAndOrderStay(String newline) throws NotInControl {
        String before = """
                # Ours.
                metadata:
                  annotations:
                    kubeadm.kubernetes.io/etcd.advertise-client-urls: http://192.0.2.1:2379
                  name: etcd
                spec:
                  containers:
                  - command:
                    - etcd
                    - --listen-client-urls=http://127.0.0.1:2379  # local
                    - --advertise-client-urls
                    - http://192.0.2.1:2379
                    livenessProbe: &probe
                      httpGet:
                        host: 127.0.0.1
                        path: /health
                        port: 2379
                    startupProbe: *probe
                    volumeMounts:
                    - mountPath: /var/lib/etcd  # fast
                      name: data
                  hostNetwork: true
                  volumes:
                  - hostPath:
                      path: /srv/etcd
                    name: data
                """;
        Map<String, String> settings = new HashMap<>(CLOSE);
        settings.put("advertise-client-urls", "https://192.0.2.1:2379");

        assertThat(edited(before.replace("\n", newline), settings)).isEqualTo("""
                # Ours.
                metadata:
                  annotations:
                    kubeadm.kubernetes.io/etcd.advertise-client-urls: "https://192.0.2.1:2379"
                  name: etcd
                spec:
                  containers:
                  - command:
                    - etcd
                    - --listen-client-urls=https://127.0.0.1:2379  # local
                    - --advertise-client-urls
                    - "https://192.0.2.1:2379"
                    - "--cert-file=/etc/etcdtls/a/server.pem"
                    - "--client-cert-auth=true"
                    - "--listen-metrics-urls=http://127.0.0.1:2381"
                    livenessProbe: &probe
                      httpGet:
                        host: 127.0.0.1
                        path: /health
                        port: 2381
                    startupProbe: *probe
                    volumeMounts:
                    - mountPath: /var/lib/etcd  # fast
                      name: data
                    - {name: "etcdtls", mountPath: "/etc/etcdtls/a", readOnly: true}
                  hostNetwork: true
                  volumes:
                  - hostPath:
                      path: /srv/etcd
                    name: data
                  - {name: "etcdtls", hostPath: {path: "/etc/etcdtls/a", type: "Directory"}}
                """.replace("\n", newline));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "command: [etcd, '--listen-client-urls=URL', --name=a]",
                "command: [etcd, -listen-client-urls, 'URL', --client-cert-auth=false, --name, a]",
                "command: [etcd]~args:~- --name=a~- --listen-client-urls=URL",
                "args: [--name=a, '--listen-client-urls=URL']",
                "args: [/usr/local/bin/etcd, --name=a, '--listen-client-urls=URL']",
                "env:~- name: ETCD_LISTEN_CLIENT_URLS~  value: URL~- {name: ETCD_NAME, value: a}",
                "command: [etcd, --name=a]~env:~- name: ETCD_LISTEN_CLIENT_URLS~  valueFrom:~    fieldRef: {fieldPath: x}",
                "command: [etcd, --name=a, '--listen-client-urls=$(U)']~env: [{name: U, value: 'URL'}]",
                "command: [sh, -c, 'exec etcd --name a --listen-client-urls URL --client-cert-auth=false']",
                "command: [sh, -c, \"exec etcd --name a --listen-client-urls=\\\"URL\\\"\"]",
                "command:~- /bin/sh~- -ec~- |~  exec etcd --name=a \\~    --listen-client-urls='URL'~name: etcd"
            })
    void eachWayToGiveASettingIsEditedAndCanBeEmptied(String container) throws NotInControl {
        Editor closed = edit(pod(container), CLOSE).after();

        CLOSE.forEach((key, value) ->
                assertThat(closed.deployment().settings().value(key)).isEqualTo(value));
        assertThat(closed.deployment().settings().name()).isEqualTo("a");
        assertThat(closed.deployment().problems()).isEmpty();
        assertThat(closed.deployment().hostPath(FOLDER + "/x")).isEqualTo(FOLDER + "/x");
        assertThat(closed.set(Map.of("listen-client-urls", "", "client-cert-auth", ""))
                        .after()
                        .deployment()
                        .settings()
                        .differences(closed.deployment().settings()))
                .containsExactly("client-cert-auth", "listen-client-urls");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a b/c", "/$(U)/$$/`id`", "/a\"b'c\\/d", "/a: #b, {c}/d", "/a\n- --force-new-cluster/d"})
    void anyTextStaysOneValue(String path) throws NotInControl {
        for (String container : List.of(
                "command:~- etcd~- --cert-file=/x~env: [{name: U, value: u}]",
                "command: [sh, -c, 'etcd --cert-file /x']")) {
            Settings after = edit(pod(container), Map.of("cert-file", path))
                    .after()
                    .deployment()
                    .settings();

            assertThat(after.all()).containsOnlyKeys("cert-file");
            assertThat(after.value("cert-file")).isEqualTo(path);
        }
    }

    @Test
    void jsonStaysJson() throws NotInControl, IOException {
        JsonNode container = new ObjectMapper().readTree(edited("""
                {"spec": {"hostNetwork": true, "containers": [{
                  "command": ["etcd", "--listen-client-urls=http://0.0.0.0:2379"],
                  "livenessProbe": {"grpc": {"port": 2379}}
                }]}}""", CLOSE)).at("/spec/containers/0");

        assertThat(container.at("/livenessProbe/httpGet/port").intValue()).isEqualTo(2381);
        assertThat(container.at("/livenessProbe").has("grpc")).isFalse();
        assertThat(container.at("/volumeMounts/0/readOnly").booleanValue()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "httpGet: {port: client, path: /version}",
                "httpGet: {host: localhost, port: 2379, path: /health}",
                "grpc:~    port: 2379~  periodSeconds: 3",
                "exec:~    command: [etcdctl, endpoint, health]",
                "exec:~    command:~    - sh~    - -ec~    - ETCDCTL_API=3 etcdctl --endpoints=http://[127.0.0.1]:2379 get foo",
                "exec: {command: [curl, -f, 'localhost:2379/health']}"
            })
    void aProbeMovesOnlyWhenItsPortCloses(String probe) throws NotInControl {
        Editor.Edit kept = edit(probed(probe), Map.of("cert-file", FOLDER + "/server.pem", "client-cert-auth", "true"));
        Deployment closed = kept.after().set(CLOSE).after().deployment();

        assertThat(kept.after().deployment().probes())
                .extracting(found -> found.url().port())
                .containsExactly(2379);
        assertThat(closed.settings().value("listen-metrics-urls")).isEqualTo("http://127.0.0.1:2381");
        assertThat(closed.probes())
                .extracting(found -> found.url().toString())
                .containsExactly("http://127.0.0.1:2381");
        assertThat(closed.configuration().editable(MANIFEST)).doesNotContain("/version", "exec", "grpc");
    }

    @Test
    void aTcpProbeNeedsNoMove() throws NotInControl {
        assertThat(edited(probed("tcpSocket: {host: 127.0.0.1, port: 2379}"), CLOSE))
                .contains("tcpSocket")
                .doesNotContain("metrics");
    }

    @Test
    void anHttpsProbeMovesOnceCertificatesAreDemanded() throws NotInControl {
        String manifest = probed("httpGet: {host: 127.0.0.1, port: 2379, path: /health, scheme: HTTPS}")
                .replace("http:", "https:");

        assertThat(edited(manifest, Map.of("trusted-ca-file", FOLDER + "/ca.pem")))
                .contains("port: 2381, path: /health, scheme: \"HTTP\"");
    }

    @Test
    void aMetricsPortIsReusedOrElseAFreeOneIsTaken() throws NotInControl {
        String manifest = probed("httpGet: {port: 2379, path: /health}");
        Deployment busy = find(Map.of(
                MANIFEST,
                manifest,
                "%ports",
                "094D,094E,",
                "%kubelet",
                kubelet("--pod-manifest-path /etc/kubernetes/manifests/")));

        assertThat(new Editor(busy, FOLDER)
                        .set(CLOSE)
                        .after()
                        .deployment()
                        .probes()
                        .get(0)
                        .url()
                        .port())
                .isEqualTo(2383);
        assertThat(edited(manifest.replace("[etcd,", "[etcd, '--listen-metrics-urls=http://0.0.0.0:9379',"), CLOSE))
                .contains("port: 9379")
                .doesNotContain("2381");
        assertThat(edited(manifest.replace("hostNetwork: true", "hostNetwork: false"), CLOSE))
                .contains("http://0.0.0.0:2381")
                .doesNotContain("host\"");
    }

    @Test
    void whatCannotBeDoneIsRefusedWithItsPlace() {
        Map.of(
                        probed("exec: {command: [/check.sh]}"),
                        "livenessProbe at " + MANIFEST + ":9 runs a command",
                        probed("httpGet: {port: 2379}").replace("3.5.16", "3.2.21"),
                        "no metrics port",
                        pod("command: [sh, -c, 'exec env -i etcd']"),
                        "would not override",
                        pod("command: [etcd]~name: a~name: b"),
                        "name is there twice",
                        pod("command: [etcd]~volumeMounts: [{name: x, mountPath: /etc}]")
                                + "  volumes: [{name: x, emptyDir: {}}]\n",
                        "puts something else at " + FOLDER)
                .forEach((manifest, said) -> assertThatThrownBy(() -> edit(manifest, CLOSE))
                        .isInstanceOf(NotInControl.class)
                        .hasMessageContaining(said));
    }

    @Test
    void aConfigFileIsEditedBehindItsOwnMount() throws NotInControl {
        Deployment pod = find(Map.of(
                MANIFEST,
                pod(
                                "args: [--config-file=/etcd.yml]~volumeMounts: [{name: c, mountPath: /etcd.yml, subPath: a.yml}]~livenessProbe: {httpGet: {host: 127.0.0.1, port: 2379}}")
                        + "  volumes: [{name: c, hostPath: {path: /srv}}]\n",
                "/srv/a.yml",
                "listen-client-urls: " + OPEN + "\n"));
        Map<String, Blob> written = new Editor(pod, FOLDER).set(CLOSE).written();

        assertThat(written.get("/srv/a.yml").text()).contains("listen-metrics-urls", "https://");
        assertThat(written.get(MANIFEST).text()).contains("port: 2381", FOLDER).doesNotContain("--cert-file");
    }

    @Test
    void aCopyBesideTheManifestIsReportedAndBlocksAChange() {
        String manifest = pod("command: [etcd, --name=a]");
        Deployment pod = find(Map.of(
                MANIFEST,
                manifest,
                "/etc/kubernetes/manifests/a.bak",
                manifest,
                "/etc/kubernetes/manifests/.etcd.yaml.swp",
                manifest,
                "/etc/kubernetes/manifests/old/etcd.yaml",
                manifest));

        assertThat(pod.definition()).contains(MANIFEST);
        assertThat(pod.problems()).extracting(ConfigProblem::where).containsExactly("/etc/kubernetes/manifests/a.bak");
        assertThatThrownBy(pod::requireControl).hasMessageContaining("a.bak defines the same pod");
    }

    @Test
    void theKubeletTellsTheFolder() throws NotInControl {
        Map<String, String> host = new HashMap<>(Map.of(
                "/k/config.yaml",
                "staticPodPath: ../pods",
                "/pods/e",
                pod("command: [etcd, --name=a]"),
                MANIFEST,
                pod("command: [etcd, --name=unused]"),
                "%kubelet",
                kubelet("--config=k/config.yaml")));
        assertThat(find(host).definition()).contains("/pods/e");
        find(host).requireControl();

        host.put("%kubelet", "-");
        assertThatThrownBy(find(host)::requireControl).hasMessageContaining("no running kubelet watches");
    }

    @Test
    void aManifestThatWasLeftOutIsStillFound() throws NotInControl {
        Deployment pod = find(Map.of(ManifestFolder.waiting(MANIFEST), pod("command: [etcd, --name=a]")));

        assertThat(pod.settings().name()).isEqualTo("a");
        assertThat(new Editor(pod, FOLDER).set(CLOSE).written()).containsOnlyKeys(MANIFEST);
    }

    @ParameterizedTest
    @CsvSource({
        "/var/lib/rancher/rke2/agent/pod-manifests/etcd.yaml, kube-system, RKE2",
        "/etc/kubernetes/manifests/etcd-pod.yaml, openshift-etcd, cluster-etcd-operator"
    })
    void anOwnedPodTakesNoStepEvenOfCertificatesAlone(String path, String namespace, String owner) {
        Deployment pod = find(Map.of(
                path, pod("command: [etcd, --name=a]").replace("{name:", "{namespace: " + namespace + ", name:")));

        assertThat(pod.settings().name()).isEqualTo("a");
        assertThatThrownBy(() -> new Editor(pod, FOLDER).set(Map.of()))
                .hasMessageContainingAll(owner, "would overwrite");
    }
}
