package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** Every playbook migrates its kind of deployment, and rolls it back to the same bytes. */
class PlaybooksIT {
    private static final String INIT_SCRIPT = """
            #!/bin/sh
            set -a; . /etc/default/etcd; set +a
            start-stop-daemon --stop --oknodo --retry 30 --pidfile /run/etcd.pid --exec /usr/bin/etcd
            start-stop-daemon --start --background --chuid etcd --output /var/log/etcd.log \\
              --make-pidfile --pidfile /run/etcd.pid --exec /usr/bin/etcd
            """;

    private static final String AS_K3S = """
            set -e; server=/var/lib/rancher/k3s/server; mkdir -p $server/db/etcd; cp /usr/bin/etcd /usr/local/bin/k3s-server
            tr '\\0' '\\n' </proc/$(cat /run/etcd.pid)/environ | grep -E '^ETCD_(NAME|DATA_DIR|.*_URLS)=' |
              sed -E 's/^ETCD_([^=]*)=/\\L\\1: /; :a; s/^([^:]*)_/\\1-/; ta' >$server/db/etcd/config
            start-stop-daemon --stop --retry 30 --pidfile /run/etcd.pid
            start-stop-daemon --start --background --chdir $server --exec /usr/local/bin/k3s-server -- --config-file db/etcd/config
            """;

    @TempDir
    Path folder;

    private interface Check {
        void on(Desk desk) throws IOException;
    }

    /** These three playbooks differ only in their comments, so one cluster with a member of each kind tries them all. */
    @Test
    void flagsDaemonArgsAndAConfigFileOnMixedVersions() throws IOException {
        assertThat(settings("flags.yaml")).isEqualTo(settings("debian.yaml")).isEqualTo(settings("config-file.yaml"));
        try (Lab lab = Lab.builder()
                .layout(Layout.FLAGS, Layout.DAEMON_ARGS, Layout.CONFIG_FILE)
                .etcd("3.4", "3.5", "3.5")
                .settings((n, settings) -> settings.put("snapshot-count", "7777"))
                .start()) {
            String daemonArgs = lab.must(2, "cat /etc/default/etcd");
            String withoutValues = "sed -E \"s/: +('[^']*'|\\\"[^\\\"]*\\\"|[^ #]+)/:/\" /etc/etcd/etcd.yml";
            List<String> outline = lab.must(3, withoutValues).lines().toList();
            assertThat(outline).contains("listen-client-urls:  # loopback is for cron jobs");

            roundTrip(lab, "flags.yaml", desk -> {
                assertThat(lab.must(1, "tr '\\0' ' ' </proc/" + lab.pid(1) + "/cmdline"))
                        .contains("--snapshot-count 7777");
                assertThat(lab.must(2, "cat /etc/default/etcd")).isEqualTo(daemonArgs);
                assertThat(lab.must(3, withoutValues).lines())
                        .containsSubsequence(outline)
                        .contains("peer-transport-security:");
            });

            Files.copy(lab.root(2).resolve("usr/bin/etcd"), lab.root(1).resolve("usr/bin/etcd.new"));
            lab.must(1, "chmod 755 /usr/bin/etcd.new; mv /usr/bin/etcd.new /usr/bin/etcd");
            assertThat(new Desk(lab, folder).run("restart").expect(0).words()).contains("m1: etcd 3.5");
            assertThat(lab.must(1, "/proc/" + lab.pid(1) + "/exe --version")).contains("Version: 3.5");
        }
    }

    @Test
    void centosOnThreeTwo() throws IOException {
        try (Lab lab = Lab.builder().layout(Layout.CENTOS).etcd("3.2").start();
                Witness witness = Witness.plain(lab)) {
            roundTrip(
                    lab,
                    "centos.yaml",
                    desk -> assertThat(lab.must(1, "cat /etc/etcd/etcd.conf")).doesNotContain("https"));
            assertThat(witness.finish().lost()).isZero();
        }
    }

    @Test
    void aSnapGetsItsFilesBelowItsOwnFolder() throws IOException {
        try (Lab lab =
                Lab.builder().layout(Layout.SNAP).etcd("3.4", "3.5", "3.5").start()) {
            roundTrip(
                    lab,
                    "snap.yaml",
                    desk -> assertThat(lab.must(1, "grep -e -file: /var/snap/etcd/common/etcd.conf.yml")
                                    .lines())
                            .hasSize(6)
                            .allMatch(line -> line.contains("/var/snap/etcd/common/")));
        }
    }

    @Test
    void aTemplateUnitIsChangedForOneInstanceOnThreeThreeAndThreeTwo() throws IOException {
        try (Lab lab =
                Lab.builder().layout(Layout.TEMPLATE).etcd("3.3", "3.2", "3.2").start()) {
            roundTrip(lab, "template-unit.yaml", desk -> {
                assertThat(lab.must(1, "systemctl cat etcd@main")).contains("etcdtls");
                assertThat(lab.must(1, "systemctl cat etcd@other")).doesNotContain("etcdtls");
            });
        }
    }

    @Test
    void etcdTwoGetsASecondPortThroughTheV2Api() throws IOException {
        try (Lab lab = Lab.builder().layout(Layout.DROPIN).etcd("3.2").start()) {
            roundTrip(
                    lab,
                    "coreos-etcd2.yaml",
                    2479,
                    desk -> assertThat(lab.must(1, "tr '\\0' '\\n' </proc/" + lab.pid(1) + "/environ")
                                    .lines())
                            .contains(
                                    "ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379,http://127.0.0.1:4001,https://0.0.0.0:2479"));
        }
    }

    @Test
    void anInitScriptWithoutSystemd() throws IOException {
        try (Lab lab = Lab.builder().start()) {
            for (int n = 1; n <= 3; n++) {
                Files.writeString(lab.root(n).resolve("etc/init.d/etcd"), INIT_SCRIPT);
                lab.must(n, "systemctl mask --now etcd && chmod 755 /etc/init.d/etcd && /etc/init.d/etcd restart");
                String url = "--endpoints=" + lab.address(n) + ":2379";
                Desk.await(
                        "the member is back",
                        () -> lab.etcdctl(url, "endpoint", "health").exit() == 0);
            }
            roundTrip(
                    lab,
                    "restart-command.yaml",
                    desk -> assertThat(lab.must(1, "cat /etc/default/etcd"))
                            .contains("# [member]", "https://10.77.0.11:2380"));

            // With no plan, the script is found, and so is an etcd that has the name and folder of a k3s server.
            lab.must(3, AS_K3S);
            Desk.await(
                    "the member is back",
                    () -> lab.etcdctl("--endpoints=" + lab.address(3) + ":2379", "endpoint", "health")
                                    .exit()
                            == 0);
            assertThat(Desk.words(Tool.run("audit", "--host", "m1")))
                    .contains("restart-command: /etc/init.d/etcd restart", "k3s certificate rotate")
                    .doesNotContain("config-pending", "etcd is not running");
        }
    }

    @Test
    void certificatesOnTheHostsAreUsedWhereTheyLie() throws IOException {
        OpensslPki pki = OpensslPki.sound(folder.resolve("pki"), 3);
        try (Lab lab = Lab.builder().start()) {
            for (int n = 1; n <= 3; n++) {
                Path there = Files.createDirectories(lab.root(n).resolve("etc/pki/etcd"));
                Files.copy(pki.cert("ca"), there.resolve("ca.pem"));
                Files.move(pki.cert("m" + n), there.resolve("m" + n + ".pem"));
                Files.move(pki.key("m" + n), there.resolve("m" + n + "-key.pem"));
                lab.must(n, "chown -R etcd: /etc/pki/etcd");
            }
            roundTrip(
                    lab,
                    "certificates-on-hosts.yaml",
                    desk -> assertThat(lab.must(2, "tr '\\0' '\\n' </proc/" + lab.pid(2) + "/environ")
                                    .lines())
                            .contains(
                                    "ETCD_PEER_KEY_FILE=/etc/pki/etcd/m2-key.pem",
                                    "ETCD_TRUSTED_CA_FILE=/etc/pki/etcd/ca.pem"));
        }
    }

    private static Object settings(String playbook) throws IOException {
        return new Yaml().load(Files.readString(Path.of("playbooks", playbook)));
    }

    private void roundTrip(Lab lab, String playbook, Check migrated) throws IOException {
        roundTrip(lab, playbook, 2379, migrated);
    }

    private void roundTrip(Lab lab, String playbook, int tlsPort, Check migrated) throws IOException {
        Desk desk = new Desk(lab, folder);
        desk.adopt(playbook);
        // The rollback would look for TLS clients for ten seconds.
        Files.writeString(desk.planFile(), "canary: 0s\n", StandardOpenOption.APPEND);
        List<String> before = lab.fingerprint();
        desk.run("migrate").expect(0);
        assertThat(desk.peerUrls()).hasSize(3).allMatch(url -> url.startsWith("https://"));
        for (int n = 1; n <= 3; n++) {
            desk.etcdctl(
                            "https://" + lab.address(n) + ":"
                                    + (lab.version(n).matches("3\\.[34]") ? Goal.DEFAULT_SPARE_PORT : tlsPort),
                            "put",
                            "secure",
                            "1")
                    .expect(0);
            desk.etcdctl(desk.url("http", n), "put", "plain", "1").expect(0);
        }
        migrated.on(desk);
        desk.assertRollsBackTo(before);
    }
}
