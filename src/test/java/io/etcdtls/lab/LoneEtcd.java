package io.etcdtls.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One real etcd process on loopback, with no host around it. */
public final class LoneEtcd implements AutoCloseable {
    private static final byte[] HTTP2 = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0".getBytes(US_ASCII);

    private final Process process;
    private final Path log;

    public LoneEtcd(String line, Path folder, List<String> arguments, Map<String, String> variables) {
        log = folder.resolve("etcd.out");
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(binary(line)), arguments.stream())
                        .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().clear();
        builder.environment().putAll(variables);
        process = Io.unchecked(builder::start);
    }

    /** These releases, and the one that ETCDTLS_LAB_ETCD adds. */
    public static Stream<String> releases(String... lines) {
        return Stream.concat(Stream.of(lines), Stream.of(Cache.DEFAULT_ETCD)).distinct();
    }

    private static String binary(String line) {
        Cache.require(line);
        return Cache.etcd(line).toString();
    }

    /** What it prints for --version or --help. */
    public static String ask(String line, String flag) {
        Result result = Command.run(List.of(binary(line), flag));
        return result.out() + result.err();
    }

    /** Waits until it either serves gRPC on this port, or has ended. */
    public boolean serves(int port) {
        if (!Poll.until(Duration.ofSeconds(60), () -> !process.isAlive() || answers(port))) {
            throw new AssertionError("etcd neither serves nor ends:\n" + log());
        }
        return process.isAlive();
    }

    private static boolean answers(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(2000);
            socket.getOutputStream().write(HTTP2);
            return socket.getInputStream().read() >= 0;
        } catch (IOException e) {
            return false;
        }
    }

    public String log() {
        return Io.read(log);
    }

    @Override
    public void close() {
        Io.unchecked(() -> process.destroyForcibly().waitFor());
    }
}
