package io.etcdtls.machine;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The time since the last event, by what it was spent waiting for. A slow start must not use up the other deadlines. */
public record Waited(Map<Verdict.Cause, Duration> byCause) {
    public static final Waited NOT_YET = new Waited(Map.of());

    public Waited plus(Verdict.Cause cause, Duration time) {
        Map<Verdict.Cause, Duration> longer = new HashMap<>(byCause);
        longer.merge(cause, time, Duration::plus);
        return new Waited(Map.copyOf(longer));
    }

    public Duration on(Verdict.Cause cause) {
        return byCause.getOrDefault(cause, Duration.ZERO);
    }

    public Duration total() {
        return byCause.values().stream().reduce(Duration.ZERO, Duration::plus);
    }
}
