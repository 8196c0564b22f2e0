package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Transport;
import io.etcdtls.cluster.Url;
import io.etcdtls.lab.Poll;
import io.etcdtls.lab.Result;
import io.etcdtls.lab.Running;
import io.etcdtls.lab.Tool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both transports get in exactly where ssh does, against a real sshd on the loopback of the tests' own network. */
class SshAgreementIT {
    private static final Path WORDS =
            Path.of("src/test/resources/io/etcdtls/host/ssh-setup.sh").toAbsolutePath();
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @TempDir
    static Path shared;

    private static Running agent;
    private final List<Running> started = new ArrayList<>();
    private Path folder;

    @BeforeAll
    static void makeKeys() throws IOException {
        assertThat(System.getenv("ETCDTLS_LAB_STATE"))
                .as("the tests' own namespaces")
                .isNotNull();
        Files.createDirectories(Path.of("/run/sshd"));
        agent = Tool.start(Path.of("ssh-agent"), Map.of(), "-D", "-a", shared + "/agent");
        agent.awaitLine("Agent pid");
        shell(Files.createDirectory(shared.resolve("keys")), """
                for key in host user ca other; do ssh-keygen -q -N '' -t ed25519 -f $key; done
                for key in rsa held{1..8}; do ssh-keygen -q -N '' -t rsa -b 1024 -f $key; done
                ssh-keygen -q -N '' -t ecdsa -f ecdsa
                SSH_AUTH_SOCK=../agent ssh-add held?
                rm held?
                """).expect(0);
    }

    @AfterAll
    static void stopAgent() {
        agent.close();
    }

    @BeforeEach
    void makeFolder() throws IOException {
        folder = Files.createTempDirectory(shared, "setup");
    }

    @AfterEach
    void stop() {
        started.forEach(Running::close);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a known key                      | true
            a hashed name                    | known 127.0.0.1 host; ssh-keygen -H -f known_hosts
            a negation of another name       | known '*,!m9' host
            another port                     | client Port 2222; known [127.0.0.1]:2222 host
            another port, by the bare name   | client Port 2222
            the known one of two host keys   | server HostKey $PWD/host; server HostKey $PWD/ecdsa; known '*' ecdsa
            a host certificate               | authority; certified host -h -n 127.0.0.1
            an RSA host certificate          | authority; certified rsa -h -n 127.0.0.1
            an RSA authority                 | known @cert-authority '*' rsa; CA=rsa certified ecdsa -h -n 127.0.0.1
            a certificate for HostKeyAlias   | authority db; certified host -h -n db; client HostKeyAlias db
            a certificate on another port    | authority [127.0.0.1]:2222; certified host -h -n 127.0.0.1; client Port 2222
            an untrusted CA, a known key     | known @cert-authority '*' other; known '*' host; certified host -h -n 127.0.0.1
            an expired one, a known key      | authority; known '*' host; certified host -h -n 127.0.0.1 -V -2d:-1d
            RevokedHostKeys of others        | client RevokedHostKeys $PWD/other.pub
            a KRL of others                  | ssh-keygen -k -f krl other.pub; client RevokedHostKeys $PWD/krl
            KnownHostsCommand                | touch known_hosts; client KnownHostsCommand /bin/echo %H "$(<host.pub)"
            HostKeyAlgorithms                | server HostKey $PWD/host; server HostKey $PWD/rsa; known '*' host; known '*' rsa; client HostKeyAlgorithms rsa-sha2-256
            the agent's fifth RSA key        | agent; allow held5
            the agent's eighth, named        | agent; allow held8; identity held8.pub
            IdentitiesOnly, a full agent     | agent; client IdentitiesOnly yes
            CertificateFile                  | badge user; client CertificateFile $PWD/badge
            an RSA CertificateFile           | badge rsa; identity rsa; client CertificateFile $PWD/badge
            its key only in the agent        | badge held2; agent; client CertificateFile $PWD/badge
            a -cert.pub beside the key       | badge user; mv badge user-cert.pub
            a -cert.pub of another key       | sign other -n root; mv other-cert.pub user-cert.pub
            an expired -cert.pub             | sign user -n root -V -2d:-1d; server TrustedUserCAKeys $PWD/ca.pub
            variables in paths               | client IdentityFile '${HOME}/..'$PWD/user; client UserKnownHostsFile '${HOME}/..'$PWD/known_hosts
            tokens in paths                  | mv user root@127.0.0.1-22%; client IdentityFile %d/..$PWD/%r@%h-%p%%
            ProxyJump                        | identity user; client Host m1; client ProxyJump gate:2222
            """)
    void everyClientGetsIn(String name, String setup) throws IOException {
        serve(setup);
        ssh().expect(0);
        for (Transport transport : Transport.values()) {
            assertGetsIn(transport);
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            an unknown host          | verification failed | not in known_hosts  | touch known_hosts
            with checking turned off | verification failed | not in known_hosts  | touch known_hosts; client StrictHostKeyChecking no; client NoHostAuthenticationForLocalhost yes
            a changed key            | verification failed | differs             | known 127.0.0.1 other
            a negated name           | verification failed | not in known_hosts  | known '*,!127.0.0.1' host
            a negated authority      | verification failed | not in known_hosts  | authority '*,!127.0.0.1'; certified host -h -n 127.0.0.1
            a key for another port   | verification failed | not in known_hosts  | known [127.0.0.1]:2222 host
            a wrong principal        | verification failed | is not for          | authority; certified host -h -n localhost
            a wrong RSA principal    | verification failed | is not for          | authority; certified rsa -h -n m1
            not for HostKeyAlias     | verification failed | is not for db       | authority; certified host -h -n 127.0.0.1; client HostKeyAlias db
            an expired certificate   | verification failed | has a certificate   | authority; certified host -h -n 127.0.0.1 -V -2d:-1d
            a user's certificate     | verification failed | is a user's         | authority; certified host -n 127.0.0.1
            an untrusted CA          | verification failed | not in known_hosts  | authority; CA=other certified host -h -n 127.0.0.1
            a @revoked key           | verification failed | is revoked          | known 127.0.0.1 host; known @revoked '*' host
            a @revoked CA            | verification failed | is revoked          | authority; known @revoked '*' ca; certified host -h -n 127.0.0.1
            RevokedHostKeys          | verification failed | is revoked          | client RevokedHostKeys $PWD/host.pub
            a KRL                    | verification failed | is revoked          | ssh-keygen -k -f krl host.pub; client RevokedHostKeys $PWD/krl
            a certificate in a KRL   | verification failed | is revoked          | authority; certified host -h -n 127.0.0.1 -z 7; ssh-keygen -k -f krl host-cert.pub; client RevokedHostKeys $PWD/krl
            a missing list           | verification failed | cannot be read      | client RevokedHostKeys $PWD/missing
            a command that fails     | Command failed      | KnownHostsCommand   | client KnownHostsCommand /bin/false
            a command's other key    | verification failed | differs             | touch known_hosts; client KnownHostsCommand /bin/echo %H "$(<other.pub)"
            HostKeyAlgorithms        | no matching host    | rules out           | client HostKeyAlgorithms rsa-sha2-512
            unknown behind ProxyJump | verification failed | not in known_hosts  | identity user; client Host m1; client ProxyJump gate; client HostKeyAlias db
            IdentitiesOnly           | Permission denied   | accepted no key     | agent; allow held1; client IdentitiesOnly yes
            the agent's eighth key   | Too many            | accepted no key     | agent; allow held8
            """)
    void everyClientStaysOut(String name, String sshSays, String sshjSays, String setup) throws IOException {
        serve(setup);
        assertThat(ssh().expect(255).err()).contains(sshSays);
        assertThat(refusal(Transport.SSHJ).problem()).contains(sshjSays);
        assertThat(refusal(Transport.OPENSSH).problem()).contains(sshSays);
    }

    @Test
    void aCertificateWithNoPrincipalsMeansWhatItDoesToTheInstalledSsh() throws IOException {
        serve("authority; certified host -h");
        boolean accepted = !SshTools.atLeast(10, 3);
        ssh().expect(accepted ? 0 : 255);
        for (Transport transport : Transport.values()) {
            if (accepted) {
                assertGetsIn(transport);
            } else {
                assertThat(refusal(transport).problem()).containsIgnoringCase("host key");
            }
        }
    }

    @Test
    void aPostQuantumHostNeedsOpensshAndSshjSaysSo() throws IOException {
        serve("server KexAlgorithms sntrup761x25519-sha512@openssh.com");
        ssh().expect(0);
        assertGetsIn(Transport.OPENSSH);
        Failure refusal = refusal(Transport.SSHJ);
        assertThat(refusal.problem()).contains("sntrup761");
        assertThat(refusal.remedy()).contains("--transport openssh");
    }

    @Test
    void theOperatorsOwnMasterIsUsedAndLeftOpen() throws IOException {
        serve("client ControlPath $PWD/%r");
        started.add(Tool.start(Path.of("ssh"), Map.of(), "-F", folder + "/config", "-MN", "m1"));
        assertThat(Poll.until(PATIENCE, () -> Files.exists(folder.resolve("root"))))
                .isTrue();
        // No new login can succeed now.
        Files.delete(folder.resolve("authorized_keys"));
        assertGetsIn(Transport.OPENSSH);
        ssh().expect(0);
    }

    @ParameterizedTest
    @CsvSource({
        "true",
        "server AllowTcpForwarding no",
        "identity user; client Host m1; client ProxyJump gate",
        "client ControlMaster auto; client ControlPath $PWD/%r; client ControlPersist yes; client RequestTTY force"
    })
    void opensshDialsAndLeavesNothingBehind(String setup) throws IOException {
        serve(setup);
        byte[] sent = new byte[1 << 20];
        new Random(1).nextBytes(sent);
        List<Path> sockets;
        try (Host host = connect(Transport.OPENSSH);
                ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Url closed = new Url("http", "127.0.0.1", 1);
            assertThatThrownBy(() -> host.dial(closed)).hasMessage("connection refused");
            Tunnel tunnel = host.dial(closed.withPort(listener.getLocalPort()));
            try (Socket accepted = listener.accept()) {
                tunnel.getOutputStream().write("ping".getBytes(UTF_8));
                tunnel.getOutputStream().flush();
                assertThat(accepted.getInputStream().readNBytes(4))
                        .asString(UTF_8)
                        .isEqualTo("ping");
                var received = Parallel.start(() -> drain(tunnel));
                accepted.getOutputStream().write(sent);
                accepted.shutdownOutput();
                assertThat(received).succeedsWithin(PATIENCE).isEqualTo(sent);
            }
            assertThatThrownBy(() -> host.dial(closed)).hasMessage("connection refused");
            // Both tunnels are left for the host to close.
            assertThat(host.dial(closed.withPort(listener.getLocalPort())).isClosed())
                    .isFalse();
            sockets = sshProcesses()
                    .flatMap(process -> process.arguments().stream().flatMap(Stream::of))
                    .filter(argument -> argument.startsWith("/tmp/etcdtls"))
                    .map(Path::of)
                    .toList();
        }
        assertThat(sockets).isNotEmpty();
        Poll.until(
                PATIENCE,
                () -> sshProcesses().findAny().isEmpty()
                        && sockets.stream().map(Path::getParent).noneMatch(Files::exists));
        assertThat(sshProcesses()).isEmpty();
        assertThat(sockets).allSatisfy(socket -> assertThat(socket.getParent()).doesNotExist());
    }

    private static byte[] drain(Tunnel tunnel) {
        try {
            return tunnel.getInputStream().readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** The tests have a PID namespace of their own, so these are all ours. */
    private static Stream<ProcessHandle.Info> sshProcesses() {
        return ProcessHandle.allProcesses()
                .map(ProcessHandle::info)
                .filter(process -> process.command().orElse("").endsWith("/ssh"));
    }

    private void serve(String setup) {
        shell(folder, "cp -p ../keys/* .\n" + setup + "\nfinish").expect(0);
        Running sshd = Tool.start(Path.of("/usr/sbin/sshd"), Map.of(), "-De", "-f", folder + "/sshd_config");
        started.add(sshd);
        sshd.awaitLine("Server listening");
        sshd.awaitLine("Server listening");
    }

    private Result ssh() {
        return shell(
                folder,
                "ssh -F config -o BatchMode=yes -o StrictHostKeyChecking=yes"
                        + " -o NoHostAuthenticationForLocalhost=no m1 true");
    }

    private Host connect(Transport transport) {
        return new Connector(
                        new SshConfig(Optional.of(folder.resolve("config"))),
                        prompt -> Optional.empty(),
                        new Connector.Options(transport, Optional.empty(), PATIENCE, false, false))
                .connect("m1", true);
    }

    private void assertGetsIn(Transport transport) throws IOException {
        try (Host host = connect(transport)) {
            assertThat(host.run(Script.of("echo \"$HOME\"")).checked()).isEqualToIgnoringNewLines(folder.toString());
        }
    }

    private Failure refusal(Transport transport) {
        try {
            connect(transport).close();
        } catch (Failure e) {
            return e;
        }
        throw new AssertionError(transport.label() + " got in");
    }

    private static Result shell(Path folder, String script) {
        return Tool.run(
                Path.of("bash"),
                Map.of(),
                "-ec",
                "cd \"$0\"; . \"$1\"\n" + script,
                folder.toString(),
                WORDS.toString());
    }
}
