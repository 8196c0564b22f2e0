package io.etcdtls.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lab.Lab;
import io.etcdtls.lab.OpensslPki;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RbacIT {
    private static final String PASSWORD = "s3cret of root";

    @Test
    void rightsAreProvedFirstAndLastOnceCertificatesNameUsers(@TempDir Path folder) throws IOException {
        try (Lab lab = Lab.builder()
                .settings((n, settings) -> settings.put("bcrypt-cost", "4"))
                .start()) {
            Desk desk = new Desk(lab, folder);
            OpensslPki pki = OpensslPki.sound(desk.pki(), 3);
            String root = Files.writeString(folder.resolve("root.password"), PASSWORD + "\n")
                    .toString();
            String app =
                    Files.writeString(folder.resolve("app.password"), "weak\n").toString();
            lab.etcdctl("user", "add", "root:" + PASSWORD).expect(0);
            lab.etcdctl("user", "add", "app:weak").expect(0);
            lab.etcdctl("auth", "enable").expect(0);
            List<String> before = lab.fingerprint();

            desk.plan("--certs", pki.folder().toString(), "--plaintext", "close", "--canary", "0s");
            desk.assertRefused("error etcd-rights", "--user");
            assertThat(Desk.words(desk.run("migrate", "--user", "app", "--password-file", app)
                            .expect(3)))
                    .contains("error etcd-rights", "root role");
            assertThat(Desk.words(desk.run("migrate", "--user", "root", "--password-file", app)
                            .expect(3)))
                    .contains("authentication failed");
            pki.member(1).commonName("app").issue();
            assertThat(Desk.words(desk.run("migrate", "--user", "root", "--password-file", root)
                            .expect(3)))
                    .contains("error server-cn", "which is an etcd user");
            pki.member(1).issue();
            lab.assertUnchanged(before);

            // The client certificate names "client", who is no user, so only the password can carry this run.
            assertThat(Desk.words(desk.run("migrate", "--user", "root", "--password-file", root)
                            .expect(0)))
                    .contains("gateway-cn")
                    .doesNotContain(PASSWORD);
            assertThat(desk.shell("grep -rlF '" + PASSWORD + "' .").out()).isEqualTo("./root.password\n");
            assertThat(desk.etcdctl(desk.url("https", 1), "put", "k", "v").err())
                    .contains("permission denied");

            pki.openssl("req", "-new", "-key", "client-key.pem", "-subj", "/O=apps", "-out", "nameless.csr");
            pki.openssl(
                    "x509",
                    "-req",
                    "-in",
                    "nameless.csr",
                    "-CA",
                    "ca.pem",
                    "-CAkey",
                    "ca-key.pem",
                    "-out",
                    "nameless.pem");
            assertThat(logInThroughGateway(desk, "client.pem")).contains(" 400 ", "CommonName");
            assertThat(logInThroughGateway(desk, "nameless.pem")).contains(" 200 ", "token");

            // From here the certificate alone is root.
            pki.leaf("client").commonName("root").usage("clientAuth").issue();
            lab.assertMutualTls(pki.folder());
            assertThat(desk.run("migrate").expect(0).out())
                    .contains("Nothing to do")
                    .doesNotContain("etcdctl");
            assertThat(Tool.run(
                                    "certs",
                                    "issue",
                                    "-f",
                                    desk.planFile().toString(),
                                    "--csr",
                                    "--client",
                                    "app",
                                    "--client",
                                    "billing")
                            .expect(0)
                            .words())
                    .contains("etcdctl user add billing --no-password")
                    .doesNotContain("user add app");
            desk.run("rollback", "--user", "root", "--password-file", root).expect(0);
            lab.assertUnchanged(before);
        }
    }

    private static String logInThroughGateway(Desk desk, String certificate) {
        return desk.shell("cert=" + certificate + "\n" + """
                body='{"name":"app","password":"weak"}'
                printf 'POST /v3/auth/authenticate HTTP/1.0\\r\\nContent-Length: %s\\r\\n\\r\\n%s' ${#body} "$body" |
                  openssl s_client -quiet -connect m1:2379 -CAfile pki/ca.pem -cert pki/$cert -key pki/client-key.pem
                """).out();
    }
}
