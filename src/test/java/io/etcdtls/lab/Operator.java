package io.etcdtls.lab;

import java.nio.file.Path;

/** The operator's side of a lab: the bridge, /etc/hosts and ~/.ssh, all private to this JVM. */
final class Operator implements AutoCloseable {
    private static final String SSH_CONFIG = "Host m? m?? 10.77.0.* fd77::*\n  User ops\n";

    private final Path state;

    Operator(int members) {
        String folder = System.getenv("ETCDTLS_LAB_STATE");
        if (folder == null) {
            throw new IllegalStateException(
                    "A lab needs the namespaces of src/test/lab/bin/java: use ./run-tests --it");
        }
        if (Command.must("ip", "-brief", "link").contains("br0")) {
            throw new IllegalStateException("Another lab is still open in this JVM");
        }
        state = Path.of(folder);
        StringBuilder hosts = new StringBuilder("127.0.0.1 localhost\n");
        for (int n = 1; n <= members; n++) {
            hosts.append(Host.address(n)).append(" m").append(n).append('\n');
        }
        Io.write(state.resolve("hosts"), hosts.toString());
        Command.must("find", sshFolder().toString(), "-mindepth", "1", "-delete");
        Io.write(sshFolder().resolve("config"), SSH_CONFIG);
        Command.must("ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", sshFolder() + "/id_ed25519");
        // A bridge without an address of its own borrows a port's, and changes it as ports come and go.
        Command.must("sh", "-ec", """
                ip link add br0 address 02:77:00:00:00:01 type bridge mcast_snooping 0
                ip link set br0 addrgenmode none
                ip address add 10.77.0.1/24 dev br0
                ip address add fd77::1/64 dev br0 nodad
                ip link set br0 up
                """);
    }

    Path state() {
        return state;
    }

    Path sshFolder() {
        return state.resolve("ssh");
    }

    @Override
    public void close() {
        Command.must("ip", "link", "delete", "br0");
    }
}
