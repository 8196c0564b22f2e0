package io.etcdtls.host;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Transport;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.net.SocketFactory;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.common.KeyType;

/** Opens connections with sshj: directly, through a jump host, or through a proxy command. */
final class SshjClient {

    private final KeyFiles keyFiles;
    private final Duration timeout;

    private interface Handshake {
        void run() throws IOException;
    }

    SshjClient(Secrets secrets, Duration timeout) {
        this.keyFiles = new KeyFiles(secrets);
        this.timeout = timeout;
    }

    /** Loads the usual key exchange and cipher, so that each is ready when the first host answers. */
    static void warmUp() {
        SshAlgorithms.of(KeyType.ED25519);
        try {
            KeyPair own = KeyPairGenerator.getInstance("X25519").generateKeyPair();
            KeyAgreement agreement = KeyAgreement.getInstance("X25519");
            agreement.init(own.getPrivate());
            Cipher.getInstance("AES/CTR/NoPadding");
        } catch (GeneralSecurityException e) {
            // A JVM without these algorithms agrees on others.
        }
    }

    SshjConnection open(SshTarget target) throws IOException {
        SSHClient client = new SSHClient(SshAlgorithms.config(target));
        SshjConnection connection = new SshjConnection(client, new CopyOnWriteArrayList<>());
        HostKeys keys = new HostKeys(target);
        client.addHostKeyVerifier(keys);
        client.getTransport().setTimeoutMs((int) timeout.multipliedBy(2).toMillis());
        client.getConnection().setTimeoutMs((int) timeout.multipliedBy(2).toMillis());
        try {
            connect(connection, target);
            new Login(keyFiles, client, target).authenticate();
            return connection;
        } catch (IOException | RuntimeException e) {
            connection.close();
            if (keys.refusal().isPresent()) {
                throw keys.refusal().get();
            }
            if (e instanceof UnknownHostException) {
                throw new IOException("the name " + target.hostName() + " does not resolve");
            }
            Matcher offered = Pattern.compile("Unable to reach a settlement.* and \\[(.*)]")
                    .matcher(Failure.reason(e));
            if (offered.find()) {
                throw Failure.refused(
                        target.alias(),
                        "The host offers only SSH algorithms that sshj lacks, or that your SSH configuration rules out: "
                                + offered.group(1) + ".",
                        Transport.advice(target.alias()));
            }
            throw e;
        }
    }

    private void connect(SshjConnection connection, SshTarget target) throws IOException {
        SSHClient client = connection.client();
        if (target.jump().isPresent()) {

            SshjConnection jump = open(target.jump().get());
            connection.parts().add(jump);
            handshake(() -> client.connectVia(jump.client().newDirectConnection(target.hostName(), target.port())));

        } else if (target.proxyCommand().isPresent()) {
            Process proxy = new ProcessBuilder(
                            "/bin/sh", "-c", "exec " + target.proxyCommand().get())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            connection.parts().add(proxy::destroy);
            handshake(() -> client.connectVia(proxy.getInputStream(), proxy.getOutputStream()));
        } else {
            Socket socket = SocketFactory.getDefault().createSocket();
            connection.parts().add(socket);
            socket.setTcpNoDelay(true);
            handshake(() -> {
                socket.connect(new InetSocketAddress(target.hostName(), target.port()), (int) timeout.toMillis());
                // sshj reads each packet's length and its body apart.
                client.connectVia(new BufferedInputStream(socket.getInputStream(), 1 << 17), socket.getOutputStream());
            });
        }
    }

    private void handshake(Handshake handshake) throws IOException {
        Parallel.within(timeout.multipliedBy(2), () -> {
            handshake.run();
            return true;
        });
    }
}
