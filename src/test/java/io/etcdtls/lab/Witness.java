package io.etcdtls.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;

/** An application that writes to every member throughout a test and checks afterwards that nothing was lost. */
public final class Witness implements AutoCloseable {
    /**
     * What the application saw.
     *
     * @param acked writes that etcd acknowledged
     * @param lost how many of those are missing afterwards
     * @param stallMillis the longest time in which no member acknowledged a write
     * @param awayMillis the longest time in which one member acknowledged none
     * @param terms how far the raft term rose; each election or hand-over is at least one
     */
    public record Report(int acked, int lost, long stallMillis, long awayMillis, long terms) {}

    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final String prefix = "witness/" + UUID.randomUUID() + "/";
    private final List<Gateway> gateways = new ArrayList<>();
    private final List<Writer> writers = new ArrayList<>();
    private final long start;

    private Witness(Lab lab, Supplier<Optional<SSLContext>> tls) {
        for (int n = 1; n <= lab.members(); n++) {
            Gateway gateway = new Gateway(n, lab.version(n), tls);
            gateways.add(gateway);
            writers.add(new Writer(gateway, prefix + n + "/"));
        }
        writers.forEach(Writer::start);
        if (!Poll.until(PATIENCE, () -> !acks().isEmpty())) {
            close();
            throw failure("No member takes the witness's writes");
        }
        start = System.nanoTime();
    }

    /** An application that knows only plain HTTP. */
    public static Witness plain(Lab lab) {
        return new Witness(lab, Optional::empty);
    }

    /** One that tries the other scheme when a port stops answering. The files may appear or change later. */
    public static Witness switching(Lab lab, Path certFolder) {
        return new Witness(lab, () -> ClientTls.load(certFolder));
    }

    /** Stops writing and reads every acknowledged write back. Fails if no member lets it. */
    public Report finish() {
        // A stall that is still going on counts in full.
        long asked = System.nanoTime();
        Poll.until(PATIENCE, () -> acks().stream().anyMatch(ack -> ack.nanos() > asked));
        long end = System.nanoTime();
        writers.forEach(Writer::stop);

        List<Writer.Ack> acks = acks();
        Set<String> stored = readBack();
        close();
        long lost = acks.stream().filter(ack -> !stored.contains(ack.key())).count();
        LongSummaryStatistics terms = acks.stream().mapToLong(Writer.Ack::term).summaryStatistics();
        long away = writers.stream()
                .mapToLong(writer -> longestStall(writer.acks(), end).toMillis())
                .max()
                .orElseThrow();
        return new Report(
                acks.size(), (int) lost, longestStall(acks, end).toMillis(), away, terms.getMax() - terms.getMin());
    }

    @Override
    public void close() {
        writers.forEach(Writer::stop);
        gateways.forEach(Gateway::hangUp);
    }

    private List<Writer.Ack> acks() {
        return writers.stream().flatMap(writer -> writer.acks().stream()).toList();
    }

    private Duration longestStall(List<Writer.Ack> acks, long end) {
        long previous = start;
        long longest = 0;
        for (long time : acks.stream()
                .mapToLong(Writer.Ack::nanos)
                .filter(time -> time > start && time < end)
                .sorted()
                .toArray()) {
            longest = Math.max(longest, time - previous);
            previous = time;
        }
        return Duration.ofNanos(Math.max(longest, end - previous));
    }

    private Set<String> readBack() {
        Map<String, String> range = Map.of("key", Gateway.encode(prefix), "range_end", Gateway.encode(prefix + "~"));
        // More than one round, because a failed call may only switch the scheme.
        for (int round = 0; round < 4; round++) {
            for (Gateway gateway : gateways) {
                Optional<JsonNode> reply = gateway.call("range", range, Duration.ofSeconds(5));
                if (reply.isPresent()) {
                    return Set.copyOf(reply.get().path("kvs").findValuesAsText("value"));
                }
            }
        }
        throw failure("The witness cannot read its writes back");
    }

    private AssertionError failure(String complaint) {
        return new AssertionError(
                complaint + "\n" + gateways.stream().map(Gateway::lastOutcome).collect(Collectors.joining("\n")));
    }
}
