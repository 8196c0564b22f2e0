package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A healthy cluster that is hard to ask: RBAC with short-lived tokens, a host whitelist, and sudo's I/O log. */
class GuardedClusterIT {
    @TempDir
    Path folder;

    @Test
    void isMigratedWithNoSecretSpiltAndNeverTakenForDown() throws IOException {
        try (Lab lab = Lab.builder()
                .settings((n, settings) -> {
                    settings.put("bcrypt-cost", "4");
                    settings.put("auth-token-ttl", "1");
                })
                .start()) {
            Desk desk = new Desk(lab, folder);
            String password =
                    Files.writeString(folder.resolve("password"), "secret\n").toString();
            String wrong = Files.writeString(folder.resolve("wrong"), "guess\n").toString();
            lab.must(2, "echo ETCD_HOST_WHITELIST=etcd.example.com >>/etc/default/etcd; systemctl restart etcd");
            lab.etcdctl("user", "add", "root:secret").expect(0);
            lab.etcdctl("auth", "enable").expect(0);

            lab.must(1, "echo 'Defaults log_output' >/etc/sudoers.d/record");
            assertThat(Desk.words(Tool.run("audit", "--host", "m1").expect(3))).contains("!log_output");

            lab.must(1, "echo 'Defaults log_input, !compress_io' >/etc/sudoers.d/record");
            desk.plan("--user", "root", "--password-file", password);
            Files.writeString(
                    desk.planFile(),
                    Files.readString(desk.planFile()).replaceAll("(?m)^settle:.*\n", "") + "settle: 2s\n");
            desk.run("migrate", "--user", "root", "--password-file", password).expect(0);
            String key = Base64.getEncoder()
                    .encodeToString(Files.readAllBytes(desk.pki().resolve("m1-key.pem")));
            assertThat(lab.must(1, "find /var/log/sudo-io -name stdin -exec cat {} +"))
                    .contains("base64 -d")
                    .doesNotContain(key);

            List<String> before = lab.fingerprint();
            assertThat(Desk.words(rescue(wrong).expect(3))).contains("Nothing proves", "authentication failed");
            lab.assertUnchanged(before);

            // A port that serves gRPC alone cannot tell two schemes apart.
            lab.must(3, """
        printf '%s\\n' ETCD_LISTEN_CLIENT_HTTP_URLS=http://127.0.0.1:2381 ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379 >>/etc/etcdtls/m3/etcdtls.env
        systemctl restart etcd
        """);
            assertThat(rescue(password).expect(0).out()).contains("nothing to rescue");

            // An ordinary user's etcd, on a host whose member is stopped.
            lab.must(3, """
                    systemctl stop etcd; useradd guest
                    setsid setpriv --reuid guest etcd --name m3 --data-dir /tmp/guest </dev/null >/dev/null 2>&1 &
                    until (: <>/dev/tcp/127.0.0.1/2379) 2>/dev/null; do kill -0 $! || exit; sleep 0.1; done
                    """);
            assertThat(Desk.words(Tool.run("audit", "--host", "m3", "--user", "root", "--password-file", password)
                            .expect(3)))
                    .contains("the password was not sent");
        }
    }

    private Result rescue(String password) {
        return Tool.run(
                "rescue",
                "--host",
                "m1",
                "--host",
                "m2",
                "--host",
                "m3",
                "--user",
                "root",
                "--password-file",
                password,
                "--certs",
                folder.resolve("pki").toString(),
                "--work-folder",
                folder.toString(),
                "--yes");
    }
}
