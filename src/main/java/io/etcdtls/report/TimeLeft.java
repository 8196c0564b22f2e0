package io.etcdtls.report;

import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** How long steps will take: by a rule of thumb before a run, and by the steps done so far during it. */
final class TimeLeft {
    private static final Duration RESTART = Duration.ofSeconds(3);
    private static final Duration SWAP = Duration.ofSeconds(1);
    private static final long BYTES_PER_SECOND = 25L << 20;

    private record Done(Step step, Duration took) {}

    private final List<Done> done = new ArrayList<>();

    /** A member reads its database as it starts. */
    static Duration restart(long databaseBytes) {
        return RESTART.plusSeconds(databaseBytes / BYTES_PER_SECOND);
    }

    static Duration expected(List<Step> steps, Duration restart, Duration canary, Duration settle) {
        return steps.stream()
                .map(step ->
                        (step.restart() ? restart.plus(settle) : SWAP).plus(watches(step) ? canary : Duration.ZERO))
                .reduce(Duration.ZERO, Duration::plus);
    }

    /** No finer than an estimate deserves. */
    static String about(Duration time) {
        long seconds = Math.max(1, (time.toMillis() + 999) / 1000);
        return "about "
                + (seconds < 10
                        ? seconds + " s"
                        : seconds <= 90 ? (seconds + 4) / 5 * 5 + " s" : (seconds + 30) / 60 + " min");
    }

    void passed(Step step, Duration took) {
        done.add(new Done(step, took));
    }

    /**
     * Empty until a step is done.
     *
     * @param remaining the step at hand comes first
     * @param spent on that step so far; if it overruns, the later ones keep their time
     */
    Optional<Duration> of(List<Step> remaining, Duration spent) {
        if (done.isEmpty() || remaining.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(remaining.stream()
                .map(this::estimate)
                .reduce(Duration.ZERO, Duration::plus)
                .minus(Collections.min(List.of(spent, estimate(remaining.get(0))))));
    }

    private Duration estimate(Step step) {
        return mean(other -> other.restart() == step.restart() && watches(other) == watches(step))
                .orElseGet(() -> mean(other -> other.restart() == step.restart() && !watches(other))
                        .orElse(step.restart() ? RESTART : SWAP)
                        .plus(watches(step) ? Plan.DEFAULT_CANARY : Duration.ZERO));
    }

    private Optional<Duration> mean(Predicate<Step> alike) {
        List<Duration> times = done.stream()
                .filter(one -> alike.test(one.step()))
                .map(Done::took)
                .toList();
        return times.stream().reduce(Duration::plus).map(sum -> sum.dividedBy(times.size()));
    }

    private static boolean watches(Step step) {
        return step.canary() != Step.Canary.NONE;
    }
}
