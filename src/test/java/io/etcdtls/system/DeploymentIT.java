package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.Script;
import io.etcdtls.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeploymentIT {
    @TempDir
    Path folder;

    @Test
    void aServiceTakesThePlansTlsFolderAndListsTheUnitsTiedToIt() throws IOException {
        try (Lab lab = Lab.builder().members(1).start()) {
            Desk desk = new Desk(lab, folder);
            desk.plan("--allow-downtime");
            Files.writeString(desk.planFile(), "hosts: {tls-folder: /etc/new/tls}\n", StandardOpenOption.APPEND);
            List<String> before = lab.fingerprint();
            desk.run("migrate").expect(0);
            assertThat(lab.must(1, "ls /etc/new/tls/m1").lines()).contains("peer-key.pem", "etcdtls.env");
            desk.assertRollsBackTo(before);

            lab.must(1, """
                    set -e
                    unit() { printf '[Unit]\\n%s\\n[Service]\\nExecStart=/bin/sleep 1d\\n' "$2" >"/etc/systemd/system/$1.service"; }
                    unit requires Requires=etcd.service; unit 'bound\\x2dto' BindsTo=etcd.service
                    unit indirect PartOf=requires.service; unit wants Wants=etcd.service; unit stopped Requires=etcd.service
                    systemctl daemon-reload; systemctl start requires 'bound\\x2dto' indirect wants
                    """);
            Script ask = Deployments.read(StartedBy.service("etcd"), HostFile::absent, Optional.empty())
                    .dependents();

            assertThat(lab.must(1, ask.text()).lines())
                    .containsExactlyInAnyOrder(
                            "dependent requires.service",
                            "dependent bound\\x2dto.service",
                            "dependent indirect.service");
        }
    }
}
