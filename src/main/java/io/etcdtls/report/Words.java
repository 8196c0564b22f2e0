package io.etcdtls.report;

import static java.time.ZoneOffset.UTC;

import io.etcdtls.planner.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How numbers, times and constants are written, in every view alike. */
public final class Words {
    private Words() {}

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    static String size(Schedule schedule) {
        return count(schedule.steps().size(), "step") + " with " + count(schedule.restarts(), "restart");
    }

    static String seconds(Duration time) {
        return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }

    static String date(Instant time) {
        return time.toString().substring(0, 10);
    }

    static String time(Instant time) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
                .format(time.atOffset(UTC));
    }

    static String clock(Instant time) {
        return DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).format(time.atOffset(UTC));
    }

    /** ROLLED_BACK is "rolled-back". */
    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Each part once, without the empty ones. */
    static String list(Stream<String> parts, String separator) {
        return parts.filter(part -> !part.isEmpty()).distinct().collect(Collectors.joining(separator));
    }
}
