package io.etcdtls.demo;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.SshTarget;
import io.etcdtls.pki.Key;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.core.CoreModuleProperties;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.command.AbstractCommandSupport;
import org.apache.sshd.server.forward.AcceptAllForwardingFilter;

/** An SSH server on loopback that takes one fresh key, and runs commands as the present user. */
final class DemoSshServer implements AutoCloseable {
    private final SshServer server = SshServer.setUpDefaultServer();
    private final Path folder;

    DemoSshServer(Path folder) throws IOException {
        this.folder = folder;
        KeyPair hostKey = newKey();
        KeyPair userKey = newKey();
        server.setHost("127.0.0.1");
        server.setPort(0);
        CoreModuleProperties.TCP_NODELAY.set(server, true);
        server.setKeyPairProvider(KeyPairProvider.wrap(hostKey));
        server.setPublickeyAuthenticator((user, key, session) ->
                Arrays.equals(key.getEncoded(), userKey.getPublic().getEncoded()));
        server.setForwardingFilter(AcceptAllForwardingFilter.INSTANCE);
        server.setCommandFactory((channel, command) -> new ShellCommand(command));
        server.start();
        LocalFiles.write(
                folder.resolve("known_hosts"), "demo " + PublicKeyEntry.toString(hostKey.getPublic()) + "\n", false);
        LocalFiles.write(folder.resolve("id_rsa"), new Key(userKey.getPrivate()).pem(), true);
    }

    private static KeyPair newKey() throws IOException {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            return generator.generateKeyPair();
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(e);
        }
    }

    SshTarget target(String alias) {
        return new SshTarget(
                alias,
                "127.0.0.1",
                Map.of(
                        "port",
                        List.of(Integer.toString(server.getPort())),
                        "user",
                        List.of("demo"),
                        "hostkeyalias",
                        List.of("demo"),
                        "identityfile",
                        List.of(literal("id_rsa")),
                        "identityagent",
                        List.of("none"),
                        "userknownhostsfile",
                        List.of(literal("known_hosts"))),
                Optional.empty());
    }

    private String literal(String file) {
        return folder.resolve(file).toString().replace("%", "%%");
    }

    @Override
    public void close() throws IOException {
        server.stop(true);
    }

    /** Runs one SSH command through /bin/sh, as OpenSSH does. */
    private static final class ShellCommand extends AbstractCommandSupport {
        ShellCommand(String command) {
            super(command, null);
        }

        @Override
        public void run() {
            try {
                Process process = new ProcessBuilder("/bin/sh", "-c", getCommand()).start();
                Parallel.background(() -> {
                    copy(getInputStream(), process.getOutputStream());
                    Parallel.closeQuietly(process.getOutputStream());
                });
                Parallel.background(() -> copy(process.getErrorStream(), getErrorStream()));
                copy(process.getInputStream(), getOutputStream());
                onExit(process.onExit().join().exitValue());
            } catch (IOException e) {
                onExit(127, Failure.reason(e));
            }
        }

        private static void copy(InputStream from, OutputStream to) {
            byte[] buffer = new byte[8192];
            try {
                for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
                    to.write(buffer, 0, count);
                    to.flush();
                }
            } catch (IOException e) {
                Parallel.closeQuietly(from);
            }
        }
    }
}
