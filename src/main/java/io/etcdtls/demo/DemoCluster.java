package io.etcdtls.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.Script;
import io.etcdtls.host.SshTarget;
import io.etcdtls.survey.MemberLocation;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Three real etcd processes on loopback, in a temporary folder that goes away with them. */
public final class DemoCluster implements AutoCloseable {
    private static final List<String> NAMES = List.of("m1", "m2", "m3");

    private final Path folder;
    private final Map<String, Integer> clientPorts = new TreeMap<>();
    private final List<MemberLocation> locations = new ArrayList<>();
    private final List<String> restartCommands = new ArrayList<>();
    private @Nullable DemoSshServer ssh;
    private int sparePort;
    private boolean closed;

    public DemoCluster() throws IOException {
        folder = Files.createTempDirectory("etcdtls-demo").toRealPath();
    }

    public synchronized void start(Path etcd) throws IOException {
        Iterator<Integer> ports = freePorts(3 * NAMES.size()).iterator();
        Map<String, String> peers = new TreeMap<>();
        for (String name : NAMES) {
            clientPorts.put(name, ports.next());
            peers.put(name, "http://127.0.0.1:" + ports.next());
        }
        sparePort = ports.next();
        Path restart = folder.resolve("restart.sh");
        try (InputStream script = requireNonNull(DemoCluster.class.getResourceAsStream("restart-member.sh"))) {
            Files.copy(script, restart);
        }
        for (String name : NAMES) {
            String base = folder.resolve(name).toString();
            String client = "http://127.0.0.1:" + clientPorts.get(name);
            Map<String, String> settings = new TreeMap<>(Map.of(
                    "name",
                    name,
                    "data-dir",
                    base + ".data",
                    "logger",
                    "zap",
                    "listen-client-urls",
                    client,
                    "advertise-client-urls",
                    client,
                    "listen-peer-urls",
                    requireNonNull(peers.get(name)),
                    "initial-advertise-peer-urls",
                    requireNonNull(peers.get(name)),
                    "initial-cluster",
                    peers.entrySet().stream()
                            .map(peer -> peer.getKey() + "=" + peer.getValue())
                            .collect(joining(","))));
            LocalFiles.write(
                    Path.of(base + ".env"),
                    settings.entrySet().stream()
                            .map(setting ->
                                    EnvironmentFile.line(Settings.variable(setting.getKey()), setting.getValue())
                                            + "\n")
                            .collect(joining()),
                    false);
            String command =
                    Script.of("/bin/sh {} {} {}", restart, etcd, base).text().strip();
            restartCommands.add(command);
            locations.add(new MemberLocation(
                    name, "localhost", StartedBy.command(command, base + ".env"), base + ".pid", base + ".log", false));
            EtcdBinary.run(List.of("/bin/sh", "-c", command), Duration.ofSeconds(20))
                    .checked();
        }
        ssh = new DemoSshServer(folder);
    }

    private static List<Integer> freePorts(int count) throws IOException {
        // Below the range that the kernel hands to outgoing connections, which could take a port during a restart.
        List<Integer> ports = new ArrayList<>();
        for (int port = 20000 + new Random().nextInt(10000); ports.size() < count && port < 32768; port++) {
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                ports.add(socket.getLocalPort());
            } catch (IOException e) {
                // It is in use, and the next may not be.
            }
        }
        if (ports.size() < count) {
            throw new IOException("there are no free ports");
        }
        return ports;
    }

    /** For a release that needs a second port. The members take this one and those after it. */
    public int sparePort() {
        return sparePort;
    }

    public Path folder() {
        return folder;
    }

    public List<MemberLocation> locations() {
        return List.copyOf(locations);
    }

    public List<Integer> clientPorts() {
        return List.copyOf(clientPorts.values());
    }

    public SshTarget.Resolver resolver() {
        return requireNonNull(ssh)::target;
    }

    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        if (ssh != null) {
            ssh.close();
        }
        for (String command : restartCommands) {
            EtcdBinary.run(List.of("/bin/sh", "-c", command + " kill"), Duration.ofSeconds(30));
        }
        LocalFiles.remove(folder);
    }
}
