package io.etcdtls.lab;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Creates config maps through API servers throughout a test, and checks afterwards that none was lost. */
public final class ApiWitness implements AutoCloseable {
    /**
     * What a client of Kubernetes saw.
     *
     * @param acked writes that an API server acknowledged
     * @param lost how many of those are missing afterwards
     * @param failed writes that were refused or timed out, and so may or may not be stored
     */
    public record Report(int acked, int lost, int failed) {}

    private static final String CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
    private static final Duration PACE = Duration.ofMillis(150);
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final List<ApiServer> servers;
    private final String prefix = "witness-" + UUID.randomUUID() + "-";
    private final Set<String> acked = ConcurrentHashMap.newKeySet();
    private final AtomicInteger attempts = new AtomicInteger();
    private final CompletableFuture<Void> writing;
    private volatile boolean stopping;

    /** Waits for the servers, and writes to them in turn. Returns after the first acknowledgement. */
    public ApiWitness(ApiServer... servers) {
        this.servers = Stream.of(servers).map(ApiServer::awaitReady).toList();
        this.writing = CompletableFuture.runAsync(this::write, task -> {
            Thread thread = new Thread(task, prefix);
            thread.setDaemon(true);
            thread.start();
        });
        awaitWrite();
    }

    /** Stops after one more acknowledged write, and lists what is stored. */
    public Report finish() {
        awaitWrite();
        close();
        // A list that names no resource version is as fresh as etcd.
        String list = servers.stream()
                .flatMap(server -> server.get(CONFIG_MAPS).stream())
                .findFirst()
                .orElseThrow(() -> new AssertionError("No API server lists the writes"));
        Set<String> stored =
                Set.copyOf(Io.unchecked(() -> new ObjectMapper().readTree(list)).findValuesAsText("name"));
        int lost = (int) acked.stream().filter(name -> !stored.contains(name)).count();
        return new Report(acked.size(), lost, attempts.get() - acked.size());
    }

    @Override
    public void close() {
        stopping = true;
        writing.join();
    }

    private void awaitWrite() {
        int before = acked.size();
        if (!Poll.until(PATIENCE, () -> acked.size() > before)) {
            close();
            throw new AssertionError("No API server takes a write");
        }
    }

    private void write() {
        while (!stopping) {
            int attempt = attempts.getAndIncrement();
            String name = prefix + attempt;
            if (servers.get(attempt % servers.size())
                    .create(CONFIG_MAPS, "{\"metadata\": {\"name\": \"" + name + "\"}}")) {
                acked.add(name);
            }
            Poll.pause(PACE);
        }
    }
}
