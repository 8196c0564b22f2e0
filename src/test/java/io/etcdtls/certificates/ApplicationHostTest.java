package io.etcdtls.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Transport;
import io.etcdtls.host.Connector;
import io.etcdtls.host.Host;
import io.etcdtls.host.ThisMachine;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.PlannedApplication;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts for an application's host, in a shell on this machine. */
class ApplicationHostTest {
    private static final String ME = System.getProperty("user.name");

    @TempDir
    Path root;

    private final Host host = new Connector(
                    alias -> {
                        throw new AssertionError("No SSH is needed");
                    },
                    prompt -> Optional.empty(),
                    new Connector.Options(Transport.SSHJ, Optional.empty(), Duration.ofSeconds(20), true, false))
            .connect(ThisMachine.destination(), false);
    private final Issuer issuer = new Issuer(Optional.empty(), Instant.now());
    private final Pair authority = issuer.authority("CA");
    private final Pair pair = issuer.leaf(new Issuer.Subject("client", "billing", List.of()), authority);

    @AfterEach
    void close() {
        host.close();
    }

    private ApplicationHost in(Path folder, String owner, String reload) {
        return new ApplicationHost(
                new PlannedApplication("billing", List.of(host.alias()), folder.toString(), owner, reload, true),
                host,
                root + "/state");
    }

    @Test
    void aReloadStaysDueUntilItSucceeds() {
        Path folder = root.resolve("it's $(new)/etcd");
        ApplicationHost failing = in(folder, ME, "echo no such unit; exit 7");
        failing.put(authority.chain(), pair, failing.look().owner());
        assertThatThrownBy(failing::reload)
                .hasMessageContaining("are in place")
                .hasMessageContaining("exit status 7. no such unit");

        ApplicationHost.Found found = failing.look();
        assertThat(found.reloadDue()).isTrue();
        assertThat(found.guarded()).isTrue();
        assertThat(found.files().pair().chain()).isEqualTo(pair.chain());
        assertThat(found.files().pair().defects()).isEmpty();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("ca.pem", "billing.pem", "billing-key.pem");

        in(folder, ME, "true").reload();
        assertThat(failing.look().reloadDue()).isFalse();
    }

    @Test
    void aLinkIsReplacedAndNotFollowedAndAnOriginalIsKept() throws IOException {
        Path folder = Files.createDirectory(root.resolve("etcd"));
        Path other = Files.writeString(root.resolve("other"), "untouched");
        Files.createSymbolicLink(folder.resolve("billing-key.pem"), other);
        Files.writeString(folder.resolve("ca.pem"), "by hand");
        ApplicationHost billing = in(folder, ME, "");
        billing.put(authority.chain(), pair, billing.look().owner());
        billing.put(authority.chain(), pair, billing.look().owner());
        assertThat(other).hasContent("untouched");
        assertThat(root.resolve("state"))
                .isDirectoryRecursivelyContaining(file ->
                        file.endsWith("originals/ca.pem") && file.toFile().length() == "by hand".length());
    }

    @Test
    void aLookRefusesWhatWouldFailAndMakesNothing() throws IOException {
        Files.createDirectories(root.resolve("taken/ca.pem"));
        Path file = Files.createFile(root.resolve("file"));
        assertThatThrownBy(in(root, "no-such-user", "")::look)
                .isInstanceOf(Failure.class)
                .hasMessageContaining("there is no user no-such-user");
        assertThatThrownBy(in(root, ME + ":no-such-group", "")::look)
                .hasMessageContaining("there is no group no-such-group");
        assertThatThrownBy(in(file.resolve("etcd"), ME, "")::look).hasMessageContaining(file + " is not a folder");
        assertThatThrownBy(in(root.resolve("taken"), ME, "")::look).hasMessageContaining("ca.pem is in the way");
        assertThat(root.toFile().list()).containsExactlyInAnyOrder("taken", "file");
    }
}
