package io.etcdtls.deployment.compose;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Stop;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.FakePrograms;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Script;
import io.etcdtls.survey.MemoryHosts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ComposeTest {
    private static final String MAIN = "/srv/app/compose.yaml";
    private static final String OVERRIDE = "/srv/app/compose.override.yaml";
    private static final String UNIT = "/etc/systemd/system/app.service";
    private static final String FOLDER = "/etc/etcdtls/a";
    private static final String ID = "ab".repeat(32);
    private static final String SERVICE = """
            # Ours.
            services:
              etcd:
                image: etcd:v3.5.16
                volumes:
                  - ./data:/data  # fast
                environment:
                  ETCD_NAME: a
                  ETCD_DATA_DIR: /data
                  ETCD_LISTEN_PEER_URLS: http://0.0.0.0:2380
            """;
    private static final Map<String, String> TLS =
            Map.of("listen-peer-urls", "https://0.0.0.0:2380", "peer-key-file", FOLDER + "/$key.pem");

    private final Map<String, String> host = new HashMap<>(Map.of(MAIN, SERVICE));

    private HostFiles files() {
        return MemoryHosts.files(host);
    }

    private Deployment only() {
        List<Deployment> found = Deployments.find(files());
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    /** Makes the change, which the editor proves by reading again, and gives the paths that it wrote. */
    private Set<String> secure(Deployment deployment) throws NotInControl {
        Map<String, Blob> written = new Editor(deployment, FOLDER).set(TLS).written();
        written.forEach((path, content) -> host.put(path, content.text()));
        return written.keySet();
    }

    private void answer(String text, String... command) {
        host.put(
                "%?"
                        + Base64.getUrlEncoder()
                                .encodeToString(String.join("\0", command).getBytes(UTF_8)),
                text);
    }

    /** The deployment of a process whose container was made from {@link #SERVICE}, in these files. */
    private Deployment running(String configFiles) {
        return running(configFiles, "2.26.1", "");
    }

    /** @param mounts more of them, each with a comma in front */
    private Deployment running(String configFiles, String compose, String mounts) {
        host.put("/run/docker/plugins", "");
        answer("""
                {"Id": "%s", "Image": "sha256:1", "Created": "2001-01-01T00:00:00Z", "HostConfig": {"NetworkMode": "app_default"},
                 "Mounts": [{"Source": "/srv/app/data", "Destination": "/data", "RW": true}%s],
                 "Config": {"Image": "etcd:v3.5.16", "Labels": {"com.docker.compose.project": "app", "com.docker.compose.service": "etcd",
                   "com.docker.compose.project.working_dir": "/srv/app", "com.docker.compose.project.config_files": "%s",
                   "com.docker.compose.version": "%s"}}}
                """.formatted(ID, mounts, configFiles, compose), "docker", "inspect", "--format", "{{json .}}", ID);
        answer("sha256:1", "docker", "image", "inspect", "--format", "{{.Id}}", "--", "etcd:v3.5.16");
        StartCommand command = new StartCommand(List.of(new SourceText("etcd", "")), Map.of());
        return Deployments.of(
                        new EtcdProcess(7, 1, Instant.EPOCH, "0:0", "", true, "/", command, ID, true),
                        StartedBy.UNKNOWN,
                        files())
                .orElseThrow();
    }

    private static String restart(Deployment deployment) {
        return deployment
                .activate(new Activation(
                        List.of(), true, true, "/state", Duration.ofSeconds(30), Optional.empty(), Stop.GRACEFUL))
                .text();
    }

    @Test
    void mergesFilesAndVariablesInComposesOrder() {
        host.put("/srv/app/.env", "NAME=a\nETCD_HEARTBEAT_INTERVAL=50\nDISK=../disk\n");
        host.put("/srv/app/etcd.env", "ETCD_NAME=loses\nETCD_SNAPSHOT_COUNT=\"7\" # few\n");
        host.put(
                "/srv/app/base/common.yml",
                "services: {base: {image: 'etcd:v3.4.2', user: '1001', volumes: ['./tls:/tls:ro']}}");
        host.put("/srv/app/docker-compose.yml", "ignored: as compose.yaml comes first");
        host.put(MAIN, """
                x-common: &common
                  env_file: [etcd.env, {path: absent.env, required: false}]
                services:
                  web: {image: nginx}
                  etcd:
                    <<: *common
                    extends: {file: base/common.yml, service: base}
                    command: etcd --data-dir=/old
                    environment: [ETCD_NAME=$NAME, ETCD_HEARTBEAT_INTERVAL, ETCD_LOGGER=zap]
                    volumes: ["store:/data", "/old:/wal"]
                """);
        host.put(OVERRIDE, """
                services:
                  etcd:
                    command: [etcd, --data-dir, "${DATA:-/data}"]
                    environment: {ETCD_LOGGER: !reset null}
                    volumes: [{type: bind, source: $DISK, target: /wal}]
                """);

        Deployment service = only();

        assertThat(service.settings().all().keySet())
                .containsExactly("data-dir", "heartbeat-interval", "name", "snapshot-count");
        assertThat(Stream.of("data-dir", "heartbeat-interval", "name", "snapshot-count")
                        .map(service.settings()::value))
                .containsExactly("/data", "50", "a", "7");
        assertThat(service.settings().where("snapshot-count", "")).isEqualTo("/srv/app/etcd.env:2");
        assertThat(Stream.of("/tls/x", "/wal", "/data").map(service::hostPath))
                .containsExactly("/srv/app/base/tls/x", "/srv/disk", "/var/lib/docker/volumes/app_store/_data");
        assertThat(service.user()).isEqualTo("1001:0");
        assertThat(service.problems()).isEmpty();
    }

    @Test
    void anOverrideFileTakesTheChangeAndNoticesWhatItHides() throws NotInControl {
        assertThat(secure(running(MAIN))).containsExactly(OVERRIDE);
        assertThat(host.get(OVERRIDE)).contains(FOLDER + ":" + FOLDER + ":ro");
        assertThat(running(MAIN).settings().value("listen-peer-urls")).startsWith("https");
        assertThat(running(MAIN).problems()).isEmpty();

        host.put(MAIN, SERVICE.replace(":2380", ":2390"));
        assertThat(only().problems()).extracting(ConfigProblem::where).containsExactly(MAIN + ":10");

        // Between an undo's files and its restart, the labels name a file that is gone.
        host.remove(OVERRIDE);
        assertThat(running(MAIN + "," + OVERRIDE).problems()).isEmpty();
    }

    @Test
    void aFileThatComposeWasGivenIsEditedInPlace() throws NotInControl {
        host.put("/srv/app/prod.yml", SERVICE.replace("\n", "\r\n"));
        Deployment service = running("/srv/app/prod.yml");

        assertThat(secure(service)).containsExactly("/srv/app/prod.yml");
        assertThat(host.get("/srv/app/prod.yml")).startsWith("# Ours.\r\n").contains("./data:/data  # fast\r\n");
        assertThat(restart(service)).contains("'-p' 'app' '-f' '/srv/app/prod.yml'");
    }

    @Test
    void anOverrideFileThatTheContainerWasMadeWithoutStaysOut() throws NotInControl {
        host.put(OVERRIDE, "services: {etcd: {environment: {ETCD_NAME: development}}}");

        assertThat(running(MAIN).settings().name()).isEqualTo("a");
        assertThat(secure(running(MAIN))).containsExactly(MAIN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "command: etcd --listen-peer-urls http://0.0.0.0:2380 --data-dir /data",
                "command: >\n      etcd\n      --listen-peer-urls=\"http://0.0.0.0:2380\"\n      --data-dir=/data",
                "command: [etcd, --listen-peer-urls, 'http://0.0.0.0:2380', --data-dir=/data]",
                "entrypoint: [sh, -c]\n    command:\n      - exec etcd --listen-peer-urls=http://0.0.0.0:2380 --data-dir=/data",
                "environment:\n      - ETCD_DATA_DIR=/data\n      - ETCD_LISTEN_PEER_URLS=http://0.0.0.0:2380",
                "environment: *shared",
                "environment:\n      <<: *shared\n      ETCD_NAME: a",
                "<<: *whole"
            })
    void editsEveryFormInPlaceAndLeavesAnchorsAlone(String lines) throws NotInControl {
        String head = """
                x-shared: &shared {ETCD_DATA_DIR: /data, ETCD_LISTEN_PEER_URLS: "http://0.0.0.0:2380"}
                x-whole: &whole {environment: *shared}
                x-volumes: &volumes [/data:/data]
                services:
                  etcd:
                    image: etcd
                """;
        host.put("/srv/app/.env", "COMPOSE_FILE=compose.yaml");
        host.put(MAIN, head + "    volumes: *volumes\n    " + lines + "\n# The end.\n");

        assertThat(secure(only())).containsExactly(MAIN);
        assertThat(host.get(MAIN)).startsWith(head).endsWith("# The end.\n");
        TLS.forEach((key, value) -> assertThat(only().settings().value(key)).isEqualTo(value));
    }

    @Test
    void membersThatShareAFileNeedOneEach() throws NotInControl {
        host.put(
                MAIN,
                SERVICE
                        + SERVICE.substring(SERVICE.indexOf("  etcd:"))
                                .replace("  etcd:", "  second:")
                                .replace("NAME: a", "NAME: b"));
        assertThatThrownBy(() -> secure(running(MAIN))).hasMessageContaining("also defines etcd as second");

        host.put("/srv/app/.env", "COMPOSE_FILE=compose.yaml:a.yaml:b.yaml");
        host.put("/srv/app/a.yaml", "services: {etcd: {}}\n");
        host.put("/srv/app/b.yaml", "services: {second: {}}\n");
        assertThat(secure(running(MAIN))).containsExactly("/srv/app/a.yaml");
    }

    @ParameterizedTest
    @CsvSource({
        "image, etcd:v3.6.0",
        "user, '7'",
        "ports, [2379:2379]",
        "volumes, [/other:/data]",
        "network_mode, host",
        "environment, {GOGC: 1}"
    })
    void anEditThatANewContainerWouldTakeIsPending(String key, String value) {
        host.put(
                OVERRIDE,
                "services: {etcd: {%s: %s}}"
                        .formatted(
                                key, value.replaceAll("\\[(.*)]", "['$1']").replace("etcd:v3.6.0", "'etcd:v3.6.0'")));

        assertThat(running(MAIN + "," + OVERRIDE).problems()).anySatisfy(problem -> {
            assertThat(problem.kind()).isEqualTo(ConfigProblem.Kind.PENDING);
            assertThat(problem.message()).contains('"' + key + '"');
        });
    }

    @Test
    void anyEditDuringARunIsNoticed() {
        Deployment surveyed = running(MAIN);
        host.put(MAIN, SERVICE + "    mem_limit: 1m\n");

        assertThat(surveyed.reread(files(), Optional.empty()).problems())
                .extracting(ConfigProblem::where)
                .containsExactly(MAIN + ":11");
    }

    @Test
    void dataOnNoVolumeIsNeverRecreated() {
        host.put(MAIN, SERVICE.replace("DIR: /data", "DIR: /database"));

        assertThat(only().discards("/database").orElseThrow()).contains("on no volume");
        assertThat(only().discards("/data/member")).isEmpty();

        for (String tmpfs : List.of("/data/wal", "[/data/wal:size=1g]")) {
            host.put(MAIN, SERVICE + "    tmpfs: " + tmpfs + "\n");
            assertThat(only().discards("/data/wal").orElseThrow()).contains("tmpfs");
        }
    }

    @Test
    void aUnitGivesTheFilesAndTheVariables() throws NotInControl {
        host.clear();
        host.put("/data/app/stack.yml", SERVICE.replace("NAME: a", "NAME: $MEMBER"));
        host.put(
                UNIT,
                "[Service]\nEnvironment=MEMBER=b TOKEN=secret\nExecStart=/bin/sh -c 'cd /data/app && docker-compose -f stack.yml up -d'\n");

        assertThat(only().settings().name()).isEqualTo("b");
        assertThat(restart(only()))
                .contains("export 'MEMBER=b'", "--force-recreate")
                .doesNotContain("secret");
        assertThat(secure(only())).containsExactly("/data/app/stack.yml");
    }

    @Test
    void anAttachedUnitIsRestartedOnlyIfNothingElseGoesWithIt() throws NotInControl {
        host.put(
                UNIT,
                "[Service]\nWorkingDirectory=/srv/app\nExecStart=/usr/bin/docker compose up\nExecStop=/usr/bin/docker compose down -v\n");
        only().requireControl();
        assertThat(restart(only())).contains("systemctl", "'app.service'").doesNotContain("--force-recreate");

        host.put(MAIN, SERVICE + "  web: {image: nginx}\n");
        assertThatThrownBy(only()::requireControl).hasMessageContaining("other services");

        host.put(MAIN, SERVICE.replace("./data", "named"));
        assertThat(only().discards("/data").orElseThrow()).contains("would drop the volume");
    }

    @ParameterizedTest
    @ValueSource(strings = {"    env_file: gone.env\n", "    user: ${WHO:?}\n", "    extends: etcd\n", "  : ["})
    void whatComposeCannotLoadIsReported(String lines) {
        host.put(MAIN, SERVICE + lines);

        assertThat(running(MAIN).problems()).extracting(ConfigProblem::kind).contains(ConfigProblem.Kind.MALFORMED);
    }

    @ParameterizedTest
    @CsvSource({
        "1.29.2, 1.45, unnamed volume, true",
        "1.27.0, 1.52, up,             true",
        "1.29.2, 1.45, up -V,          false",
        "1.29.2, 1.45, up -d,          false",
        "1.29.2, 1.44, unnamed volume, false",
        "1.26.2, 1.45, unnamed volume, false",
        "2.26.1, 1.45, unnamed volume, false"
    })
    void composeOneIsRefusedWhereItWouldCrashWithEtcdStopped(String compose, String api, String setup, boolean refused)
            throws NotInControl {
        answer(compose, "docker-compose", "version", "--short");
        answer(api, "docker", "version", "--format", "{{.Server.APIVersion}}");
        String mounts = "";
        if (setup.startsWith("up")) {
            host.put(UNIT, "[Service]\nWorkingDirectory=/srv/app\nExecStart=/usr/bin/docker-compose " + setup + "\n");
        } else {
            mounts = ", {\"Name\": \"" + ID + "\", \"Source\": \"/volume\", \"Destination\": \"/wal\"}";
        }
        Deployment member = running(MAIN, compose, mounts);

        if (refused) {
            assertThatThrownBy(member::requireControl).hasMessageContaining("ContainerConfig");
        } else {
            member.requireControl();
            // With this word the script may have Compose drop such volumes.
            assertThat(restart(member).contains("'" + compose + "' 'false'")).isEqualTo(setup.equals("up -d"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Usage: up [options] --no-deps              | false | --renew-anon-volumes etcd
            Usage: up [options] --no-deps              | true  | etcd
            Usage:  docker compose up --no-deps --pull | false | --pull never etcd
            """)
    void eachComposeGetsTheOptionsThatItCanTake(String help, boolean unnamedVolume, String end, @TempDir Path folder)
            throws IOException, InterruptedException {
        Script script = Script.resource(
                ComposeService.class,
                "recreate.sh",
                folder,
                "etcd",
                "etcd:v3.5.16",
                "",
                "1.26.2",
                unnamedVolume,
                30,
                List.of("-p", "app"));
        String compose = "case $* in *--help) echo '" + help + "' ;; *) echo \"$*\" >>\"$SAID\" ;; esac";

        assertThat(FakePrograms.run(script, folder, Map.of("docker-compose", compose, "docker", "exit 1")))
                .isEqualTo("-p app up -d --no-deps --no-build --force-recreate " + end + "\n");
    }
}
