package io.etcdtls.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class LocalConnectionTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    @TempDir
    Path folder;

    private static Connector withoutOpenSsh(boolean local) {
        SshTarget.Resolver missing = alias -> {
            throw Failure.invalid(alias, "There is no ssh.", "Install it.");
        };
        return new Connector(
                missing,
                prompt -> Optional.empty(),
                new Connector.Options(Transport.SSHJ, Optional.empty(), PATIENCE, local, false));
    }

    @Test
    void onlyWhatMeansThisMachineIsReachedLocally() {
        for (String alias : List.of(ThisMachine.destination(), "ops@" + ThisMachine.name(), "127.0.0.1", "[::1]:22")) {
            assertThat(withoutOpenSsh(true).route(alias).local()).as(alias).isTrue();
            assertThatThrownBy(() -> withoutOpenSsh(false).route(alias)).isInstanceOf(Failure.class);
        }
        for (String alias : List.of("127.0.0.1:2222", "203.0.113.9", "local://another.invalid")) {
            assertThatThrownBy(() -> withoutOpenSsh(true).route(alias)).isInstanceOf(Failure.class);
        }
    }

    @Test
    void aScriptOutlivesItsConnectionAndTheLockEndsAfterIt() throws IOException {
        Connector connector = withoutOpenSsh(true);
        try (Host first = connector.connect(ThisMachine.destination(), false);
                Host second = connector.connect(ThisMachine.destination(), false)) {
            first.onEveryShell(
                    shell -> shell.run(Script.of("cd {}; mkfifo go; exec 9>lock; flock 9", folder.toString()))
                            .checked());
            assertThatThrownBy(() -> first.run(Script.of("cat go >done"), Duration.ofMillis(100)))
                    .hasMessageContaining("in time");

            assertThat(second.run(Script.of(
                                    "cd {}; flock -n lock true || echo held; echo ended >go; flock lock cat done",
                                    folder.toString()))
                            .checked())
                    .startsWith("held\nended\n");
        }
    }

    @Test
    void dialsDirectlyAndThroughTheRelayThatContainersUse() throws IOException {
        try (Host host = withoutOpenSsh(true).connect(ThisMachine.destination(), false);
                Connection connection = new LocalConnection(PATIENCE);
                ServerSocket server = new ServerSocket(0, 2, InetAddress.getLoopbackAddress())) {
            String address = server.getInetAddress().getHostAddress();
            for (Tunnel tunnel : List.of(
                    connection.dial(address, server.getLocalPort()).orElseThrow(),
                    host.converse(Script.of("exec {}", Tunnels.relayCommand(address, server.getLocalPort()))))) {
                try (Socket accepted = server.accept()) {
                    tunnel.getOutputStream().write(7);
                    tunnel.getOutputStream().flush();
                    accepted.getOutputStream().write(accepted.getInputStream().read() + 1);
                    assertThat(tunnel.getInputStream().read()).isEqualTo(8);
                    tunnel.close();
                    assertThat(accepted.getInputStream().read()).isEqualTo(-1);
                }
            }
        }
    }
}
