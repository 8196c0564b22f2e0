package io.etcdtls.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.options.GetOption;
import io.etcdtls.host.Parallel;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An ordinary plaintext application: it writes without pause, and later checks that every acknowledged write is there. */
public final class WriteLoad implements AutoCloseable {
    public record Tally(int acknowledged, long lost) {}

    private static final String PREFIX = "demo/";

    private final List<Client> clients;
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final List<CompletableFuture<Boolean>> writers = new ArrayList<>();
    private volatile boolean stopped;

    /** Returns once every member has taken a write. */
    public WriteLoad(List<Integer> ports) throws IOException {
        clients = ports.stream()
                .map(port -> Client.builder()
                        .endpoints("http://127.0.0.1:" + port)
                        .retryMaxAttempts(0)
                        .build())
                .toList();
        for (Client client : clients) {
            String name = PREFIX + writers.size() + "/";
            if (IntStream.range(0, 60).noneMatch(attempt -> put(client, name + "first"))) {
                throw new IOException("etcd did not start");
            }
            writers.add(Parallel.start(() -> {
                for (int sequence = 0; !stopped; sequence++) {
                    put(client, name + sequence);
                    Parallel.sleep(Duration.ofMillis(10));
                }
                return true;
            }));
        }
    }

    private boolean put(Client client, String key) {
        try {
            Parallel.within(
                    Duration.ofMillis(500),
                    () -> client.getKVClient()
                            .put(ByteSequence.from(key, UTF_8), ByteSequence.from("x", UTF_8))
                            .get(1, TimeUnit.SECONDS));
            acknowledged.add(key);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public Tally finish() throws IOException {
        stopped = true;
        writers.forEach(Parallel::await);
        Set<String> stored = Parallel.within(
                        Duration.ofSeconds(30),
                        () -> clients.get(0)
                                .getKVClient()
                                .get(
                                        ByteSequence.from(PREFIX, UTF_8),
                                        GetOption.builder()
                                                .isPrefix(true)
                                                .withKeysOnly(true)
                                                .build())
                                .get())
                .getKvs()
                .stream()
                .map(pair -> pair.getKey().toString(UTF_8))
                .collect(Collectors.toSet());
        return new Tally(
                acknowledged.size(),
                acknowledged.stream().filter(key -> !stored.contains(key)).count());
    }

    @Override
    public void close() {
        stopped = true;
        clients.forEach(Client::close);
    }
}
