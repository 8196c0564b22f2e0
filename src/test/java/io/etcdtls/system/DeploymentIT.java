package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeploymentIT {
    @TempDir
    Path folder;

    @Test
    void aServiceIsRestartedAloneAndIsKnownWhileItIsDown() throws IOException {
        try (Lab lab = Lab.builder().members(1).start()) {
            lab.must(1, """
                    set -e
                    unit() { printf '[Unit]\\n%s\\nAfter=etcd.service\\n[Service]\\nExecStart=/bin/sleep 1d\\n' "$2" >"/etc/systemd/system/$1.service"; }
                    ln -s "$(systemctl show -P FragmentPath etcd)" /etc/systemd/system/store.service
                    unit requires Requires=store.service; unit 'bound\\x2dto' BindsTo=etcd.service; unit behind 'Requires=bound\\x2dto.service'
                    unit indirect PartOf=requires.service; unit wants Wants=etcd.service; unit stopped Requires=etcd.service
                    sed -i /^ETCD_NAME=/d /etc/default/etcd
                    mkdir -p /etc/systemd/system/etcd.service.d
                    printf '[Service]\\nEnvironment=ETCD_NAME=%%H\\nProtectHome=yes\\n' >/etc/systemd/system/etcd.service.d/site.conf
                    systemctl daemon-reload; systemctl start requires behind indirect wants
                    """);
            String tied = "systemctl show -P MainPID requires 'bound\\x2dto' behind indirect wants";
            String processes = lab.must(1, tied);
            Desk desk = new Desk(lab, folder);
            desk.plan("--allow-downtime", "--canary", "0s");
            Files.writeString(desk.planFile(), "hosts: {tls-folder: /home/tls}\n", StandardOpenOption.APPEND);
            desk.assertRefused(
                    "ProtectHome=yes",
                    "bound\\x2dto.service is bound to etcd.service",
                    "behind.service is bound to etcd.service");
            assertThat(Desk.words(
                            Tool.run(Map.of(), "audit", "-f", desk.planFile().toString(), "-o", "json")))
                    .contains("requires.service is tied", "indirect.service is tied")
                    .doesNotContain("wants.service", "stopped.service");

            desk.edit("/home/tls", "/etc/new/tls");
            List<String> before = lab.fingerprint();
            desk.run("migrate", "--ignore-check", "dependent-unit").expect(0);
            assertThat(lab.must(1, "ls /etc/new/tls/m1").lines()).contains("peer-key.pem", "etcdtls.env");
            desk.assertRollsBackTo(before);
            assertThat(lab.must(1, tied)).isEqualTo(processes);
            assertThat(lab.must(1, "systemctl list-jobs --no-legend")).doesNotContain(".service");

            // No file shows that the link leads into the unit's own /tmp. Only the running process does.
            lab.must(1, """
                    set -e
                    systemctl stop etcd
                    mv /var/lib/etcd /var/lib/kept; ln -s /tmp/etcd /var/lib/etcd
                    printf '[Service]\\nPrivateTmp=yes\\nPermissionsStartOnly=no\\nExecStartPre=/bin/cp -a /var/lib/kept /tmp/etcd\\n' >/etc/systemd/system/etcd.service.d/tmp.conf
                    systemctl daemon-reload; systemctl reset-failed etcd; systemctl start etcd
                    """);
            String process = lab.must(1, "systemctl show -P MainPID etcd");
            assertThat(desk.run("migrate").expect(3).words()).contains("error data-folder", "PrivateTmp=yes");
            assertThat(desk.run("migrate", "--ignore-check", "data-folder", "--ignore-check", "dependent-unit")
                            .expect(3)
                            .words())
                    .contains("would lose etcd's data");
            assertThat(lab.must(1, "systemctl show -P MainPID etcd")).isEqualTo(process);
            lab.must(
                    1,
                    "rm /var/lib/etcd /etc/systemd/system/etcd.service.d/tmp.conf; mv /var/lib/kept /var/lib/etcd; systemctl daemon-reload");

            // With no process to ask, the name comes from the unit, and the release from its program.
            lab.must(1, """
                    set -e
                    systemctl stop etcd
                    printf '#!/usr/bin/python3\\nimport os\\nos.system("id -u >/tmp/ran-as")\\n' | install -o etcd /dev/stdin /opt/etcd
                    printf 'User=root\\nExecStart=\\nExecStart=/opt/etcd\\n' >>/etc/systemd/system/etcd.service.d/site.conf
                    """);
            assertThat(Desk.words(Tool.run(Map.of(), "audit", "--host", "m1", "-o", "json")))
                    .containsPattern("\"member\" ?: ?\"m1\"")
                    .doesNotContain("host-unreachable", "\uFFFD");
            assertThat(lab.must(1, "cat /tmp/ran-as").strip()).isEqualTo("65534");
        }
    }
}
