package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Disruption;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One cluster's life under write load, from its migration to its way back to plain HTTP. */
class LifeIT {
    @TempDir
    Path folder;

    @Test
    void noWriteIsLost() throws IOException {
        Path application = folder.resolve("application");
        try (Lab lab = Lab.builder()
                        .layout(Layout.FLAGS, Layout.CONFIG_FILE, Layout.DEBIAN)
                        .start();
                Witness witness = Witness.switching(lab.useTls(application), application)) {
            Desk desk = new Desk(lab, folder);
            Path passphrase = Files.writeString(folder.resolve("passphrase"), "correct horse\n");
            desk.plan("--canary", "0s", "--ca-passphrase-file", passphrase.toString());
            desk.shell("mkdir application; cp pki/{ca,client,client-key}.pem application")
                    .expect(0);
            desk.run("migrate").expect(0);
            desk.edit("plaintext: keep", "plaintext: close # as agreed");
            desk.run("migrate").expect(0);
            renew(desk);
            // From here on the folder is what a colleague's clone would be.
            desk.shell("git init -q; git add -A; git clean -qfXd pki; ! git grep -l 'BEGIN PRIVATE KEY' pki")
                    .expect(0);
            assertThat(folder.resolve("pki/m3-key.pem")).doesNotExist();
            replaceTheThirdMember(desk);
            lab.assertMutualTls(application);

            Path next = folder.resolve("next");
            Tool.run("certs", "issue", "-f", desk.planFile().toString(), "--out", next.toString())
                    .expect(0);
            desk.run("rotate", "--certs", next.toString()).expect(0);
            desk.shell("cp next/{ca,client,client-key}.pem application").expect(0);
            desk.run("rotate", "--drop-old-ca").expect(0);

            changeThePolicy(desk);
            handOver(desk);
            renew(desk);
            lab.assertMutualTls(application);
            assertThat(lab.must(1, "find /etc -name '*etcdtls.*'")).isEmpty();

            Files.delete(folder.resolve("plan.yaml.journal"));
            assertThat(desk.run("revert").expect(0).words()).contains("will be cut off", "10.77.0.1");
            assertThat(desk.peerUrls()).hasSize(3).allMatch(url -> url.startsWith("http://"));
            assertThat(lab.must(2, "find /etc -name '*-key.pem'")).isEmpty();

            // Undoing the revert would close plaintext, where the witness now writes.
            desk.edit("canary: 0s", "canary: 2s");
            assertThat(desk.run("rollback").expect(3).words()).contains("error plaintext-client", "10.77.0.1");
            assertThat(witness.finish().lost()).isZero();
        }
    }

    /** Settings, a name and an address from the plan, a revocation, and an edit of the operator's own. */
    private static void changeThePolicy(Desk desk) throws IOException {
        Lab lab = desk.lab();
        String moved = lab.address(2).replaceFirst("\\d+$", "42");
        lab.must(2, "ip address add " + moved + "/24 dev eth0");
        desk.edit(
                "\ncertificates:", "\nsettings: {tls-min-version: TLS1.2}\ncertificates:\n  names: [etcd.example.com]");
        desk.edit("host: m2", "host: m2\n    address: " + moved);
        desk.run("migrate").expect(0);
        assertThat(lab.etcdctl("member", "list").expect(0).out()).contains("https://" + moved + ":2380");
        desk.shell("openssl x509 -in next/m1.pem -noout -checkhost etcd.example.com | grep 'does match'")
                .expect(0);
        // The witness knows the first address only.
        desk.edit("address: " + moved, "address: " + lab.address(2));
        desk.run("migrate").expect(0);

        String plan = desk.planFile().toString();
        Tool.run("certs", "issue", "-f", plan, "--client", "billing").expect(0);
        assertThat(Tool.run("certs", "revoke", "-f", plan, "billing", "--yes")
                        .expect(0)
                        .words())
                .contains("refused a handshake");

        lab.must(
                1,
                "printf '[Service]\\nEnvironment=ETCD_SNAPSHOT_COUNT=7000\\n' >/etc/systemd/system/etcd.service.d/count.conf; systemctl daemon-reload");
        desk.run("restart").expect(0);
        assertThat(lab.must(1, "tr '\\0' ' ' </proc/$(systemctl show -P MainPID etcd)/environ"))
                .contains("ETCD_SNAPSHOT_COUNT=7000");
    }

    private static void renew(Desk desk) {
        String leaf = "cat /etc/etcdtls/m3/server.pem";
        String before = desk.lab().must(3, leaf);
        assertThat(desk.run("rotate").expect(0).words()).contains("0 restarts");
        assertThat(desk.lab().must(3, leaf)).isNotEqualTo(before);
    }

    /** Its host comes back as from a new image: nothing of ours, and files that say http. */
    private static void replaceTheThirdMember(Desk desk) throws IOException {
        Lab lab = desk.lab();
        lab.must(
                3,
                "systemctl stop etcd; rm -r /var/lib/etcdtls /etc/etcdtls /etc/systemd/system/etcd.service.d; systemctl daemon-reload");
        assertThat(desk.run("enroll", "--host", "m3").expect(3).words()).contains("etcdctl member remove");
        lab.changeMembers(
                "remove",
                lab.etcdctl("member", "list").expect(0).out().replaceAll("(?s).*?(\\w+), started, m3.*", "$1"));
        desk.plan();
        assertThat(Files.readString(desk.planFile()))
                .contains("plaintext: close # as agreed")
                .doesNotContain("name: m3");

        assertThat(desk.run("enroll", "--host", "m3").expect(3).words())
                .contains("/var/lib/etcd/data", "holds the data");
        lab.must(3, "rm -r /var/lib/etcd/data");
        // An older copy of the plan must not bring the new member up with plaintext open.
        desk.edit("plaintext: close", "plaintext: keep");
        desk.run("enroll", "--host", "m3").expect(0);
        desk.run("rollback").expect(0);
        assertThat(lab.must(3, "find /etc -name '*etcdtls*'")).isEmpty();
        String command =
                desk.run("enroll", "--host", "m3").expect(0).out().replaceAll("(?s).*etcdctl member (.*?)\n.*", "$1");
        desk.plan("--canary", "0s");
        assertThat(Files.readString(desk.planFile())).contains("# as agreed", "name: \"m3\"");
        lab.changeMembers(command.split(" "));
        assertThat(desk.run("enroll", "--host", "m3").expect(0).words()).contains("m3 has its certificates");
        lab.must(3, "systemctl start etcd");
        lab.awaitHealthy();
        assertThat(desk.run("rollback").expect(3).words()).contains("it has joined since");
    }

    private void handOver(Desk desk) {
        Lab lab = desk.lab();
        Disruption before = Disruption.of(lab);
        assertThat(desk.run("handover").expect(3).words()).contains("do not set peer-cert-file");
        Tool.run(
                        "export",
                        "-f",
                        desk.planFile().toString(),
                        "--out",
                        folder.resolve("export").toString())
                .expect(0);
        for (int n = 1; n <= lab.members(); n++) {
            desk.shell("! grep -r 'PRIVATE KEY' export || exit 1; cp -r export/m" + n + "/. " + lab.root(n))
                    .expect(0);
        }
        desk.run("handover").expect(0);
        Disruption.of(lab).since(before).assertRestarts(0);
        lab.restartEveryMember();
    }
}
