package io.etcdtls.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Transport;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Connector;
import io.etcdtls.host.Host;
import io.etcdtls.host.NetworkNamespace;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.host.SshConfig;
import io.etcdtls.host.Tunnel;
import io.etcdtls.lab.Lab;
import io.etcdtls.lab.Layout;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import io.etcdtls.lab.Userland;
import io.etcdtls.rollout.Rollout;
import io.etcdtls.survey.Survey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every host is awkward in its own way, and none has Python, Perl, curl or OpenSSL. m1 takes root with an RSA key on
 * port 2222. m2 is reached only through m1, on another address than its peers use, with an ECDSA key. m3 forbids
 * forwarding and takes an encrypted key. m2 and m3 want a sudo password, and every login shell is noisy. m1 and
 * m2 have uutils for coreutils, and m2 has sudo-rs, as Ubuntu does from 25.10.
 */
class SshIT {
    private static final String CONFIG = """
            Host m1
              User root
              Port 2222
              IdentityFile ~/.ssh/rsa
            Host m2
              HostName fd77::12
              ProxyJump m1
              IdentityFile ~/.ssh/ecdsa
            Host m3
              IdentityFile ~/.ssh/locked
            Host *
              User ops
            """;

    @TempDir
    static Path folder;

    private static Lab lab;
    private static Desk desk;

    @BeforeAll
    static void start() throws IOException {
        lab = Lab.builder().layout(Layout.DEBIAN, Layout.SNAP, Layout.TEMPLATE).start();
        Userland.UUTILS.install(lab.root(1));
        Userland.UUTILS.install(lab.root(2));
        Userland.SUDO_RS.install(lab.root(2));
        desk = new Desk(
                lab, folder, Map.of("SSH_AUTH_SOCK", folder.resolve("agent").toString()));
        Files.writeString(lab.sshFolder().resolve("config"), CONFIG);
        Files.writeString(folder.resolve("sudo.password"), "it's $ecret\n");
        desk.shell("cd " + lab.sshFolder() + "\n" + """
                rm id_ed25519*
                ssh-keygen -q -N '' -t rsa -b 2048 -f rsa
                ssh-keygen -q -N '' -t ecdsa -f ecdsa
                ssh-keygen -q -N 'open sesame' -a 2 -t ed25519 -f locked
                cp locked unlocked && ssh-keygen -q -p -P 'open sesame' -N '' -f unlocked
                sed s/locked/unlocked/ config >unattended
                sed -i 's/^m1,[^ ]*/[m1]:2222/' known_hosts
                ssh-keygen -H -f known_hosts && rm known_hosts.old
                """).expect(0);
        furnish(1, "/root", "rsa", "Port 2222");
        furnish(2, "/home/ops", "ecdsa", "ListenAddress fd77::12");
        furnish(3, "/home/ops", "locked", "AllowTcpForwarding no");
        lab.must(2, "echo 'Defaults timestamp_timeout=0' >>/etc/sudoers.d/ops");
        assertThat(desk.shell("ssh m2 'sudo --version; realpath $(command -v install)' 2>&1")
                        .out())
                .contains("sudo-rs", "/usr/local/bin/coreutils");
    }

    private static void furnish(int n, String home, String key, String sshd) throws IOException {
        String listed = Files.readString(lab.sshFolder().resolve(key + ".pub")).strip();
        lab.must(n, "set -e; home=" + home + " key='" + listed + "' sshd='" + sshd + "'\n" + """
                mkdir -p $home/.ssh
                echo "$key" >$home/.ssh/authorized_keys
                echo 'echo Welcome; printf "No mail."; printf "Authorised use only" >&2' >$home/.bashrc
                echo "ops:it's \\$ecret" | chpasswd
                echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops
                echo "$sshd" >/etc/ssh/sshd_config.d/lab.conf
                rm -f /usr/bin/{python*,perl*,curl,openssl}
                systemctl restart ssh
                """);
    }

    @AfterAll
    static void stop() {
        if (lab != null) {
            lab.close();
        }
    }

    @Test
    void migratesOverOpensshAndRollsBackOverSshjWithEtcdsPortsFirewalled() throws IOException {
        Path config = lab.sshFolder().resolve("config");
        List<String> before = lab.fingerprint();
        try (Running agent = Tool.start(Path.of("ssh-agent"), Map.of(), "-D", "-a", folder + "/agent")) {
            Desk.await("the agent listens", () -> Files.exists(folder.resolve("agent")));
            desk.shell("printf '#!/bin/sh\\necho open sesame\\n' | install /dev/stdin askpass\n"
                            + "SSH_ASKPASS=$PWD/askpass SSH_ASKPASS_REQUIRE=force ssh-add " + lab.sshFolder()
                            + "/locked")
                    .expect(0);
            behindFirewall(() -> {
                desk.plan(
                        "--transport",
                        "openssh",
                        "--plaintext",
                        "close",
                        "--canary",
                        "200ms",
                        "--sudo-password-file",
                        folder + "/sudo.password");
                // Only the plan names the transport, and sshj has no such key exchange.
                desk.shell("echo 'KexAlgorithms sntrup761x25519-sha512@openssh.com' >>" + config)
                        .expect(0);
                desk.run("migrate").expect(0);
            });
            lab.assertMutualTls(desk.pki());
            assertThat(desk.shell("grep -rlF '$ecret' .").out()).isEqualTo("./sudo.password\n");
            Files.writeString(config, CONFIG);
            behindFirewall(() -> desk.run("rollback", "--transport", "sshj").expect(0));
            agent.kill();
        } finally {
            Files.writeString(config, CONFIG);
        }
        lab.assertUnchanged(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sshj", "openssh"})
    void aTerminalIsAskedForThePassphraseAndTheSudoPassword(String transport) {
        Result session = desk.shell("tool=" + Tool.LAUNCHER + " transport=" + transport + "\n" + """
                answer() { timeout 120 sh -c "until grep -qs '$1' typescript; do sleep 0.1; done"; echo "$2"; }
                { answer 'assphrase for' 'open sesame'; answer 'sudo password' "$(<sudo.password)"; } |
                  SSH_AUTH_SOCK= script -qfec "$tool audit --host m3 --transport $transport" typescript
                rm typescript
                """);
        assertThat(session.expect(0).out())
                .containsOnlyOnce("assphrase for")
                .containsOnlyOnce("sudo password")
                .contains("m1", "m2")
                .doesNotContain("sesame", "$ecret");
    }

    @Test
    void whatIsMissingIsNamed() throws IOException {
        String wrong =
                Files.writeString(folder.resolve("wrong.password"), "guess\n").toString();
        assertThat(Desk.words(Tool.run("audit", "--host", "m1").expect(3)))
                .contains("host-access", "--sudo-password-file", "encrypted, and no passphrase opened it");
        assertThat(Desk.words(Tool.run("audit", "--host", "m2", "--sudo-password-file", wrong)
                        .expect(3)))
                .contains("sudo did not accept the password");
        assertThat(Desk.words(Tool.run("audit", "--host", "10.77.0.11:2222").expect(3)))
                .contains("is not in known_hosts");
    }

    /** sudo-rs reads past the password, and loses whatever was sent with it. */
    @Test
    void aContainersNetworkIsEnteredThroughSudoRs() throws IOException {
        Connector connector = new Connector(
                new SshConfig(Optional.empty()),
                prompt -> Optional.empty(),
                new Connector.Options(
                        Transport.OPENSSH,
                        Optional.of(folder.resolve("sudo.password")),
                        Duration.ofSeconds(30),
                        false,
                        false));
        long started =
                Long.parseLong(lab.must(2, "awk '{ print $22 }' /proc/1/stat").strip());
        try (Host host = connector.connect("m2", true);
                Tunnel tunnel = Parallel.within(
                        Duration.ofMinutes(1),
                        () -> new NetworkNamespace(host, 1, started).dial(Url.parse("http://127.0.0.1:2379")))) {
            tunnel.getOutputStream().write("GET /version HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            tunnel.getOutputStream().flush();
            assertThat(new String(tunnel.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.0 200");
        }
    }

    /** A migration needs neither of these, but a container and a renewal do. */
    @Test
    void uutilsGivesAFileToAUserWithNoAccountAndSwapsItWhileEtcdRuns() {
        String old = lab.must(1, "echo old | sha256sum").substring(0, 64);
        String next = lab.must(1, "echo new | sha256sum").substring(0, 64);
        Script script = Script.of("set -e; cd $(mktemp -d); mkdir objects tls; set +e")
                .add("echo old >objects/{}; echo new >objects/{}", old, next)
                // The real sync does the work, and this one notes how it was called.
                .add("sync() { echo \"$1\" >>synced; command sync \"$@\"; }")
                .then(apply("", old, ""))
                .then(apply("host", next, old))
                .add("cat tls/key; stat -c '%F %a %u:%g' tls/key; ls -A tls; sort -u synced");
        assertThat(lab.must(1, "PATH=/usr/local/bin:$PATH\n" + script.text()))
                .isEqualTo("new\nregular file 640 4321:4322\nkey\n-d\n");
    }

    private static Script apply(String live, String content, String other) {
        return Script.resource(
                Rollout.class, "apply.sh", ".", "", "", live, "tls/key", content, other, "640", "4321:4322");
    }

    @Test
    void aHostWithBusyBoxSaysWhatItCouldNotCheck() {
        Userland.BUSYBOX.install(lab.root(3));
        try {
            assertThat(Desk.words(audit(Tool.LAUNCHER, Map.of())))
                    .containsOnlyOnce("host-tools")
                    .contains("no chroot and no date and no timeout", "can read its files was not checked");
            // Should chroot fail in a way that no look at the tools foresees, the check itself says so.
            Script readable = Script.resource(Survey.class, "readable.sh", "4321:4321", 1, "/etc/shadow");
            String script = "PATH=/usr/local/bin:$PATH\n" + readable.text();
            assertThat(lab.on(3, script).out()).isEqualTo("missing chroot\n");
            assertThat(lab.on(1, script).out()).isEqualTo("unreadable 0\n");
        } finally {
            lab.must(3, "/bin/rm /usr/local/bin/*");
        }
    }

    @Test
    void theNewestJavaAddsNothingToTheOutput() {
        // An installed launcher has a class archive of its own, and so leaves the one of the other tests alone.
        desk.shell("mkdir -p installed/bin; cp " + Tool.LAUNCHER + " installed/bin; cp -r "
                        + Tool.LAUNCHER.resolveSibling("target/lib") + " installed/lib")
                .expect(0);
        Result audit = audit(
                folder.resolve("installed/bin/etcdtls"),
                Map.of("JAVA_HOME", Tool.newestJava().toString(), "XDG_CACHE_HOME", folder + "/installed/cache"));
        assertThat(audit.err()).isEmpty();
        assertThat(audit.out()).contains("m3").doesNotContain("WARNING");
    }

    private static Result audit(Path launcher, Map<String, String> environment) {
        return Tool.run(
                        launcher,
                        environment,
                        "audit",
                        "--host=m1",
                        "--ssh-config=" + lab.sshFolder().resolve("unattended"),
                        "--sudo-password-file=" + folder.resolve("sudo.password"))
                .expect(0);
    }

    /** The operator reaches the SSH ports of m1 and m3, and nothing else. */
    private static void behindFirewall(Runnable work) {
        for (int n = 1; n <= 3; n++) {
            lab.must(
                    n,
                    "nft 'add table inet lab; add chain inet lab in { type filter hook input priority 0; };"
                            + " add rule inet lab in ip saddr 10.77.0.1 tcp dport != { 22, 2222 } reject with tcp reset;"
                            + " add rule inet lab in ip6 saddr fd77::1 reject'");
        }
        try {
            assertThat(desk.shell("exec 3<>/dev/tcp/m1/2379").err()).contains("refused");
            work.run();
        } finally {
            IntStream.rangeClosed(1, 3).forEach(n -> lab.must(n, "nft delete table inet lab"));
        }
    }
}
