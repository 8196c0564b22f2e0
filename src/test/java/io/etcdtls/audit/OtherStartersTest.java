package io.etcdtls.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.FolderFiles;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * etcd under supervisord, init scripts, arguments files and Kubernetes distributions. The expected values are
 * model-labelled. Set-ups that are rebuilt from public reports name their source.
 */
class OtherStartersTest {
    private static final String URLS =
            "--listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379";
    private HostCopy host;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        host = new HostCopy(root);
    }

    private List<Deployment> all() {
        return Deployments.find(new FolderFiles(host.local("/")));
    }

    private Deployment only() {
        assertThat(all()).hasSize(1);
        return all().get(0);
    }

    private void expect(String key, String value, String where) {
        assertThat(only().settings().value(key)).isEqualTo(value);
        assertThat(only().settings().where(key, "nowhere")).startsWith(where);
        assertThat(only().problems()).isEmpty();
    }

    private void expectRefusal(Map<String, String> change, String remedy) {
        assertThatThrownBy(() -> new Editor(only(), "/etc/etcdtls/m1").set(change))
                .isInstanceOfSatisfying(
                        NotInControl.class,
                        e -> assertThat(e.remedy().orElse("")).contains(remedy));
    }

    /** After https://github.com/ran1995ml/Note/blob/HEAD/Kubernetes/template/etcd/etcd-server.ini. */
    @Test
    void supervisordRunsAScriptInItsFolder() {
        host.service("/usr/lib/systemd/system/supervisord.service", "ExecStart=/usr/bin/supervisord -c /srv/s.conf")
                .put("/srv/s.conf", "[supervisord]\n[include]\nfiles = none/*.conf\n  %(here)s/d*/*.in?\n")
                .put(
                        "/srv/d/etcd.ini",
                        "[program:etcd-m1]\ncommand=/opt/etcd/start.sh  ; starts it\ndirectory=/opt/etcd ; here\nuser=etcd\n")
                .put("/srv/d/etcd.ini.bak", "[program:old]\ncommand=etcd\n")
                .put("/opt/etcd/start.sh", "#!/bin/sh\n./etcd --cert-file ./certs/m1.pem\n");

        expect("cert-file", "./certs/m1.pem", "/opt/etcd/start.sh:2");
        assertThat(only().hostPath("./certs/m1.pem")).isEqualTo("/opt/etcd/certs/m1.pem");
        assertThat(only().user()).isEqualTo("etcd");
        expectRefusal(Map.of("name", "x"), "restart-command: supervisorctl -c /srv/s.conf restart etcd-m1");
    }

    @Test
    void supervisordExpandsAndQuotesAsPythonDoes() {
        host.put("/etc/supervisor/supervisord.conf", """
                [supervisord]
                environment=TOP=/srv,ETCD_LOG_LEVEL=debug
                [program:db]
                command: etcd --name %(program_name)s%(process_num)02d
                    ; a comment between the lines
                    --data-dir "%(ENV_TOP)s/a b;100%%" --wal-dir=%(ENV_ELSEWHERE)s
                environment=ETCD_LOG_LEVEL='warn',
                    ETCD_CORS="http://a,http://b"
                """);

        expect("name", "db00", "/etc/supervisor/supervisord.conf:4");
        expect("data-dir", "/srv/a b;100%", "/etc");
        expect("wal-dir", SourceText.UNKNOWN, "/etc");
        expect("log-level", "warn", "/etc/supervisor/supervisord.conf:7");
        expect("cors", "http://a,http://b", "/etc");
    }

    @Test
    void supervisordNeedsQuotesAroundAList() {
        host.put(
                "/etc/supervisord.conf",
                "[supervisord]\n[program:e]\ncommand=etcd\nenvironment=ETCD_CORS=http://a,http://b\n");

        assertThat(host.places(FindingId.CONFIG_MALFORMED)).containsExactly("/etc/supervisord.conf:4");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "start-stop-daemon --start --quiet --chuid etcd:etcd --pidfile /run/e.pid --exec $DAEMON -- $ARGS",
                "start-stop-daemon -S -b -c etcd --startas /bin/sh -- -c \"exec $DAEMON $ARGS >>/var/log/e 2>&1\"",
                "daemon --user etcd --pidfile=/run/e.pid \"$DAEMON $ARGS &\"",
                "daemon --user=etcd +5 $DAEMON $ARGS",
                "daemonize -u etcd -p /run/e.pid $DAEMON $ARGS",
                "su -s /bin/sh etcd -c \"nohup $DAEMON $ARGS\"",
                "runuser -u etcd -- $DAEMON $ARGS",
                "sudo -E -u etcd $DAEMON $ARGS &"
            })
    void anInitScriptStartsItWithItsDefaults(String start) {
        host.put("/etc/default/etcd", "export ETCD_DATA_DIR=/data\nMEMBER=m1\n")
                .put("/etc/init.d/etcd", """
                #!/bin/sh
                stop() { start-stop-daemon --stop --exec /usr/bin/etcd; }
                start()
                {
                    start-stop-daemon --start --test --exec $DAEMON || return 1
                    START
                }
                NAME=$(basename $0); DAEMON=/usr/bin/$NAME
                [ -r /etc/default/$NAME ] && . /etc/default/$NAME
                [ -z "$MEMBER" ] && MEMBER=default
                if [ -n "$CERT" ]; then ARGS="--cert-file $CERT"; else ARGS="--name $MEMBER"; fi
                [ "$MEMBER" = m1 ] || { echo other; ARGS=; }
                [ ! -z "$KEY" ] && ARGS="$ARGS --key-file $KEY"
                if [ "$CA" ]; then ARGS="$ARGS --trusted-ca-file $CA"; fi
                case "$1" in
                  stop) stop ;;
                  start) start ;;
                esac
                """.replace("START", start));

        expect("name", "m1", "/etc/init.d/etcd:6");
        expect("data-dir", "/data", "/etc/default/etcd:1");
        assertThat(only().settings().all()).containsOnlyKeys("name", "data-dir");
        assertThat(only().user()).isEqualTo("etcd");
        expectRefusal(Map.of("name", "x"), "restart-command: /etc/init.d/etcd restart");
    }

    @Test
    void debiansScriptCountsOnlyWithoutItsUnit() {
        host.put("/etc/default/etcd", "ETCD_NAME=m1\nDAEMON_ARGS='" + URLS + "'\n")
                .put(
                        "/etc/init.d/etcd",
                        "#!/bin/sh /lib/init/init-d-script\nDAEMON=/usr/bin/etcd\nset -a\n. /etc/default/etcd\nset +a\n");
        expect("name", "m1", "/etc/default/etcd:1");
        expect("listen-client-urls", "http://127.0.0.1:2379", "/etc/init.d/etcd");

        host.service(HostCopy.UNIT, "ExecStart=/usr/bin/etcd " + URLS);
        assertThat(only().label()).isEqualTo("etcd.service");
    }

    @Test
    void openRcReadsConfDFirstAndEvaluatesTheArguments() {
        host.put("/etc/conf.d/etcd", "MEMBER=m1\n").put("/etc/init.d/etcd.a", """
                #!/sbin/openrc-run
                : ${MEMBER:=other} ${DATA:="/var/lib/$RC_SVCNAME"}
                command=/usr/bin/etcd
                command_args="--name '$MEMBER' --data-dir $DATA"
                command_user=etcd:etcd
                depend() { need net; }
                start_pre() { export ETCD_LOG_LEVEL=warn; }
                """);

        expect("name", "m1", "/etc/init.d/etcd.a");
        expect("data-dir", "/var/lib/etcd.a", "/etc/init.d/etcd.a");
        expect("log-level", "warn", "/etc/init.d/etcd.a:7");
        assertThat(only().user()).isEqualTo("etcd");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "exec etcd $(cat /etc/args)",
                "etcd `cat /etc/args`",
                "etcd $(</etc/args)",
                "etcd $(grep -v '^#' /etc/args | xargs)",
                "exec xargs -a /etc/args etcd",
                "xargs etcd </etc/args",
                "cat /etc/args | xargs /usr/bin/etcd",
                "mapfile -t a </etc/args; etcd \"${a[@]}\"",
                "eval \"a=($(<\"/etc/args\"))\"; exec etcd \"${a[@]}\""
            })
    void flagsComeFromAnArgumentsFile(String line) {
        host.service(HostCopy.UNIT, "ExecStart=/opt/run")
                .put("/opt/run", "#!/bin/bash\n" + line + "\n")
                .put("/etc/args", "--data-dir=/d\n--name=m1\n");

        expect("name", "m1", "/etc/args:2");
        assertThat(only().paths()).contains("/etc/args");
        assertThatThrownBy(() -> new Editor(only(), "/f").set(Map.of("name", "x")))
                .hasMessageContaining("/etc/args:2");
    }

    @Test
    void argumentsThatNoFileTellsAreUnknownAndNotTheDefaults() {
        host.service(HostCopy.UNIT, "ExecStart=/opt/run").put("/opt/run", "#!/bin/sh\nexec etcd $(/opt/print-flags)\n");

        expect("listen-client-urls", SourceText.UNKNOWN, "/opt/run:2");
        assertThat(host.audit()).noneMatch(finding -> finding.severity() == Finding.Severity.ERROR);
    }

    /** After https://github.com/canonical/microk8s/blob/HEAD/microk8s-resources/wrappers/run-etcd-with-args. */
    @Test
    void microK8sPutsItsSnapsFoldersIntoTheArguments() throws IOException {
        host.service(
                        "/etc/systemd/system/snap.microk8s.daemon-etcd.service",
                        "ExecStart=/usr/bin/snap run microk8s.daemon-etcd")
                .put("/snap/microk8s/7/meta/snap.yaml", "apps:\n  daemon-etcd: {command: run}\n")
                .put(
                        "/snap/microk8s/7/run",
                        "#!/bin/bash\ndeclare -a flags=\"($(cat $SNAP_DATA/args/etcd))\"\nexec \"$SNAP/etcd\" \"${flags[@]}\"\n")
                .put("/var/snap/microk8s/7/args/etcd", "# A comment.\n--cert-file=${SNAP_DATA}/certs/server.crt\n");
        Files.createSymbolicLink(host.local("/snap/microk8s/current"), Path.of("7"));

        expect("cert-file", "/var/snap/microk8s/7/certs/server.crt", "/var/snap/microk8s/7/args/etcd:2");
        expectRefusal(Map.of(), "microk8s refresh-certs");
    }

    /** After https://github.com/k3s-io/k3s/issues/2550. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k3s  | /var/lib/rancher/k3s  | /etc/systemd/system/k3s.service       | ExecStart=/usr/local/bin/k3s server
            k3s  | /srv/k                | /etc/systemd/system/k3s.service       | ExecStart=/usr/local/bin/k3s server '--data-dir' '/srv/k'
            k3s  | /srv/k                | /etc/rancher/k3s/config.yaml.d/a.yaml | data-dir: /srv/k/
            rke2 | /var/lib/rancher/rke2 | /etc/rancher/rke2/config.yaml         | debug: true
            """)
    void aDistributionsGeneratedConfigIsJudgedAndNeverChanged(String product, String folder, String file, String text) {
        String config = folder + "/server/db/etcd/config";
        host.put(file, text).put(config, """
                name: m1
                listen-client-urls: https://127.0.0.1:2379
                advertise-client-urls: https://127.0.0.1:2379
                client-transport-security: {cert-file: /gone.crt, key-file: /gone.key}
                """);

        expect("name", "m1", config + ":1");
        assertThat(host.places(FindingId.CERT_MISSING)).isNotEmpty();
        expectRefusal(Map.of(), product + " certificate rotate");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 10})
    void aDistributionsCertificateThatEndsIsRenewedByTheDistribution(int daysLeft) {
        Issuer issuer = new Issuer(Optional.empty(), Instant.now().plus(Duration.ofDays(daysLeft - 730)));
        Pair ca = issuer.authority("ca");
        Pair leaf = issuer.leaf(new Issuer.Subject("peer", "m1", List.of("127.0.0.1")), ca);
        host.put("/ca.crt", Certificate.pem(ca.chain()))
                .put("/m1.crt", Certificate.pem(leaf.chain()))
                .put("/m1.key", leaf.key().key().orElseThrow().pem())
                .put("/var/lib/rancher/k3s/server/db/etcd/config", """
                        name: m1
                        listen-client-urls: https://127.0.0.1:2379
                        advertise-client-urls: https://127.0.0.1:2379
                        client-transport-security: {cert-file: /m1.crt, key-file: /m1.key, trusted-ca-file: /ca.crt}
                        """);

        assertThat(host.audit())
                .filteredOn(finding -> finding.id() == FindingId.CERT_VALIDITY)
                .isNotEmpty()
                .allSatisfy(finding -> assertThat(finding.remedy())
                        .contains("k3s certificate rotate")
                        .doesNotContain("etcdtls"));
    }

    @Test
    void aProcessIsTiedToTheProgramWithItsName() {
        host.put(
                "/etc/supervisord.conf",
                "[supervisord]\n[program:e]\ncommand=etcd --name m%(process_num)d\nnumprocs=2\nprocess_name=%(process_num)d\n");
        Function<String, Deployment> starter = name -> Deployments.of(
                        new EtcdProcess(
                                1,
                                1,
                                Instant.EPOCH,
                                "0:0",
                                "",
                                false,
                                "/",
                                new StartCommand(
                                        Stream.of("etcd", "--name", name)
                                                .map(word -> new SourceText(word, "process 1"))
                                                .toList(),
                                        Map.of())),
                        StartedBy.UNKNOWN,
                        new FolderFiles(host.local("/")))
                .orElseThrow();

        assertThatThrownBy(starter.apply("m1")::requireControl)
                .isInstanceOfSatisfying(
                        NotInControl.class,
                        e -> assertThat(e.remedy().orElse("")).contains("restart e:1"));
        assertThat(starter.apply("other").command()).isEmpty();
    }
}
