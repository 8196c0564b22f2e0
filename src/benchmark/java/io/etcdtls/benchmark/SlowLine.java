package io.etcdtls.benchmark;

import io.etcdtls.host.Parallel;
import io.etcdtls.lab.Lab;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Puts a round-trip delay between the operator and each host's sshd. It is a relay, since not every kernel has netem. */
final class SlowLine implements AutoCloseable {
    private final Duration oneWay;
    private final List<AutoCloseable> sockets = new CopyOnWriteArrayList<>();

    SlowLine(Duration roundTrip) {
        this.oneWay = roundTrip.dividedBy(2);
    }

    void carrySsh(Lab lab) throws IOException {
        StringBuilder config = new StringBuilder();
        for (int n = 1; n <= lab.members(); n++) {
            ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
            String address = lab.address(n);
            sockets.add(listener);
            Parallel.background(() -> accept(listener, address));
            config.append("Host m%d %s\n  HostName 127.0.0.1\n  Port %d\n  HostKeyAlias m%d\n"
                    .formatted(n, address, listener.getLocalPort(), n));
        }
        Files.writeString(lab.sshFolder().resolve("config"), config, StandardOpenOption.APPEND);
    }

    private void accept(ServerSocket listener, String address) {
        try {
            while (true) {
                Socket operator = listener.accept();
                // TCP's handshake: the host hears of the connection after one and a half round trips.
                Parallel.sleep(oneWay.multipliedBy(3));
                Socket host = new Socket(InetAddress.getByName(address), 22);
                sockets.addAll(List.of(operator, host));
                Parallel.background(() -> carry(operator, host));
                Parallel.background(() -> carry(host, operator));
            }
        } catch (IOException e) {
            Parallel.closeQuietly(listener);
        }
    }

    private void carry(Socket from, Socket to) {
        ExecutorService wire = Executors.newSingleThreadExecutor(Parallel.daemons());
        byte[] buffer = new byte[1 << 16];
        try {
            to.setTcpNoDelay(true);
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                byte[] bytes = Arrays.copyOf(buffer, count);
                long due = System.nanoTime() + oneWay.toNanos();
                wire.execute(() -> deliver(to, bytes, due));
            }
        } catch (IOException e) {
            Parallel.closeQuietly(from);
        }
        wire.execute(() -> Parallel.closeQuietly(to));
        wire.shutdown();
    }

    private static void deliver(Socket to, byte[] bytes, long due) {
        while (System.nanoTime() < due) {
            LockSupport.parkNanos(due - System.nanoTime());
        }
        try {
            to.getOutputStream().write(bytes);
        } catch (IOException e) {
            Parallel.closeQuietly(to);
        }
    }

    @Override
    public void close() {
        sockets.forEach(Parallel::closeQuietly);
    }
}
